/* Loops in assembly, so that no compiler changes their counts. Each runs `steps` times, which must
 * not be 0, and a step is LOOP_INSTRUCTIONS long unless it says otherwise. */
#ifndef MONSTER_SELFTEST_LOOPS_H
#define MONSTER_SELFTEST_LOOPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LOOP_INSTRUCTIONS = 10
};

/* Eight integer operations that each wait for the last, and one branch, which is taken. */
void loop_integers(uint64_t steps);
bool loop_integers_contains(uint64_t address);

/* Two branches, of which one goes either way at random. Its length is an average. */
void loop_branches(uint64_t steps);

/* One load from a random one of `count` words that lie `stride` bytes apart and hold 0. Each waits
 * for the last. The order never repeats, since some prefetchers learn a chain of pointers. */
void loop_loads(uint64_t steps, const char *memory, uint64_t count, uint64_t stride);

/* A step reads, or reads and writes, the word `stride` bytes after the last. These are shorter. */
void loop_read(uint64_t steps, const char *memory, uint64_t stride);
void loop_update(uint64_t steps, char *memory, uint64_t stride);

enum float_form {
    FLOAT_SCALAR,
    FLOAT_DOUBLES, /* 128 bits */
    FLOAT_SINGLES, /* 128 bits */
    FLOAT_FUSED,   /* multiply-adds of singles: 256 bits on x86-64, 128 on arm64 */
    FLOAT_WIDEST,  /* singles, with AVX-512 or SVE */
};

/* Eight floating-point instructions. */
void loop_floats(uint64_t steps, enum float_form form);

/* The operations in one of them; 0 if the processor lacks the form. */
unsigned loop_float_operations(enum float_form form);

#endif
