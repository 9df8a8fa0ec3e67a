/* A loop of a known number of instructions.
 *
 *   count_loop run N         runs N instructions
 *   count_loop WHAT N [tare] counts them, and prints: name value coverage flags
 *   count_loop cost WHAT     prints the instructions, kernel included, of start + stop + read */
#include <err.h>
#include <hpc/hpc.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_COLUMNS = 32,
    TRIALS = 50
};

static inline __attribute__((always_inline)) void run(uint64_t instructions)
{
    uint64_t turns = instructions / 2;
#if defined(__x86_64__)
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#else
    __asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
#endif
}

static hpc_counters *open_set(const char *what, uint32_t flags)
{
    const struct hpc_counters_opts opts = {.size = sizeof opts, .flags = flags};
    hpc_counters *set = hpc_counters_open(what, &opts);
    if (!set)
        errx(1, "%s", hpc_last_error());
    return set;
}

static void count(const char *what, uint64_t instructions, uint32_t flags)
{
    struct hpc_value values[MAX_COLUMNS];
    hpc_counters *set = open_set(what, flags);
    hpc_counters_start(set);
    run(instructions);
    hpc_counters_stop(set);
    int filled = hpc_counters_read(set, values, MAX_COLUMNS);
    for (int i = 0; i < filled; i++)
        printf("%s %.4f %.4f %u\n", hpc_counters_column(set, (size_t)i)->name, values[i].value,
               values[i].coverage, values[i].flags);
    hpc_counters_close(set);
}

/* The least of several trials, since a timer tick may fall into some. */
static void print_cost(const char *what)
{
    hpc_counters *measured = open_set(what, 0);
    hpc_counters *meter = open_set("instructions:uk", HPC_COUNTERS_TARE);
    struct hpc_value values[MAX_COLUMNS], cost;
    size_t columns = hpc_counters_columns(measured);
    uint64_t least = UINT64_MAX;
    for (int trial = 0; trial < TRIALS && columns <= MAX_COLUMNS; trial++) {
        hpc_counters_clear(meter);
        hpc_counters_start(meter);
        hpc_counters_start(measured);
        hpc_counters_stop(measured);
        hpc_counters_read(measured, values, columns);
        hpc_counters_stop(meter);
        if (hpc_counters_read(meter, &cost, 1) == 1 && cost.raw < least)
            least = cost.raw;
    }
    printf("%llu\n", (unsigned long long)least);
    hpc_counters_close(meter);
    hpc_counters_close(measured);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(2, "usage: count_loop run N | WHAT N [tare] | cost WHAT");
    uint64_t instructions = strtoull(argv[2], NULL, 10);
    if (strcmp(argv[1], "cost") == 0)
        print_cost(argv[2]);
    else if (instructions < 2)
        errx(2, "the loop takes at least 2 instructions");
    else if (strcmp(argv[1], "run") == 0)
        run(instructions);
    else
        count(argv[1], instructions, argc > 3 ? HPC_COUNTERS_TARE : 0);
    return 0;
}
