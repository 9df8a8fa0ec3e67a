/* cases: lists them. cases NAME: runs one, inside a region. */
#include "tests/simulator/cases.h"

#include <hpc/region.h>
#include <string.h>

static struct {
    const char *name;
    void (*run)(void);
} cases[64];
static size_t count;

void add_case(const char *name, void (*run)(void))
{
    cases[count].name = name;
    cases[count++].run = run;
}

int main(int argc, char **argv)
{
    const char *const region = getenv("HPC_SIMULATE");

    for (size_t i = 0; i < count; i++) {
        if (argc == 1) {
            puts(cases[i].name);
        } else if (strcmp(argv[1], cases[i].name) == 0) {
            CHECK(!region || hpc_region_begin("case") == 0);
            cases[i].run();
            CHECK(!region || hpc_region_end("case") == 0);
            return 0;
        }
    }
    return argc > 1;
}
