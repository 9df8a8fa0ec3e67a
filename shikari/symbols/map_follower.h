/* Reads a perf map as it grows. The file has no times, so a line is dated by when it appeared. */
#ifndef SHIKARI_SYMBOLS_MAP_FOLLOWER_H
#define SHIKARI_SYMBOLS_MAP_FOLLOWER_H

#include "shikari/symbols/symbol_table.h"

enum {
    MAP_MARKS = 8
};

/* The start of a map, up to the end of a line. */
struct map_mark {
    uint64_t size;
    uint64_t last_bytes; /* their hash, which tells a file that was written anew */
    uint64_t written_by; /* CLOCK_MONOTONIC */
    int64_t mtime_ns;
};

/* All zero starts at the beginning. */
struct map_follower {
    struct map_mark marks[MAP_MARKS]; /* of the last reads, the latest first */
    bool has_read;                    /* else marks[0] is what an earlier program left */
    bool was_rewritten;               /* it is then read no further */
};

/* Fills the empty `lines` with those that are new, in their order. A last line with no end waits,
 * unless `is_last`. Returns a time before which none of them was written, or 0. */
uint64_t map_follower_read(struct map_follower *follower, int fd, bool is_last,
                           struct symbol_table *lines);

/* For the program that the process execs at `time`: skips what was certainly written before. */
struct map_follower map_follower_after_exec(const struct map_follower *follower, uint64_t time);

#endif
