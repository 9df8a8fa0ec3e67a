/* Touches 1,000 pages on rank 0, 2,000 on rank 1 and so on, inside a region. */
#include <hpc/hpc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static __attribute__((noinline)) void touch_pages(volatile char *memory, size_t bytes, size_t step)
{
    for (size_t at = 0; at < bytes; at += step)
        memory[at] = 1;
}

int main(void)
{
    const char *const rank = getenv("OMPI_COMM_WORLD_RANK");
    const size_t page = (size_t)getpagesize();
    const size_t bytes = (1 + (rank ? strtoul(rank, NULL, 10) : 0)) * 1000 * page;
    char *const memory =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        return 1;
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    if (getenv("HPC_OUTPUT"))
        hpc_region_begin("touch");
    touch_pages(memory, bytes, page);
    if (getenv("HPC_OUTPUT"))
        hpc_region_end("touch");
    return 0;
}
