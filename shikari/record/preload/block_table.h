/* The entry of each checked block, found from its address. It takes no lock, so it serves signal
 * handlers and survives a fork. */
#ifndef SHIKARI_RECORD_PRELOAD_BLOCK_TABLE_H
#define SHIKARI_RECORD_PRELOAD_BLOCK_TABLE_H

#include "shikari/record/preload/heap_protocol.h"
#include "shikari/record/preload/host.h"

enum {
    BRANCH_BITS = 12,
    BRANCH_SLOTS = 1 << BRANCH_BITS,
};

extern HIDDEN void *_Atomic block_table_root[BRANCH_SLOTS];
extern HIDDEN _Atomic uint64_t block_table_first_leaf;

/* Where the entry of a block at that address would be, or NULL if none was ever near it. */
static inline struct block_entry *block_table_find(uint64_t address)
{
    const uint64_t top = address >> (LEAF_BITS + BRANCH_BITS);
    void *_Atomic *const branch = top < BRANCH_SLOTS ? block_table_root[top] : NULL;
    struct table_leaf *const leaf = branch ? branch[(address >> LEAF_BITS) % BRANCH_SLOTS] : NULL;

    return leaf ? &leaf->entries[address / BYTES_PER_ENTRY % LEAF_ENTRIES] : NULL;
}

/* The same after making room for it. NULL if there is no memory, or in a sandbox. Keeps errno. */
struct block_entry *block_table_extend(uint64_t address);

/* The address of the live or quarantined block that holds this one, guards included, or 0. */
uint64_t block_table_holder(uint64_t address);

static inline union block_status block_status(const struct block_entry *entry)
{
    return (union block_status){.word = __atomic_load_n(&entry->status.word, __ATOMIC_ACQUIRE)};
}

static inline void block_set_state(struct block_entry *entry, union block_status status,
                                   enum block_state state)
{
    status.state = state & 7;
    __atomic_store_n(&entry->status.word, status.word, __ATOMIC_RELEASE);
}

static inline bool block_starts_at(union block_status status, uint64_t address)
{
    return status.state != BLOCK_NONE &&
           address % BYTES_PER_ENTRY == (uint64_t)status.position * BLOCK_ALIGNMENT;
}

#endif
