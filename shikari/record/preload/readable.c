#include "shikari/record/preload/readable.h"

#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shikari/record/preload/host.h"

enum {
    PAGE_BYTES = 4096, /* the smallest that there is */
    LONGEST_STEP = 8 << 20,
};

/* Only this stack is remembered, because a fiber's may be unmapped at any time. */
static THREAD_LOCAL struct {
    uint64_t top;
    uint64_t lowest; /* all from here to the top is readable */
    uint64_t hole;   /* an unreadable page below it */
} own_stack;

/* The kernel reads the signal set before it rejects the operation. Few sandboxes refuse the call.
 */
static bool page_is_readable(uint64_t page)
{
    return page && syscall(SYS_rt_sigprocmask, -1L, page, NULL, sizeof(uint64_t)) < 0 &&
           errno == EINVAL;
}

/* The first page from the one at `start` that cannot be read, or else an address from `end` on. */
static uint64_t first_hole(uint64_t start, uint64_t end)
{
    uint64_t page = start & -(uint64_t)PAGE_BYTES;

    while (page < end && page_is_readable(page))
        page += PAGE_BYTES;
    return page;
}

bool is_readable(uint64_t address, size_t size)
{
    return address + size > address && first_hole(address, address + size) >= address + size;
}

/* The pages are tried upwards, since a read below the main stack would make it grow. */
static void extend_own_stack(uint64_t page)
{
    /* glibc keeps a thread's descriptor at the top of its stack. */
    if (!own_stack.top)
        own_stack.top = own_stack.lowest = (uint64_t)pthread_self() & -sizeof(uint64_t);
    if (page <= own_stack.hole || own_stack.lowest - page > LONGEST_STEP)
        return;
    const uint64_t hole = first_hole(page, own_stack.lowest);
    if (hole >= own_stack.lowest)
        own_stack.lowest = page;
    else
        own_stack.hole = hole;
}

struct address_range readable_around(uint64_t address)
{
    const uint64_t page = address & -(uint64_t)PAGE_BYTES;

    if (address < own_stack.lowest || !own_stack.top)
        extend_own_stack(page);
    if (address >= own_stack.lowest && address < own_stack.top)
        return (struct address_range){own_stack.lowest, own_stack.top - own_stack.lowest};
    return (struct address_range){page, page_is_readable(page) ? PAGE_BYTES : 0};
}

/* The kernel puts these bytes above the main thread's first frame. */
__attribute__((constructor)) static void find_main_stack(void)
{
    own_stack.top = own_stack.lowest = getauxval(AT_RANDOM) & -sizeof(uint64_t);
    own_stack.hole = 0;
}
