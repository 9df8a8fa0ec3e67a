/* Programs for shikari record, whose stacks and amounts are known: sampled MODE [NUMBER]. */
#include <hpc/hpc.h>

#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile uint64_t sink;

/* Each stays a frame of its own: not inlined, not merged with its twin, and no tail call. */
#define FRAME __attribute__((noinline)) static
#define STAY() (sink += __LINE__)

static double milliseconds(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

FRAME void spin(clockid_t clock, double length_ms)
{
    for (double end = milliseconds(clock) + length_ms; milliseconds(clock) < end;)
        for (int i = 0; i < 20000; i++)
            sink++;
}

static void work(double length_ms)
{
    spin(CLOCK_THREAD_CPUTIME_ID, length_ms);
    STAY();
}

/* A period runs on each CPU apart, so exact counts need one CPU. */
static void stay_on_this_cpu(void)
{
    cpu_set_t one;

    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
}

FRAME void touch(size_t pages)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    volatile char *memory =
        mmap(NULL, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        err(1, "mmap");
    madvise((void *)memory, pages * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < pages; i++)
        memory[i * page] = 1;
}

#define CALLER(name, call)                                                                         \
    FRAME void name(void)                                                                          \
    {                                                                                              \
        call;                                                                                      \
        STAY();                                                                                    \
    }

/* Prints the nanoseconds that a call took on the wall, under the name of its caller. */
#define TIMED(call)                                                                                \
    do {                                                                                           \
        const double began = milliseconds(CLOCK_MONOTONIC);                                        \
        call;                                                                                      \
        dprintf(STDOUT_FILENO, "%s %.0f\n", __func__,                                              \
                (milliseconds(CLOCK_MONOTONIC) - began) * 1e6);                                    \
    } while (0)

CALLER(touch_few, touch(2000))
CALLER(touch_many, touch(6000))
CALLER(touch_outside, touch(500))
CALLER(sleep_long, TIMED(usleep(600000)))
CALLER(early_phase, spin(CLOCK_MONOTONIC, 100))
CALLER(late_phase, spin(CLOCK_MONOTONIC, 450))
CALLER(short_frame, (work(2), usleep(3000)))
CALLER(stall_blocked, TIMED(usleep(400000)))
CALLER(stall_running, TIMED(work(200)))

static void faults(long unused)
{
    (void)unused;
    stay_on_this_cpu();
    touch_few();
    touch_many();
}

static void spans(long unused)
{
    (void)unused;
    stay_on_this_cpu();
    touch_outside();
    hpc_remote_start("few");
    touch_few();
    hpc_remote_stop();
    touch_outside();
    hpc_remote_start("many");
    hpc_remote_mark("halfway");
    touch_many();
    hpc_remote_stop();
    touch_outside();
}

static void busy(long length_ms)
{
    puts("ready");
    fflush(stdout);
    work((double)length_ms);
}

static void *busy_thread(void *length_ms)
{
    work((double)(intptr_t)length_ms);
    return NULL;
}

/* After a line on stdin, so that a recorder can attach first: some old threads, and a new one. */
static pthread_barrier_t gate;

static void *gated_thread(void *unused)
{
    pthread_barrier_wait(&gate);
    touch(100);
    STAY();
    return unused;
}

static void threads(long count)
{
    pthread_t *old = calloc((size_t)count, sizeof *old), young;

    stay_on_this_cpu();
    pthread_barrier_init(&gate, NULL, (unsigned)count + 1);
    for (long i = 0; i < count; i++)
        if (!old || pthread_create(&old[i], NULL, gated_thread, NULL) != 0)
            errx(1, "cannot start a thread");
    busy(0);
    getchar();
    pthread_barrier_wait(&gate);
    for (long i = 0; i < count; i++)
        pthread_join(old[i], NULL);
    pthread_create(&young, NULL, busy_thread, (void *)100);
    pthread_join(young, NULL);
    free(old);
}

static void *crowd_member(void *unused)
{
    pthread_barrier_wait(&gate);
    work(3);
    return unused;
}

/* All are runnable at once. */
static void crowd(long count)
{
    pthread_t *members = calloc((size_t)count, sizeof *members);

    pthread_barrier_init(&gate, NULL, (unsigned)count);
    for (long i = 0; i < count; i++)
        if (!members || pthread_create(&members[i], NULL, crowd_member, NULL) != 0)
            errx(1, "cannot start a thread");
    for (long i = 0; i < count; i++)
        pthread_join(members[i], NULL);
    free(members);
}

static pthread_mutex_t contended = PTHREAD_MUTEX_INITIALIZER;

FRAME void *wait_for_lock(void *unused)
{
    pthread_barrier_wait(&gate);
    TIMED(pthread_mutex_lock(&contended));
    pthread_mutex_unlock(&contended);
    STAY();
    return unused;
}

static pthread_t contend(void)
{
    pthread_t waiter;

    pthread_barrier_init(&gate, NULL, 2);
    pthread_mutex_lock(&contended);
    pthread_create(&waiter, NULL, wait_for_lock, NULL);
    pthread_barrier_wait(&gate);
    return waiter;
}

static void waits(long unused)
{
    pthread_t waiter = contend();

    (void)unused;
    sleep_long();
    pthread_mutex_unlock(&contended);
    pthread_join(waiter, NULL);
    TIMED(work(100));
}

/* epoll_wait returns if its thread is so much as stopped for a moment. */
FRAME void *wait_for_events(void *unused)
{
    struct epoll_event event;

    epoll_wait(epoll_create1(0), &event, 1, -1);
    puts("disturbed");
    fflush(stdout);
    return unused;
}

CALLER(wait_for_ever, pause())

static void hung(long unused)
{
    pthread_t listener;

    (void)unused;
    contend();
    pthread_create(&listener, NULL, wait_for_events, NULL);
    busy(0);
    wait_for_ever();
}

static void phases(long unused)
{
    (void)unused;
    early_phase();
    late_phase();
    hpc_remote_stop();
}

/* With `freeze`, the loop ends in a hang that never does. */
static void frames(long freeze)
{
    for (int frame = 0; frame < 40; frame++) {
        hpc_remote_heartbeat("frame");
        short_frame();
        if (frame == 20) {
            hpc_remote_heartbeat("loading");
            stall_blocked();
            stall_running();
        }
    }
    hpc_remote_heartbeat("last");
    if (freeze) {
        busy(0);
        wait_for_ever();
    }
}

CALLER(short_life, work(0.5))

static void forks(long count)
{
    for (long i = 0; i < count; i++) {
        pid_t child = fork();
        if (child == 0) {
            short_life();
            _exit(0);
        }
        waitpid(child, NULL, 0);
    }
}

/* Each bit of the path picks one of two calls, so no stack comes twice. */
FRAME void wander(uint64_t path, int depth) /* NOLINT(misc-no-recursion) */
{
    if (depth == 0) {
        for (int i = 0; i < 2000; i++)
            sink++;
    } else if (path & 1) {
        wander(path >> 1, depth - 1);
        STAY();
    } else {
        STAY();
        wander(path >> 1, depth - 1);
        sink ^= path;
    }
}

static void varied(long length_ms)
{
    double end = milliseconds(CLOCK_THREAD_CPUTIME_ID) + (double)length_ms;

    for (uint64_t path = 1; milliseconds(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (int i = 0; i < 100; i++)
            wander(path = path * 6364136223846793005U + 1442695040888963407U, 60);
}

/* Two instructions a turn. */
FRAME void known_loop(long turns)
{
#if defined(__x86_64__)
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#else
    __asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
#endif
}

/* A fixed amount of work that prints the milliseconds that it took. */
static void timed(long turns)
{
    double start = milliseconds(CLOCK_MONOTONIC);

    known_loop(turns);
    printf("%.3f\n", milliseconds(CLOCK_MONOTONIC) - start);
}

/* Prints the percentage of its time that interruptions took, under a stack of 20 kB. Unlike the
 * time of a fixed job, that does not depend on how fast the machine happens to run. Longer gaps are
 * other programs' turns. */
static void gaps(long length_ms)
{
    volatile char frame[20000];
    double start = milliseconds(CLOCK_MONOTONIC), last = start, taken = 0;

    for (size_t i = 0; i < sizeof frame; i++)
        frame[i] = 0;
    while (last - start < (double)length_ms) {
        double now = milliseconds(CLOCK_MONOTONIC);
        if (now - last > 0.001 && now - last < 0.5)
            taken += now - last;
        last = now;
    }
    printf("%.2f\n", 100 * taken / (last - start));
}

FRAME void chase_pointers(const uint32_t *next, long steps)
{
    uint32_t at = 0;

    while (steps-- > 0)
        at = next[at];
    sink = at;
}

/* One cycle through 256 MiB, written in order and followed in none. */
static void chase(long steps)
{
    const uint32_t count = 1U << 26;
    uint32_t *next = malloc(count * sizeof *next);

    if (!next)
        err(1, "malloc");
    for (uint32_t i = 0; i < count; i++)
        next[i] = (i * 1664525U + 1013904223U) % count;
    chase_pointers(next, steps);
    free(next);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(long number);
    } modes[] = {
        {"faults", faults}, {"spans", spans}, {"busy", busy},     {"threads", threads},
        {"waits", waits},   {"hung", hung},   {"phases", phases}, {"frames", frames},
        {"forks", forks},   {"timed", timed}, {"varied", varied}, {"chase", chase},
        {"gaps", gaps},     {"crowd", crowd},
    };

    for (size_t i = 0; argc > 1 && i < sizeof modes / sizeof *modes; i++)
        if (strcmp(argv[1], modes[i].name) == 0) {
            modes[i].run(argc > 2 ? strtol(argv[2], NULL, 10) : 0);
            return 0;
        }
    errx(2, "usage: sampled MODE [NUMBER]");
}
