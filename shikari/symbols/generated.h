/* What a process says of the code that it generates, followed while it runs. Each function takes
 * the process's binary of kind BINARY_JIT. */
#ifndef SHIKARI_SYMBOLS_GENERATED_H
#define SHIKARI_SYMBOLS_GENERATED_H

#include "shikari/symbols/code_table.h"

/* Takes over `fd`, a jitdump that the process has mapped, or a negative errno. */
void generated_add_dump(struct binary *binary, const char *path, int fd);

/* The frame for an address at a time of CLOCK_MONOTONIC, or now for 0. It first reads what the
 * process has written up to then. */
struct code_address generated_locate(struct binary *binary, uint64_t address, uint64_t time);

/* The piece of code of a frame in any binary, or NULL. */
const struct code_piece *generated_piece(struct code_address where);

/* Reads all that has been written, before frames are named. */
void generated_catch_up(struct binary *binary);

/* The piece that was at `address` when `caller` was made, or NULL. */
const struct code_piece *generated_callee(const struct binary *binary,
                                          const struct code_piece *caller, uint64_t address);

void generated_free(struct binary *binary);

#endif
