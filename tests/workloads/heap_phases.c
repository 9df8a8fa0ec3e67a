/* Blocks that are kept for known stretches between the marks A, B and C. It prints the addresses
 * of three. With a number, it keeps that many small blocks from A to B instead. */
#include <hpc/remote.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SEPARATE static __attribute__((noinline))

enum {
    PAUSE_US = 300 * 1000
};

static void *volatile early, *volatile between, *volatile growing[3], *volatile passing;

SEPARATE void keep_early(void)
{
    early = malloc(5000);
}

SEPARATE void keep_between(void)
{
    between = malloc(1000000);
}

SEPARATE void grow(int step)
{
    growing[step] = malloc(100);
}

SEPARATE void pass(void)
{
    passing = malloc(3000);
    printf("passing %p\n", passing);
    /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): glibc frees the block. */
    passing = realloc(passing, 0);
}

static void *free_between(void *unused)
{
    free(between);
    return unused;
}

static int keep_many(long count)
{
    void **blocks = malloc((size_t)count * sizeof *blocks);

    hpc_remote_mark("A");
    for (long i = 0; i < count; i++)
        blocks[i] = malloc(8);
    hpc_remote_mark("B");
    printf("last %p\n", blocks[count - 1]);
    for (long i = 0; i < count - 1; i++)
        free(blocks[i]);
    early = blocks;
    return 0;
}

int main(int argc, char **argv)
{
    pthread_t thread;

    if (argc > 1)
        return keep_many(strtol(argv[1], NULL, 10));
    keep_early();
    grow(0);
    hpc_remote_mark("A");
    keep_between();
    printf("early %p\nbetween %p\n", early, between);
    grow(1);
    pass();
    hpc_remote_mark("B");
    usleep(PAUSE_US);
    hpc_remote_mark("still");
    pthread_create(&thread, NULL, free_between, NULL);
    pthread_join(thread, NULL);
    grow(2);
    free(growing[0]);
    hpc_remote_mark("C");
    hpc_remote_mark("A");
    return 0;
}
