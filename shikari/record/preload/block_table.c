#include "shikari/record/preload/block_table.h"

#include <errno.h>
#include <sys/mman.h>

enum {
    GAP_BYTES = 64 * 1024, /* the largest page */
    LEAVES_SEARCHED = 256,
};

void *_Atomic block_table_root[BRANCH_SLOTS];
_Atomic uint64_t block_table_first_leaf;

/* Fills an empty slot with new memory, and returns whether this call did. The gap before the memory
 * stops the overrun of a large block that is mapped just below. */
static bool fill_slot(void *_Atomic *slot, size_t size)
{
    char *const gap =
        *slot ? MAP_FAILED
              : mmap(NULL, GAP_BYTES + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *empty = NULL;

    if (gap == MAP_FAILED)
        return false;
    if (mprotect(gap + GAP_BYTES, size, PROT_READ | PROT_WRITE) == 0 &&
        atomic_compare_exchange_strong(slot, &empty, gap + GAP_BYTES))
        return true;
    munmap(gap, GAP_BYTES + size);
    return false;
}

static void list_leaf(struct table_leaf *leaf, uint64_t address)
{
    leaf->base = address >> LEAF_BITS << LEAF_BITS;
    leaf->next = block_table_first_leaf;
    while (!atomic_compare_exchange_weak(&block_table_first_leaf, &leaf->next, (uint64_t)leaf))
        continue;
}

struct block_entry *block_table_extend(uint64_t address)
{
    const uint64_t top = address >> (LEAF_BITS + BRANCH_BITS);
    const size_t index = (address >> LEAF_BITS) % BRANCH_SLOTS;
    const int errnum = errno;

    if (top >= BRANCH_SLOTS || disconnected)
        return NULL;
    fill_slot(&block_table_root[top], sizeof block_table_root);
    void *_Atomic *const branch = block_table_root[top];
    if (branch && fill_slot(&branch[index], sizeof(struct table_leaf)))
        list_leaf(branch[index], address);
    errno = errnum;
    return block_table_find(address);
}

uint64_t block_table_holder(uint64_t address)
{
    const uint64_t from = (address + FRONT_GUARD) & -(uint64_t)BYTES_PER_ENTRY;

    for (uint64_t at = from; at && (from - at) >> LEAF_BITS < LEAVES_SEARCHED;) {
        const struct block_entry *const entry = block_table_find(at);
        const union block_status status = entry ? block_status(entry) : (union block_status){0};
        const uint64_t start = at + (uint64_t)status.position * BLOCK_ALIGNMENT;
        if ((status.state == BLOCK_LIVE || status.state == BLOCK_QUARANTINED) &&
            start - FRONT_GUARD <= address)
            return address < start + status.size + REAR_GUARD ? start : 0;
        at = entry ? at : at >> LEAF_BITS << LEAF_BITS;
        at -= at ? BYTES_PER_ENTRY : 0;
    }
    return 0;
}
