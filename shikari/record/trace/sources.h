/* The kinds of recording that preload a library into the command. */
#ifndef SHIKARI_RECORD_TRACE_SOURCES_H
#define SHIKARI_RECORD_TRACE_SOURCES_H

#include "shikari/record/source.h"

extern const struct source allocations_source;
extern const struct source heap_check_source;
extern const struct source files_source;
extern const struct source calls_source;

/* Takes the place of allocations_source under --jit. */
extern const struct source java_objects_source;

/* No kind of its own: the companion of a source that samples data addresses. */
extern const struct source heap_blocks_source;

#endif
