/* The code that one process compiles for itself. */
#ifndef SHIKARI_SYMBOLS_JIT_H
#define SHIKARI_SYMBOLS_JIT_H

#include "shikari/symbols/binary.h"

/* Notes, while the process lives, where its perf map will be and who must own it. */
struct binary *jit_binary(struct binaries *set, uint32_t pid);

#endif
