/* Regions: name the parts of a program, and get a table of them at exit.
 *
 *     ./regions
 *     HPC_EVENTS=instructions,cpi HPC_OUTPUT=regions.csv ./regions */
#include <hpc/hpc.h>
#include <stdlib.h>

enum {
    COUNT = 100000
};

static int compare(const void *a, const void *b)
{
    return (*(const unsigned *)a > *(const unsigned *)b) -
           (*(const unsigned *)a < *(const unsigned *)b);
}

static void fill(unsigned *numbers)
{
    HPC_REGION_SCOPE("fill"); /* ends with this block */
    for (unsigned i = 0; i < COUNT; i++)
        numbers[i] = i * 2654435761U;
}

int main(void)
{
    static unsigned numbers[COUNT];
    for (int round = 0; round < 5; round++) {
        hpc_region_begin("round");
        fill(numbers);
        qsort(numbers, COUNT, sizeof *numbers, compare);
        hpc_region_end("round");
    }
    return 0;
}
