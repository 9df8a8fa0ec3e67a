/* many_regions flat|nested|unended COUNT: that many regions with names of their own, inside the
 * region "all". The first call that fails ends it with status 1, and no report. */
#include <err.h>
#include <hpc/hpc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void call(int (*marker)(const char *), long number)
{
    char name[32];

    snprintf(name, sizeof name, "r%ld", number);
    if (marker(name) < 0) {
        warnx("%s: %s", name, hpc_last_error());
        _Exit(1);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: many_regions flat|nested|unended COUNT");
    const long count = strtol(argv[2], NULL, 10);

    hpc_region_begin("all");
    for (long i = 0; i < count; i++) {
        call(hpc_region_begin, i);
        if (strcmp(argv[1], "flat") == 0)
            call(hpc_region_end, i);
    }
    for (long i = count; strcmp(argv[1], "nested") == 0 && i-- > 0;)
        call(hpc_region_end, i);
    hpc_region_end("all");
    return 0;
}
