#include "kernel/fork_guard.h"

#include <pthread.h>
#include <sys/mman.h>

/* The process's generation. A fork sets it to 0, and the next guard then draws a new one. */
static _Atomic uint64_t spare;
static _Atomic uint64_t *generation = &spare;
static _Atomic uint64_t generations_drawn;

static void forget_generation(void)
{
    *generation = 0;
}

/* The kernel wipes the page for a bare clone() too; the handler serves kernels before 4.14. */
static void watch_forks(void)
{
    void *page =
        mmap(NULL, sizeof *generation, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page != MAP_FAILED) {
        madvise(page, sizeof *generation, MADV_WIPEONFORK);
        generation = page;
    }
    pthread_atfork(NULL, NULL, forget_generation);
}

void hpci_fork_guard_set(struct hpci_fork_guard *guard)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    uint64_t unset = 0;
    atomic_compare_exchange_strong(generation, &unset, ++generations_drawn);
    *guard = (struct hpci_fork_guard){generation, *generation};
}
