/* Page faults in known shares: three parts under heavy() and one under light(), which is recursive.
 *
 *     known_split [HEAVY_PAGES]      6,000 by default; light() always takes 2,000
 */
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define OWN_FRAME __attribute__((noinline))

void touch(size_t pages);
void heavy(size_t pages);
void light(int depth);

OWN_FRAME void touch(size_t pages)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = pages * page;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        err(1, "mmap");
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        ((volatile char *)memory)[at] = 1; /* the faults */
    munmap(memory, size);
}

OWN_FRAME void heavy(size_t pages)
{
    touch(pages);
}

OWN_FRAME void light(int depth)
{
    if (depth)
        light(depth - 1);
    else
        touch(2000);
}

int main(int argc, char **argv)
{
    heavy(argc > 1 ? strtoul(argv[1], NULL, 10) : 6000);
    light(2);
    return 0;
}
