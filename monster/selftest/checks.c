#include "monster/selftest/checks.h"

enum {
    COUNT = BY_STEPS | BY_YIELD,
    RATE = COUNT | PER_SECOND
};

static const char retired[] = "the count is exact, but for starting, stopping and interrupts";
static const char chain[] = "a step is a chain of 8 cycles; a narrow core or a busy sibling thread "
                            "takes up to three times as long";
static const char additions[] =
    "a step is a chain of 8 additions, which take from 2 to 6 cycles each";
static const char clock_rate[] = "the true clock rate is not known, so any plausible one passes";
static const char guesses[] = "half of the random branches are mispredicted; some cores also count "
                              "those on the wrong path, or only branches that are taken";
static const char none[] = "the workload causes none, but interrupts and other threads cause a few";
static const char floats[] = "the count is exact, but Arm counts speculated operations too";
static const char loads[] = "a step is one load; some cores also count replays and prefetches";
static const char l1_misses[] = "a buffer behind the L1 may catch some loads; some cores also "
                                "count prefetches, and a sibling thread takes part of the cache";
static const char outer[] = "unreported caches catch some loads; many cores also count prefetches "
                            "of the next line, page walks and evictions";
static const char outer_ratio[] = "most loads miss, but prefetches, page walks and evictions may "
                                  "count as accesses that hit";
static const char fits[] = "the memory fits this cache, but other threads and cores share it";
static const char walks[] = "TLBs hold up to 4,096 of the pages; some cores also count the walks "
                            "of prefetches and of the host";
static const char walk_ratio[] = "nearly every load walks the page table, but some cores count the "
                                 "walk's own reads as accesses";
static const char fits_tlb[] = "the pages fit the second-level TLB, but switches may empty it";
static const char slots[] =
    "the share depends on the core's width and on a sibling thread, so only "
    "a gross fault shows";
static const char traffic[] =
    "the cache may keep a quarter of the memory, and the controllers also "
    "see page walks and the rest of the machine";
static const char faults[] = "each new page faults once; the test's own code may add a few";

