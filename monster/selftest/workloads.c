/* A load from a random line of W bytes hits a cache of C bytes with a chance of C/W at best,
 * whatever the cache replaces or prefetches. That is what makes the misses known. */
#include "monster/selftest/workloads.h"

#include "monster/selftest/loops.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    KIB = 1 << 10,
    MIB = 1 << 20,
    LEAST_LOADS = 200000,
    LEAST_MEMORY = 256 * MIB, /* Arm's system caches are often not reported */
    FEW_PAGE_COUNT = 192,     /* more than a first-level TLB holds, and fewer than a second */
    MANY_PAGE_COUNT = 32768,
    USUAL_TLB_ENTRIES = 2048,
};

/* In bytes; 0 if unknown. Core types may differ, so a size is the largest unless it says so. */
struct sizes {
    uint64_t line, l1, smallest_l2, l2, llc;
};

static const char *const names[WORKLOAD_COUNT] = {
    [INTEGERS] = "integers",      [BRANCHES] = "random branches",  [SCALARS] = "scalar doubles",
    [DOUBLES] = "vector doubles", [SINGLES] = "vector singles",    [FUSED] = "multiply-adds",
    [WIDEST] = "widest vectors",  [IN_L1] = "loads from L1",       [IN_L2] = "loads from L2",
    [IN_LLC] = "loads from LLC",  [IN_MEMORY] = "loads from DRAM", [FEW_PAGES] = "few pages",
    [MANY_PAGES] = "many pages",  [READING] = "reading DRAM",      [UPDATING] = "updating DRAM",
    [NEW_PAGES] = "new pages",
};

static struct sizes real_sizes(const struct hpc_machine *machine)
{
    struct sizes sizes = {.line = 64};

    for (size_t i = 0; i < machine->cache_count; i++) {
        const struct hpc_cache *const cache = machine->caches[i];
        if (strcmp(cache->type, "instruction") == 0)
            continue;
        sizes.line = MAX(sizes.line, (uint64_t)cache->line_bytes);
        sizes.llc = MAX(sizes.llc, cache->bytes);
        if (cache->level == 1)
            sizes.l1 = MAX(sizes.l1, cache->bytes);
        if (cache->level == 2) {
            sizes.l2 = MAX(sizes.l2, cache->bytes);
            sizes.smallest_l2 = MIN(sizes.smallest_l2 ? sizes.smallest_l2 : sizes.l2, cache->bytes);
        }
    }
    return sizes;
}

static struct sizes simulated_sizes(const char *model)
{
    if (strcmp(model, WORKLOADS_MODEL) != 0)
        return (struct sizes){.line = 64};
    return (struct sizes){
        .line = 64, .l1 = 32 << 10, .smallest_l2 = MIB, .l2 = MIB, .llc = 8 << 20};
}

/* Loads from `bytes` that miss a cache of size `inner`, and leave room in the next, `outer`. Four
 * loads a line let one run warm the cache for the next. */
static void plan_loads(struct workload *workload, uint64_t bytes, uint64_t inner, uint64_t outer)
{
    workload->count = bytes / workload->stride;
    workload->steps = MAX(LEAST_LOADS, 4 * workload->count);
    if (!inner || bytes < 2 * inner || outer < 2 * bytes)
        workload->obstacle = "the sizes of the caches are unknown, or too close to tell them apart";
    else
        workload->yield = 1 - (double)inner / (double)bytes;
}

static void plan_memory(struct workload *all, struct sizes sizes, uint64_t least, uint64_t most)
{
    const uint64_t bytes = MAX(4 * sizes.llc, least);
    const enum workload_id users[] = {IN_MEMORY, READING, UPDATING};

    for (size_t i = 0; i < sizeof users / sizeof *users; i++) {
        struct workload *const workload = &all[users[i]];
        workload->steps = workload->count = bytes / sizes.line;
        workload->yield = (double)sizes.line;
        if (!sizes.llc)
            workload->obstacle = "the size of the last-level cache is unknown";
        else if (bytes > most)
            workload->obstacle = "it would take over a quarter of the machine's memory";
    }
    all[IN_MEMORY].steps = LEAST_LOADS;
    all[IN_MEMORY].yield = 1 - (double)sizes.llc / (double)MAX(bytes, 1);
}

