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

/* Marks a frame of Java, whose address stands for a source line and not for an instruction. */
#define POSITION_BIT (UINT64_C(1) << 63)

/* Notes, while the process lives, where its perf map will be and who must own it. `before_exec`
 * is the binary of the last program in that process, or NULL. */
struct binary *jit_binary(struct binaries *set, uint32_t pid, const struct binary *before_exec);

/* The parent of a live process, if the two still run the program that they ran at the fork; or 0.
 */
uint32_t jit_forked_from(uint32_t pid);

/* The process's /tmp, opened with O_PATH; or -1 and errno. */
int jit_open_tmp(uint32_t pid);

/* Takes the last number of a line of /proc/PID/status, if the line is there. That is the innermost
 * PID, or the ID that owns new files. */
void status_last_number(const char *status, const char *label, uint32_t *number);

#endif
