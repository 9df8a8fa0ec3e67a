/* Gets one of shikari's libraries loaded into the command. */
#ifndef SHIKARI_RECORD_TRACE_PRELOADING_H
#define SHIKARI_RECORD_TRACE_PRELOADING_H

#include "shikari/record/source.h"

/* Fails, with the reason, unless the target is a command that the loader will preload into. */
int preloading_check(const struct source_request *request, const char *preset);

/* What keeps a library from being preloaded into the program, such as "is set-uid; ...", or NULL.
 * The path of a script, in PATH_MAX bytes, is replaced by that of its interpreter. */
const char *preloading_obstacle(char *path);

/* Adds the preset's library to the command's environment. */
int preloading_arrange(struct recorder *recorder, const char *preset);

#endif
