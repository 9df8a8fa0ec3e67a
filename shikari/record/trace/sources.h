/* The kinds of recording that preload a library into the command. */
#ifndef SHIKARI_RECORD_TRACE_SOURCES_H
#define SHIKARI_RECORD_TRACE_SOURCES_H

#include "shikari/record/source.h"

extern const struct source allocations_source;
extern const struct source files_source;
extern const struct source calls_source;

#endif
