/* Code that a live process runs from somewhere other than its binary's mapping. */
#ifndef SHIKARI_SYMBOLS_MOVED_CODE_H
#define SHIKARI_SYMBOLS_MOVED_CODE_H

#include "shikari/symbols/spaces.h"

/* Calls `found` for each part of a binary's code that the process has replaced by a copy, as
 * programs do to get huge pages. */
void moved_code_find(struct binaries *set, uint32_t pid,
                     void (*found)(void *context, struct binary *binary, uint64_t start,
                                   uint64_t end, uint64_t offset),
                     void *context);

#endif
