/* The file in which a JIT compiler logs each piece of code that it makes or moves, with its time,
 * its bytes and its lines. It is read as it grows. */
#ifndef SHIKARI_SYMBOLS_JITDUMP_H
#define SHIKARI_SYMBOLS_JITDUMP_H

#include "shikari/symbols/code_table.h"

enum {
    JITDUMP_MAX_RECORD = 64 << 20,
};

/* A whole record. Its body is what follows the kind, the size and the time. */
struct jitdump_record {
    uint32_t kind;
    uint64_t time;
    const char *body; /* of any alignment */
    size_t size;
    uint64_t offset; /* of the body in the file */
};

/* All zero but for `fd` and `table` to begin with. */
struct jitdump {
    int fd;
    struct code_table *table;
    uint64_t offset; /* of the first record that has not been read; 0 before the header */
    uint64_t made;   /* the header's time, which tells a file that was begun again */
    uint32_t pid;
    bool has_times, has_our_code;
    bool has_ended;      /* by damage, or since it was begun again */
    bool is_behind;      /* it ends inside a record, as when its writer has a buffer */
    uint32_t line_shift; /* that its writer adds to the addresses of lines */

    /* What earlier records have said of the code that will be loaded at `next.start`. The load
     * fills in the rest. Rows and sites are in the arrays. */
    struct code_piece next;
    HPCI_ARRAY32(struct piece_row) rows;
    HPCI_ARRAY32(struct piece_site) sites;
};

/* Whether a mapping of this path announces a jitdump. */
bool jitdump_is_named(const char *path);

/* Adds to the table what has been written since the last call. A record whose time is after `now`
 * is of another clock, and gets the time `since`. Fails once, at damage, and keeps what came
 * before. */
int jitdump_read(struct jitdump *dump, uint64_t since, uint64_t now);

/* For a record that comes before a load: makes `next` the piece at `start`, afresh unless it is. */
void jitdump_expect(struct jitdump *dump, uint64_t start);

/* Gives the piece its bytes, if the file has them. */
void jitdump_read_bytes(const struct jitdump *dump, struct code_piece *piece);

/* Closes the file. The table stays. */
void jitdump_close(struct jitdump *dump);

#endif
