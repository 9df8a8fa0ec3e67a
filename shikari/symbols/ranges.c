#include "shikari/symbols/ranges.h"

#include "cli/exit.h"

#include <search.h>
#include <stdlib.h>

/* Ranges that overlap count as equal. */
static int compare(const void *left, const void *right)
{
    const struct range *a = left, *b = right;

    return a->end <= b->start ? -1 : a->start >= b->end;
}

struct range *ranges_find(const struct ranges *ranges, uint64_t start, uint64_t end)
{
    struct range **found =
        tfind(&(struct range){.start = start, .end = end}, &ranges->tree, compare);

    return found ? *found : NULL;
}

void ranges_remove(struct ranges *ranges, struct range *range)
{
    tdelete(range, &ranges->tree, compare);
    free(range);
    ranges->count--;
}

void ranges_replace(struct ranges *ranges, struct range added)
{
    struct range *range = must(malloc(sizeof *range));

    *range = added;
    for (struct range **there; *(there = must(tsearch(range, &ranges->tree, compare))) != range;)
        ranges_remove(ranges, *there);
    ranges->count++;
}

void ranges_overlay(struct ranges *ranges, struct range added)
{
    const struct range *first = ranges_at(ranges, added.start);
    const struct range *last = ranges_at(ranges, added.end - 1);
    struct range below = first ? *first : added, above = last ? *last : added;

    ranges_replace(ranges, added);
    below.end = added.start;
    above.start = added.end;
    if (below.start < below.end)
        ranges_replace(ranges, below);
    if (above.start < above.end)
        ranges_replace(ranges, above);
}

/* A search finds the match that is nearest to the root, so this goes no deeper than the tree. */
static void copy_between(struct ranges *to, const struct ranges *from, uint64_t start, uint64_t end)
{
    const struct range *range = start < end ? ranges_find(from, start, end) : NULL;

    if (!range)
        return;
    ranges_replace(to, *range);
    copy_between(to, from, start, range->start);
    copy_between(to, from, range->end, end);
}

void ranges_copy(struct ranges *to, const struct ranges *from)
{
    copy_between(to, from, 0, UINT64_MAX);
}

void ranges_free(struct ranges *ranges)
{
    tdestroy(ranges->tree, free);
    *ranges = (struct ranges){0};
}
