/* Counts a hot function. Try it with a list, such as cycles,instructions,cpi,
 * and where there are no hardware counters, with HPC_SIMULATE=1.
 *     cc bracket.c $(pkg-config --cflags --libs libhpc) */
#include <err.h>
#include <hpc/hpc.h>

static volatile unsigned table[1 << 22];

static void hot_function(void)
{
    for (unsigned i = 0; i < 1 << 22; i++)
        table[i * 2654435761U >> 10] += i;
}

int main(int argc, char **argv)
{
    /* Without a list: the best set that this machine can count. */
    hpc_counters *counters = hpc_counters_open(argc > 1 ? argv[1] : NULL, NULL);
    if (!counters)
        errx(1, "%s", hpc_last_error());
    hpc_counters_start(counters);
    hot_function();
    hpc_counters_stop(counters);
    if (hpc_counters_print(counters, stdout) < 0)
        errx(1, "%s", hpc_last_error());
    hpc_counters_close(counters);
    return 0;
}