const struct check core_checks[] = {
    {"instructions", INTEGERS, BY_STEPS, {10, 9.9, 10.1}, retired},
    {"cycles", INTEGERS, BY_STEPS, {8, 7.5, 25}, chain},
    {"cpi", INTEGERS, AS_IS, {0.8, 0.75, 2.5}, chain},
    {"cpi", SCALARS, AS_IS, {2.4, 1.5, 8}, additions},
    {"ipc", INTEGERS, AS_IS, {1.25, 0.4, 1.34}, chain},
    {"ipc", SCALARS, AS_IS, {1 / 2.4, 0.125, 0.67}, additions},
    {"ghz", INTEGERS, AS_IS, {3, 0.1, 7}, clock_rate},

    {"branches", INTEGERS, BY_STEPS, {1, 0.99, 1.01}, retired},
    {"branch-misses", BRANCHES, BY_STEPS, {0.5, 0.4, 0.9}, guesses},
    {"branch-misses", INTEGERS, BY_STEPS, {0, 0, 0.01}, none},
    {"branch-miss-ratio", BRANCHES, AS_IS, {0.25, 0.2, 0.48}, guesses},
    {"branch-miss-ratio", INTEGERS, AS_IS, {0, 0, 0.01}, none},
    {"branch-mpki", BRANCHES, AS_IS, {50, 40, 90}, guesses},

    {"fp-instructions", SCALARS, COUNT, {1, 0.99, 1.05}, floats},
    {"fp-instructions", INTEGERS, BY_STEPS, {0, 0, 0.01}, none},
    {"fp-percent", SCALARS, AS_IS, {80, 76, 84}, floats},
    {"flops", SCALARS, RATE, {1, 0.99, 1.05}, floats},
    {"flops", DOUBLES, RATE, {1, 0.99, 1.05}, floats},
    {"flops", SINGLES, RATE, {1, 0.99, 1.05}, floats},
    {"flops", FUSED, RATE, {1, 0.99, 1.05}, floats},
    {"flops", WIDEST, RATE, {1, 0.99, 1.05}, floats},
    {"fp-operations", DOUBLES, COUNT, {1, 0.99, 1.05}, floats},
    {"fp-operations", INTEGERS, BY_STEPS, {0, 0, 0.01}, none},

    {"loads", IN_L1, BY_STEPS, {1, 0.99, 1.01}, retired},
    {"stores", UPDATING, BY_STEPS, {1, 0.99, 1.01}, retired},
    {"stores", IN_L1, BY_STEPS, {0, 0, 0.01}, none},
    {"l1-accesses", IN_L1, BY_STEPS, {1, 0.98, 1.5}, loads},
    {"l1-accesses", INTEGERS, BY_STEPS, {0, 0, 0.01}, none},
    {"l1-misses", IN_L2, COUNT, {1, 0.6, 3}, l1_misses},
    {"l1-misses", IN_L1, BY_STEPS, {0, 0, 0.1}, fits},
    {"l1-miss-ratio", IN_L2, BY_YIELD, {1, 0.4, 3}, l1_misses},
    {"l1-miss-ratio", IN_L1, AS_IS, {0, 0, 0.1}, fits},
    {"l1-mpki", IN_L2, BY_YIELD, {100, 60, 300}, l1_misses},

    {"l2-accesses", IN_L2, COUNT, {1, 0.5, 5}, outer},
    {"l2-accesses", IN_L1, BY_STEPS, {0, 0, 0.1}, none},
    {"l2-misses", IN_MEMORY, BY_STEPS, {1, 0.5, 5}, outer},
    {"l2-misses", IN_LLC, COUNT, {1, 0.5, 5}, outer},
    {"l2-misses", IN_L2, BY_STEPS, {0, 0, 0.4}, fits},
    {"l2-miss-ratio", IN_MEMORY, AS_IS, {1, 0.15, 1.05}, outer_ratio},
    {"l2-miss-ratio", IN_L2, AS_IS, {0, 0, 0.5}, fits},
    {"l2-mpki", IN_MEMORY, AS_IS, {100, 50, 500}, outer},

    {"llc-accesses", IN_MEMORY, BY_STEPS, {1, 0.5, 5}, outer},
    {"llc-accesses", IN_L1, BY_STEPS, {0, 0, 0.1}, none},
    {"llc-misses", IN_MEMORY, COUNT, {1, 0.5, 5}, outer},
    {"llc-misses", IN_LLC, BY_STEPS, {0, 0, 0.6}, fits},
    {"llc-miss-ratio", IN_MEMORY, BY_YIELD, {1, 0.25, 1.4}, outer_ratio},
    {"llc-miss-ratio", IN_LLC, AS_IS, {0, 0, 0.8}, fits},
    {"llc-mpki", IN_MEMORY, BY_YIELD, {100, 50, 500}, outer},
    {"dram-loads", IN_MEMORY, COUNT, {1, 0.5, 5}, outer},
    {"dram-loads", IN_LLC, BY_STEPS, {0, 0, 0.6}, fits},
    {"llc-bandwidth-estimate", IN_MEMORY, RATE, {64, 32, 320}, outer},

    {"tlb-walks", MANY_PAGES, COUNT, {1, 0.7, 3}, walks},
    {"tlb-walks", FEW_PAGES, BY_STEPS, {0, 0, 0.2}, fits_tlb},
    {"tlb-miss-ratio", MANY_PAGES, BY_YIELD, {1, 0.15, 3}, walk_ratio},
    {"tlb-mpki", MANY_PAGES, BY_YIELD, {100, 70, 300}, walks},

    {"retiring", INTEGERS, AS_IS, {20, 7, 75}, slots},
    {"retiring", IN_MEMORY, AS_IS, {0, 0, 10}, slots},
    {"bad-speculation", BRANCHES, AS_IS, {45, 5, 90}, slots},
    {"bad-speculation", IN_MEMORY, AS_IS, {0, -5, 15}, slots},
    {"frontend-bound", BRANCHES, AS_IS, {25, 1, 85}, slots},
    {"frontend-bound", IN_MEMORY, AS_IS, {0, -5, 25}, slots},
    {"backend-bound", IN_MEMORY, AS_IS, {95, 40, 105}, slots},
    {"branch-mispredicts", BRANCHES, AS_IS, {45, 5, 90}, slots},
    {"memory-bound", IN_MEMORY, AS_IS, {90, 30, 105}, slots},
    {0},
};

/* The ranges leave out half and double, which a lost subchannel or a PMU added twice would give. */
const struct check memory_checks[] = {
    {"memory-read-bytes", READING, COUNT, {1, 0.7, 1.5}, traffic},
    {"memory-write-bytes", UPDATING, COUNT, {1, 0.7, 1.5}, traffic},
    {"memory-write-bytes", READING, COUNT, {0, 0, 0.4}, traffic},
    {"memory-bytes", UPDATING, COUNT, {2, 1.4, 2.8}, traffic},
    {"read-bandwidth", READING, RATE, {1, 0.7, 1.5}, traffic},
    {"write-bandwidth", UPDATING, RATE, {1, 0.7, 1.5}, traffic},
    {"bandwidth", UPDATING, RATE, {2, 1.4, 2.8}, traffic},
    {0},
};

const struct check software_checks[] = {
    {"page-faults", NEW_PAGES, COUNT, {1, 1, 1.02}, faults},
    {"fault-rate", NEW_PAGES, RATE, {1, 0.99, 1.02}, faults},
    {0},
};
