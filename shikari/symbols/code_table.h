/* The pieces of code that a process has generated, each with the time from which it was there. */
#ifndef SHIKARI_SYMBOLS_CODE_TABLE_H
#define SHIKARI_SYMBOLS_CODE_TABLE_H

#include "base/intern.h"
#include "shikari/store/generation.h"

enum {
    CODE_TABLE_MAX_PIECES = 4000000,
    CODE_TABLE_MAX_PIECE_BYTES = 16 << 20,
    CODE_TABLE_MAX_NAME = 4096, /* longer names are cut */
};

/* Holds from its offset up to the next row's. */
struct piece_row {
    uint32_t offset;
    uint32_t line;
    const char *file; /* NULL where no line is known */
};

enum piece_source {
    PIECE_IN_DUMP = 1 << 0,
    PIECE_IN_MAP = 1 << 1,
};

/* Its texts are those of code_table_keep(). */
struct code_piece {
    uint64_t start, size;
    uint64_t time; /* CLOCK_MONOTONIC */
    const char *name;
    const char *file; /* with `line`, where the function is defined; or NULL */
    uint32_t line;
    uint32_t row_count;
    const struct piece_row *rows; /* by rising offset */
    uint64_t bytes_offset;        /* of its code in the jitdump; 0 if that has none */
    uint32_t pid;    /* 0, or the forked child that wrote this into its parent's jitdump */
    uint8_t sources; /* enum piece_source */

    /* The table begins these afresh. */
    bool is_sampled;
    uint16_t generation;
    uint64_t last_sampled; /* in its own process */
    uint8_t *bytes;        /* read when the piece is first sampled; freed by the table */
};

struct piece_link {
    uint32_t piece;
    uint32_t older; /* one more than the index of the block's next link, or 0 */
};

/* A zeroed table is empty. */
struct code_table {
    HPCI_ARRAY32(struct code_piece *) pieces; /* in the order of their arrival; they never move */
    struct hpci_map newest;                   /* from a block of addresses to its first link */
    HPCI_ARRAY32(struct piece_link) links;
    struct hpci_intern texts;
    size_t line_bytes;
    bool was_late; /* a piece came after samples of its time had been given to another */
    bool is_full;  /* a piece was refused for a limit on the whole table */
};

void code_table_free(struct code_table *table);

/* A copy of `length` bytes, or of the first CODE_TABLE_MAX_NAME, that lives as long as the table.
 */
const char *code_table_keep(struct code_table *table, const char *text, size_t length);

/* Adds a copy, with its rows. It replaces what it overlaps, from its time on. A piece
 * that the other source has described already is completed instead. Returns NULL, adding nothing,
 * if it is empty or past a limit. */
struct code_piece *code_table_add(struct code_table *table, const struct code_piece *piece);

/* The piece that held the address at that time. Failing that it is the next to come there, since a
 * runtime may describe code after it has begun to run it; or NULL. `pid` is as in a piece. */
struct code_piece *code_table_at_time(const struct code_table *table, uint64_t address,
                                      uint64_t time, uint32_t pid);

/* The piece of that generation at the address, or NULL. */
struct code_piece *code_table_find(const struct code_table *table, uint64_t tagged);

static inline uint64_t piece_tag(const struct code_piece *piece, uint64_t address)
{
    return address | (uint64_t)piece->generation << GENERATION_SHIFT;
}

static inline uint64_t piece_offset(const struct code_piece *piece, uint64_t tagged)
{
    return untagged(tagged) - piece->start;
}

struct piece_row piece_row_at(const struct code_piece *piece, uint64_t offset);

/* The offset of the first row after `offset`, or the piece's size. */
uint64_t piece_next_change(const struct code_piece *piece, uint64_t offset);

#endif
