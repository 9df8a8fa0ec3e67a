#include "shikari/record/presets.h"

/* In the format of a user's file, which doc/guide/recording.md describes. */
const char builtin_presets[] =
    "version 1\n"
    "cache-misses = dram-loads | cache-misses\n"
    "    description: loads that miss every cache\n"
    "branch-misses = precise-branch-misses/name=branch-misses/ | branch-misses\n"
    "    description: mispredicted branches\n"
    "tlb-misses = precise-tlb-walks/name=tlb-walks/ | tlb-walks\n"
    "    description: data accesses that walk the page table\n"
    "stalls = stalled-cycles\n"
    "    description: cycles in which the core waits for memory or for its units\n"
    "floating-point = fp-instructions\n"
    "    description: floating-point instructions\n"
    "alignment-faults = alignment-faults\n"
    "    description: unaligned accesses that the kernel mends (never on x86-64)\n"
    "    period: 1\n"
    "page-faults = page-faults\n"
    "    description: first touches of memory, and reads of pages from disk\n"
    "    period: 10\n"
    "wall = waits\n"
    "    description: wall-clock time: running and waiting together\n"
    "    weight: wall\n";
