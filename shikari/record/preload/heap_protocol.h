/* What both sides of the preset heap-check know: the guards round a block, the table of blocks that
 * the recorder reads from outside, and the messages. */
#ifndef SHIKARI_RECORD_PRELOAD_HEAP_PROTOCOL_H
#define SHIKARI_RECORD_PRELOAD_HEAP_PROTOCOL_H

#include <string.h>

#include "shikari/record/preload/protocol.h"

enum {
    FRONT_GUARD = 16,
    REAR_GUARD = 32,
    BLOCK_ALIGNMENT = 16,
    /* With the guards and glibc's header, no two blocks start within this many bytes. */
    BYTES_PER_ENTRY = 64,
    LEAF_BITS = 24,
    LEAF_ENTRIES = (1 << LEAF_BITS) / BYTES_PER_ENTRY,
    SIZE_BITS = 43,
    LARGEST_QUARANTINED = 4 << 20, /* with its guards */
};

enum block_state {
    BLOCK_NONE,
    BLOCK_LIVE,
    BLOCK_CHANGING,    /* a thread is freeing or resizing it */
    BLOCK_QUARANTINED, /* freed and filled, but not yet given back */
    BLOCK_RELEASED,    /* its memory is no longer ours to look at */
};

union block_status {
    struct {
        uint64_t state : 3;
        uint64_t position : 2;       /* in the entry's bytes, in units of BLOCK_ALIGNMENT */
        uint64_t alignment_bits : 6; /* the allocator's own block starts this far before */
        uint64_t serial : 10;        /* tells it from an earlier block at the same address */
        uint64_t size : SIZE_BITS;
    };
    uint64_t word;
};

/* It lies apart from the block, so that no overrun can destroy it. */
struct block_entry {
    union block_status status;
    uint64_t allocated_by, freed_by; /* keys of stacks, or 0 */
};

/* The entries for one aligned range of addresses. */
struct table_leaf {
    uint64_t next, base;
    struct block_entry entries[LEAF_ENTRIES];
};

/* A pointer made of these bytes faults, and text seldom has them. They differ between blocks, or a
 * copy that overruns both would write the very byte that it replaces. */
static inline uint8_t block_fill(union block_status status)
{
    return (uint8_t)(UINT64_C(0xf5f6f7f9fbf3c19d) >> status.serial % 8 * 8);
}

static inline bool is_filled(const uint8_t *bytes, size_t size, uint8_t fill)
{
    return !size || (*bytes == fill && memcmp(bytes, bytes + 1, size - 1) == 0);
}

/* Changed bytes, by their offsets from the start of the block. None if the two are equal. */
struct damage {
    int64_t start, end;
};

/* `bytes` are those at the offset `start`. */
static inline struct damage damage_in(const uint8_t *bytes, int64_t start, size_t size,
                                      uint8_t fill)
{
    size_t first = 0;

    if (is_filled(bytes, size, fill))
        return (struct damage){0, 0};
    while (first < size && bytes[first] == fill)
        first++;
    while (size > first && bytes[size - 1] == fill)
        size--;
    return (struct damage){start + (int64_t)first, start + (int64_t)size};
}

/* Such a write may have gone on into the allocator's records and the next block. */
static inline bool damage_reaches_edge(struct damage damage, uint64_t size)
{
    return damage.start == -FRONT_GUARD || damage.end == (int64_t)size + REAR_GUARD;
}

enum heap_error {
    HEAP_OVERRUN,
    HEAP_UNDERRUN,
    HEAP_WRITE_AFTER_FREE,
    HEAP_DOUBLE_FREE,
    HEAP_INVALID_FREE,
    HEAP_ERROR_COUNT
};

struct heap_fault {
    uint64_t error;   /* enum heap_error */
    uint64_t address; /* of the block; 0 for a pointer into none */
    struct block_entry block;
    struct damage damage; /* for an invalid free, `start` is the pointer's offset */
};

/* The first of a process. */
struct heap_table_message {
    struct message header;
    uint64_t first_leaf; /* the address of the variable that points to it */
    uint32_t family;     /* the same in processes that have their memory from one by fork */
};

struct heap_error_message {
    struct message header;
    uint64_t time, stack;
    struct heap_fault fault;
};

enum heap_ending {
    ENDING_EXIT,
    ENDING_EXEC,
    ENDING_SIGNAL, /* `number` is the signal */
    ENDING_KILL,   /* `number` is the first argument of kill() */
};

/* The thread waits for an answer, so that all blocks can be checked. */
struct heap_ending_message {
    struct message header;
    uint64_t stack;
    uint32_t ending;
    int32_t number;
};

#endif
