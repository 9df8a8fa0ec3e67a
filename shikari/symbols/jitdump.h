/* The file in which a JIT compiler logs each piece of code that it makes or moves, with its time,
 * its bytes and its lines. It is read as it grows. */
#ifndef SHIKARI_SYMBOLS_JITDUMP_H
#define SHIKARI_SYMBOLS_JITDUMP_H

#include "base/buffer.h"
#include "shikari/symbols/v8.h"

enum {
    JITDUMP_MAX_RECORD = 64 << 20,
};

/* All zero but for `fd` and `table` to begin with. */
struct jitdump {
    int fd;
    struct code_table *table;
    uint64_t offset; /* of the first record that has not been read; 0 before the header */
    uint64_t made;   /* the header's time, which tells a file that was begun again */
    uint32_t pid;
    uint64_t last_time; /* of a record */
    bool has_times, has_our_code, is_v8;
    bool has_ended; /* by damage, or since it was begun again */
    struct v8_scripts scripts;
    struct hpci_buffer lines; /* the record of the lines of the code that will be loaded next */
};

/* Whether a mapping of this path announces a jitdump. */
bool jitdump_is_named(const char *path);

bool jitdump_is_from_v8(int fd);

/* Adds to the table what has been written since the last call. A record whose time is after `now`
 * is of another clock, and gets the time `since`. Fails once, at damage, and keeps what came
 * before. */
int jitdump_read(struct jitdump *dump, uint64_t since, uint64_t now);

/* Gives the piece its bytes, if the file has them. */
void jitdump_read_bytes(const struct jitdump *dump, struct code_piece *piece);

/* Closes the file. The table stays. */
void jitdump_close(struct jitdump *dump);

#endif
