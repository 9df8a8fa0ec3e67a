/* Gets one of shikari's libraries loaded into the command. */
#ifndef SHIKARI_RECORD_TRACE_PRELOADING_H
#define SHIKARI_RECORD_TRACE_PRELOADING_H

#include "shikari/record/source.h"

/* Fails, with the reason, unless the target is a command that the loader will preload into. */
int preloading_check(const struct source_request *request, const char *preset);

/* Adds the preset's library to the command's environment. */
int preloading_arrange(struct recorder *recorder, const char *preset);

#endif
