/* The code that one process compiles for itself. */
#ifndef SHIKARI_SYMBOLS_JIT_H
#define SHIKARI_SYMBOLS_JIT_H

#include "shikari/symbols/binary.h"

#include <elf.h>

/* Generated code is taken to be for the tool's own processor. */
#if defined(__x86_64__)
#define JIT_MACHINE EM_X86_64
#else
#define JIT_MACHINE EM_AARCH64
#endif

/* Notes, while the process lives, where its perf map will be and who must own it. */
struct binary *jit_binary(struct binaries *set, uint32_t pid);

#endif
