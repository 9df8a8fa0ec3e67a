/* What a process says of the code that it generates, followed while it runs. Unless they say
 * otherwise, the functions take the process's binary of kind BINARY_JIT. Times are those of
 * CLOCK_MONOTONIC, and 0 is now. */
#ifndef SHIKARI_SYMBOLS_GENERATED_H
#define SHIKARI_SYMBOLS_GENERATED_H

#include "shikari/symbols/binary.h"
#include "shikari/symbols/code_table.h"
#include "shikari/symbols/ranges.h"

/* The generated code that a fork gave to a process. All zero is none. */
struct inheritance {
    struct binary *parent;
    uint64_t time;
    struct ranges ranges; /* of the parent's executable memory */
};

/* Begins to follow a live process. Takes over the inheritance. `before_exec` is the binary of the
 * program that the process ran before, or NULL. */
void generated_follow(struct binary *binary, struct inheritance *inheritance,
                      const struct binary *before_exec);

/* Takes over `fd`, a jitdump that the process has mapped, or a negative errno. */
void generated_add_dump(struct binary *binary, const char *path, int fd);

/* What the process writes from now on is no longer for its child, or for this program. */
void generated_note_fork(struct binary *binary, uint64_t time);
void generated_note_exec(struct binary *binary, uint64_t time);
/* The process is gone, so its jitdump need not stay open. */
void generated_note_end(struct binary *binary);

/* The frame for an address at a time, which may be in the binary of a parent. It first reads what
 * the process has written up to then. */
struct code_address generated_locate(struct binary *binary, uint64_t address, uint64_t time);

/* Reads all that has been written, before frames are named. Takes any binary. */
void generated_catch_up(struct binary *binary, bool is_last);

/* The piece of code of a frame in any binary, or NULL. */
const struct code_piece *generated_piece(struct code_address where);

/* The piece that was at `address` when `caller` was made, or NULL. */
const struct code_piece *generated_callee(const struct binary *binary,
                                          const struct code_piece *caller, uint64_t address);

/* Whether the perf map as it is now may name what has no piece. After an exec it holds the names of
 * two programs. */
bool generated_owns_map(const struct binary *binary);
bool generated_has_dump(const struct binary *binary);

void generated_free(struct binary *binary);

#endif
