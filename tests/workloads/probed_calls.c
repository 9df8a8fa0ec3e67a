/* Built with -finstrument-functions. `probed_calls MODE`, or `probed_calls N` for fib(N). */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SEPARATE static __attribute__((noinline))

static jmp_buf place;
static volatile long sink;

static long fib(long n)
{
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

/* A macro, because a function would be probed too. */
#define PRINT_NANOSECONDS(call)                                                                    \
    do {                                                                                           \
        struct timespec from, to;                                                                  \
        clock_gettime(CLOCK_MONOTONIC, &from);                                                     \
        call;                                                                                      \
        clock_gettime(CLOCK_MONOTONIC, &to);                                                       \
        dprintf(STDOUT_FILENO, "%ld\n",                                                            \
                (to.tv_sec - from.tv_sec) * 1000000000 + to.tv_nsec - from.tv_nsec);               \
    } while (0)

SEPARATE void nap(void)
{
    PRINT_NANOSECONDS(usleep(100000));
}

SEPARATE void jump_out(void)
{
    longjmp(place, 1);
}

SEPARATE void go_deeper(void)
{
    jump_out();
}

/* Its frame is larger than both of the abandoned ones together. */
SEPARATE void after_jump(void)
{
    volatile char room[4096];

    room[0] = 1;
    sink += room[0];
}

SEPARATE void jumps(void)
{
    for (volatile int i = 0; i < 10; i++) {
        if (!setjmp(place))
            go_deeper();
        if (i % 2)
            after_jump();
    }
}

SEPARATE void *in_thread(void *unused)
{
    sink += fib(15);
    return unused;
}

SEPARATE void family(void)
{
    pthread_t threads[4];

    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, in_thread, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    if (fork() == 0)
        _exit(fib(5) != 5);
    wait(NULL);
}

SEPARATE void descend(int depth)
{
    if (depth > 1)
        descend(depth - 1);
    sink++;
}

int main(int argc, char **argv)
{
    const char *const mode = argc > 1 ? argv[1] : "20";

    if (strcmp(mode, "mixed") == 0) {
        PRINT_NANOSECONDS(nap());
        jumps();
        family();
        descend(3000);
        raise(SIGKILL);
    } else {
        printf("%ld\n", fib(strtol(mode, NULL, 10)));
    }
    return 0;
}
