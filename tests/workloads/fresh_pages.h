/* Exactly one page fault for each page. */
#ifndef TESTS_WORKLOADS_FRESH_PAGES_H
#define TESTS_WORKLOADS_FRESH_PAGES_H

#include <err.h>
#include <sys/mman.h>
#include <unistd.h>

/* A sanitizer would fault in its shadow pages as well. */
__attribute__((no_sanitize("address", "thread"))) static inline void touch_fresh_pages(size_t count)
{
    const size_t page = (size_t)getpagesize();
    char *memory =
        mmap(NULL, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        err(1, "mmap");
    madvise(memory, count * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++)
        ((volatile char *)memory)[i * page] = 1;
    munmap(memory, count * page);
}

#endif
