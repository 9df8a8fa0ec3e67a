/* Work with known counts, for monster's rows:
 *
 *     pages N          write to N fresh pages
 *     address          print the address of the function that `hits` calls
 *     hits N [THREADS] call that function N times in each thread, with a fresh page every 10 calls
 *     churn N          N short threads and N short processes, which call it once each
 *     crowd N          N threads that print "ready", wait for the end of stdin and call it once
 *     phases MS        fault pages and then compute, each for MS milliseconds under a label
 *     labels TEXT...   100 pages in a span for each label, with a mark of the same text
 *     spin N           N million steps of arithmetic; prints the seconds that they took */
#include <err.h>
#include <hpc/remote.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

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

/* The first `kept` pages stay in memory. */
static void touch_and_keep(long pages, long kept)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), size = (size_t)pages * page;
    volatile char *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        err(1, "mmap");
    madvise((void *)memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        memory[at] = 1;
    munmap((char *)memory + (size_t)kept * page, size - (size_t)kept * page);
}

static void touch_pages(long pages)
{
    touch_and_keep(pages, 0);
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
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
            touch_pages(1);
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

static void phases(void)
{
    hpc_remote_start("load");
    for (const double end = now() + (double)count / 1000; now() < end;)
        touch_and_keep(256, 16);
    hpc_remote_stop();
    hpc_remote_start("compute");
    for (const double end = now() + (double)count / 1000; now() < end;)
        compute(100000);
    hpc_remote_stop();
}

static void labels(char **texts)
{
    for (; *texts; texts++) {
        hpc_remote_start(*texts);
        touch_pages(100);
        hpc_remote_mark(*texts);
        hpc_remote_stop();
    }
}

static void spin(void)
{
    const double start = now();

    compute(count * 1000000);
    printf("%.6f\n", now() - start);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";

    count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    if (strcmp(mode, "pages") == 0)
        touch_pages(count);
    else if (strcmp(mode, "address") == 0)
        printf("%#lx\n", (unsigned long)hit);
    else if (strcmp(mode, "hits") == 0)
        hits(argc > 3 ? strtol(argv[3], NULL, 10) : 1);
    else if (strcmp(mode, "churn") == 0)
        churn();
    else if (strcmp(mode, "crowd") == 0)
        crowd();
    else if (strcmp(mode, "phases") == 0)
        phases();
    else if (strcmp(mode, "labels") == 0)
        labels(argv + 2);
    else if (strcmp(mode, "spin") == 0)
        spin();
    else
        errx(2, "no mode is called '%s'", mode);
    return 0;
}
