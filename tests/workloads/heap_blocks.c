/* Blocks that are kept, leaked and freed, in known numbers. `heap_blocks MODE`. */
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define SEPARATE static __attribute__((noinline))

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the leaks are what the tests look for. */
static void *volatile kept[64];
static void *volatile passing;
static size_t kept_count;

static void *used(void *block)
{
    __asm__ volatile("" : "+r"(block) : : "memory");
    return block;
}

SEPARATE void keep(void)
{
    for (int i = 0; i < 10; i++)
        kept[kept_count++] = malloc(1000);
}

SEPARATE void leak(void)
{
    for (int i = 0; i < 5; i++)
        used(malloc(2000));
}

/* The last word of such a block is also the start of the next chunk, which malloc points to. */
SEPARATE void leak_last(void)
{
    used(malloc(100008));
}

SEPARATE void churn(void)
{
    for (int i = 0; i < 1000; i++)
        free(used(malloc(300)));
}

SEPARATE void spike(void)
{
    free(used(calloc(1000, 1000)));
}

SEPARATE void **chain(void)
{
    void **head = NULL;

    for (int i = 0; i < 100; i++) {
        void **const link = used(malloc(40));
        *link = head;
        head = link;
    }
    return head;
}

SEPARATE void keep_chain(void)
{
    kept[kept_count++] = (char *)chain() + 8;
}

SEPARATE void leak_chain(void)
{
    used(chain());
}

SEPARATE void keep_in_mapping(void)
{
    void **const page = mmap(NULL, 1 << 30, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    page[1 << 20] = used(malloc(777));
}

SEPARATE void grow(void)
{
    void *const block = used(realloc(used(realloc(NULL, 100)), 5000));
    volatile size_t too_much = SIZE_MAX / 4;

    kept[kept_count++] = block;
    if (realloc(block, too_much))
        abort();
}

SEPARATE void aligned(void)
{
    void *block;

    if (posix_memalign(&block, 64, 640) == 0)
        kept[kept_count++] = block;
    kept[kept_count++] = aligned_alloc(64, 128);
    free(used(memalign(32, 32)));
}

static pthread_barrier_t ready;

SEPARATE void *hold_in_thread(void *unused)
{
    void *const block = malloc(4444);

    pthread_barrier_wait(&ready);
    while (used(block))
        pause();
    return unused;
}

SEPARATE void *leak_in_thread(void *unused)
{
    void *volatile block = malloc(3333);

    (void)block;
    return unused;
}

/* Each block is freed by whichever thread comes next. */
SEPARATE void *hand_over(void *unused)
{
    for (int i = 0; i < 50000; i++)
        free(__atomic_exchange_n(&passing, malloc(24), __ATOMIC_ACQ_REL));
    return unused;
}

static void run_threads(void)
{
    pthread_t threads[4];

    pthread_barrier_init(&ready, NULL, 2);
    pthread_create(threads, NULL, hold_in_thread, NULL);
    pthread_barrier_wait(&ready);
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, hand_over, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    pthread_create(threads, NULL, leak_in_thread, NULL);
    pthread_join(threads[0], NULL);
}

static void run_children(const char *self)
{
    keep();
    if (fork() == 0) {
        free(kept[0]);
        leak();
        exit(0);
    }
    wait(NULL);
    execl("/proc/self/exe", self, "churn", NULL);
}

/* A child that forks again shares the pages that hold its pointers. */
static void keep_in_child(bool forks_again)
{
    int ends[2];

    if (fork() == 0) {
        keep_in_mapping();
        keep_chain();
        leak();
        if (forks_again && pipe(ends) == 0 && fork() == 0)
            _exit(close(ends[1]) + (int)read(ends[0], ends, 1));
        exit(0);
    }
    wait(NULL);
}

static void run_all(void)
{
    keep();
    leak();
    churn();
    spike();
    keep_chain();
    leak_chain();
    keep_in_mapping();
    grow();
    aligned();
    leak_last();
}

int main(int argc, char **argv)
{
    const char *const mode = argc > 1 ? argv[1] : "all";

    if (strcmp(mode, "threads") == 0)
        run_threads();
    else if (strcmp(mode, "children") == 0)
        run_children(argv[0]);
    else if (strcmp(mode, "child") == 0 || strcmp(mode, "grandchild") == 0)
        keep_in_child(*mode == 'g');
    else if (strcmp(mode, "churn") == 0)
        churn();
    else
        run_all();
    if (strcmp(mode, "crash") == 0)
        raise(SIGKILL);
    if (strcmp(mode, "quick") == 0)
        quick_exit(7);
    while (strcmp(mode, "stay") == 0)
        pause();
    return 7;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
