/* Work with known counts, for monster's rows:
 *
 *     pages N          write to N fresh pages
 *     address          print the address of the function that `hits` calls
 *     hits N [THREADS] call that function N times in each thread, with a fresh page every 10 calls
 *     churn N          N short threads and N short processes, which call it once each
 *     crowd N          N threads that print "ready", wait for the end of stdin and call it once
 *     spin N           N million steps of arithmetic; prints the seconds that they took */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "tests/workloads/fresh_pages.h"

enum {
    STACK_SIZE = 256 * 1024,
    AT_ONCE = 16,
};

static long count;
static volatile unsigned long sink;
static pthread_barrier_t gate;

__attribute__((noinline)) static void hit(void)
{
    __asm__ volatile("");
}

static void compute(long steps)
{
    unsigned long state = sink + 1;

    for (long i = 0; i < steps; i++)
        state = state * 6364136223846793005U + 1;
    sink = state;
}

static void *hit_often(void *unused)
{
    for (long i = 0; i < count; i++) {
        if (i % 10 == 5)
            touch_fresh_pages(1);
        hit();
    }
    return unused;
}

static void *hit_once(void *unused)
{
    hit();
    return unused;
}

static void *wait_and_hit(void *unused)
{
    pthread_barrier_wait(&gate);
    return hit_once(unused);
}

static pthread_t *start_threads(long threads, void *(*work)(void *))
{
    pthread_t *ids = calloc((size_t)threads + 1, sizeof *ids);
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (long i = 0; i < threads; i++)
        if (!ids || pthread_create(&ids[i], &attributes, work, NULL) != 0)
            errx(77, "cannot start %ld threads", threads);
    pthread_attr_destroy(&attributes);
    return ids;
}

static void join_threads(pthread_t *ids, long threads)
{
    for (long i = 0; i < threads; i++)
        pthread_join(ids[i], NULL);
    free(ids);
}

static void hits(long threads)
{
    pthread_t *ids = start_threads(threads - 1, hit_often);

    hit_often(NULL);
    join_threads(ids, threads - 1);
}

static void churn(void)
{
    for (long done = 0; done < count; done += AT_ONCE) {
        const long batch = count - done < AT_ONCE ? count - done : AT_ONCE;

        join_threads(start_threads(batch, hit_once), batch);
        for (long i = 0; i < batch; i++) {
            if (fork() == 0) {
                hit();
                _exit(0);
            }
        }
        while (wait(NULL) > 0)
            continue;
    }
}

static void crowd(void)
{
    pthread_barrier_init(&gate, NULL, (unsigned)count + 1);

    pthread_t *ids = start_threads(count, wait_and_hit);

    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    pthread_barrier_wait(&gate);
    join_threads(ids, count);
}

static void spin(void)
{
    const uint64_t start = hpci_now();

    compute(count * 1000000);
    printf("%.6f\n", (double)(hpci_now() - start) / 1e9);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";

    count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    if (strcmp(mode, "pages") == 0)
        touch_fresh_pages((size_t)count);
    else if (strcmp(mode, "address") == 0)
        printf("%#lx\n", (unsigned long)hit);
    else if (strcmp(mode, "hits") == 0)
        hits(argc > 3 ? strtol(argv[3], NULL, 10) : 1);
    else if (strcmp(mode, "churn") == 0)
        churn();
    else if (strcmp(mode, "crowd") == 0)
        crowd();
    else if (strcmp(mode, "spin") == 0)
        spin();
    else
        errx(2, "no mode is called '%s'", mode);
    return 0;
}