static void plan_pages(struct workload *workload, uint64_t count, uint64_t steps)
{
    workload->count = count;
    workload->steps = steps;
    workload->stride = (uint64_t)sysconf(_SC_PAGESIZE);
}

void workloads_plan(struct workload *all, const struct hpc_machine *machine, const char *model)
{
    const struct sizes sizes = model ? simulated_sizes(model) : real_sizes(machine);

    for (enum workload_id id = 0; id < WORKLOAD_COUNT; id++)
        all[id] = (struct workload){
            .id = id, .name = names[id], .steps = 1000000, .yield = 1, .stride = sizes.line};
    for (enum workload_id id = SCALARS; id <= WIDEST; id++) {
        all[id].steps = 250000;
        all[id].yield = 8 * loop_float_operations((enum float_form)(id - SCALARS));
        if (all[id].yield == 0)
            all[id].obstacle = "the processor lacks these instructions";
    }
    all[IN_L1].count = 4 * (uint64_t)KIB / sizes.line;
    plan_loads(&all[IN_L2], MIN(16 * sizes.l1, sizes.smallest_l2 / 3), sizes.l1, sizes.smallest_l2);
    plan_loads(&all[IN_LLC], 4 * sizes.l2, sizes.l2, sizes.llc);
    plan_memory(all, sizes, model ? 0 : LEAST_MEMORY, machine->memory_bytes / 4);
    plan_pages(&all[FEW_PAGES], FEW_PAGE_COUNT, LEAST_LOADS);
    plan_pages(&all[MANY_PAGES], MANY_PAGE_COUNT, LEAST_LOADS);
    all[MANY_PAGES].yield = 1 - (double)USUAL_TLB_ENTRIES / MANY_PAGE_COUNT;
    plan_pages(&all[NEW_PAGES], 1000, 1000);
}

/* Pages that are only read all map the kernel's page of zeroes. They take no memory, and no TLB or
 * host can join them into larger ones. Other memory differs on each line, or a host might share
 * it, and has huge pages if it can, so that page walks add few misses of their own. */
static void map_memory(struct workload *workload)
{
    const bool is_paged = workload->id == FEW_PAGES || workload->id == MANY_PAGES;
    const size_t bytes = workload->count * workload->stride;
    char *const memory = mmap(NULL, bytes, is_paged ? PROT_READ : PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED) {
        workload->obstacle = "there is not enough memory for it";
        return;
    }
    workload->memory = memory;
    madvise(memory, bytes, is_paged || workload->id == NEW_PAGES ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
    if (is_paged)
        loop_read(workload->count, memory, workload->stride);
    for (uint64_t i = 0; i < workload->count && !is_paged; i++)
        memcpy(memory + i * workload->stride + sizeof i, &i, sizeof i);
}

static bool borrows_memory(enum workload_id id)
{
    return id == READING || id == UPDATING;
}

bool workload_prepare(struct workload *all, enum workload_id id)
{
    struct workload *const owner = &all[borrows_memory(id) ? IN_MEMORY : id];

    if (owner->count && !owner->memory && !owner->obstacle)
        map_memory(owner);
    all[id].memory = owner->memory;
    all[id].obstacle = owner->obstacle;
    return !owner->obstacle;
}

void workloads_free(struct workload *all)
{
    for (enum workload_id id = 0; id < WORKLOAD_COUNT; id++)
        if (all[id].memory && !borrows_memory(id))
            munmap(all[id].memory, all[id].count * all[id].stride);
}

static void write_new_pages(const struct workload *workload)
{
    volatile char *const memory = workload->memory;

    madvise(workload->memory, workload->count * workload->stride, MADV_DONTNEED);
    for (uint64_t page = 0; page < workload->count; page++)
        memory[page * workload->stride] = 1;
}

void workload_run(const struct workload *workload)
{
    if (workload->id == INTEGERS)
        loop_integers(workload->steps);
    else if (workload->id == BRANCHES)
        loop_branches(workload->steps);
    else if (workload->id <= WIDEST)
        loop_floats(workload->steps, (enum float_form)(workload->id - SCALARS));
    else if (workload->id == READING)
        loop_read(workload->steps, workload->memory, workload->stride);
    else if (workload->id == UPDATING)
        loop_update(workload->steps, workload->memory, workload->stride);
    else if (workload->id == NEW_PAGES)
        write_new_pages(workload);
    else
        loop_loads(workload->steps, workload->memory, workload->count, workload->stride);
}
