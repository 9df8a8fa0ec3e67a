/* Ranges of addresses that do not overlap, such as the blocks of a heap. Zeroed, it is empty. */
#ifndef SHIKARI_SYMBOLS_RANGES_H
#define SHIKARI_SYMBOLS_RANGES_H

#include <stddef.h>
#include <stdint.h>

struct range {
    uint64_t start, end; /* start < end */
    uint64_t since;      /* the time at which it was made */
    uint32_t name;
};

struct ranges {
    void *tree;
    size_t count;
};

/* Any range that overlaps start..end, or NULL. It is valid until the next change. */
struct range *ranges_find(const struct ranges *ranges, uint64_t start, uint64_t end);

static inline struct range *ranges_at(const struct ranges *ranges, uint64_t address)
{
    return address == UINT64_MAX ? NULL : ranges_find(ranges, address, address + 1);
}

/* Both add a range. Of those that it overlaps, one keeps what sticks out and the other nothing. */
void ranges_overlay(struct ranges *ranges, struct range added);
void ranges_replace(struct ranges *ranges, struct range added);

void ranges_remove(struct ranges *ranges, struct range *range);
void ranges_copy(struct ranges *to, const struct ranges *from);
void ranges_free(struct ranges *ranges);

#endif
