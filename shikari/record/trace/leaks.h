/* Finds the blocks that a stopped process can no longer reach. The search is conservative: any
 * aligned word that points into a block keeps it. */
#ifndef SHIKARI_RECORD_TRACE_LEAKS_H
#define SHIKARI_RECORD_TRACE_LEAKS_H

#include "shikari/record/trace/freeze.h"
#include "shikari/record/trace/heap.h"
#include "shikari/record/trace/memory.h"

struct leak_scope {
    /* The process also has blocks that the heap does not list, such as its parent's. */
    bool unlisted_blocks;
    /* All listed blocks are younger than the last fork, so no page that is still shared with
     * another process can point to one. */
    bool unshared_pages_only;
};

struct leak {
    uint64_t address, size;
    uint32_t site;
    enum leak_kind kind;
};

/* Calls `found` for each leaked block that has a site, by rising address. */
void leaks_find(const struct heap *heap, const struct memory *memory, const struct freeze *threads,
                struct leak_scope scope, void (*found)(void *context, const struct leak *leak),
                void *context);

#endif
