/* Moves a known number of bytes to and from memory, so that the bandwidth shortcuts can be checked
 * on your own machine:
 *
 *     sudo ./bandwidth [MIB [PASSES]]
 *
 * The array must be several times the size of the last-level cache. Each pass reads all of it and
 * writes all of it. The memory controllers see the whole machine, so leave it otherwise idle. */
#include <err.h>
#include <hpc/hpc.h>
#include <stdio.h>
#include <stdlib.h>

/* Changing one word of a cache line fetches the line, and later writes it back. */
static void sweep(volatile uint64_t *array, size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof *array; i += 4)
        array[i] += 1;
}

int main(int argc, char **argv)
{
    const long mebibytes = argc > 1 ? strtol(argv[1], NULL, 10) : 2048;
    const long passes = argc > 2 ? strtol(argv[2], NULL, 10) : 10;
    if (mebibytes < 1 || mebibytes > 1 << 24 || passes < 1)
        errx(1, "usage: bandwidth [MIB [PASSES]]");
    const size_t bytes = (size_t)mebibytes << 20;
    uint64_t *const array = calloc(1, bytes);
    if (!array)
        err(1, "cannot allocate %ld MiB", mebibytes);
    sweep(array, bytes); /* the page faults stay out of the measurement */

    /* What this machine cannot count is shown as absent, with the reason. */
    const struct hpc_counters_opts opts = {.size = sizeof opts, .flags = HPC_COUNTERS_ALLOW_ABSENT};
    hpc_counters *const counters =
        hpc_counters_open("memory-read-bytes,memory-write-bytes,memory-bytes,bandwidth", &opts);
    if (!counters)
        errx(1, "%s", hpc_last_error());
    hpc_counters_start(counters);
    for (long pass = 0; pass < passes; pass++)
        sweep(array, bytes);
    hpc_counters_stop(counters);

    const double moved = (double)bytes * (double)passes;
    printf("This program read %.0f bytes and wrote %.0f bytes: %.2f GB/s in all.\n\n", moved, moved,
           2 * moved / hpc_counters_seconds(counters) / 1e9);
    hpc_counters_print(counters, stdout);
    hpc_counters_close(counters);
    free(array);
    return 0;
}
