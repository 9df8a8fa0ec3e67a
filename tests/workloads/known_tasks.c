/* Tasks that run known numbers of instructions, beyond their start and end.
 *
 *   known_tasks loop N         N instructions
 *   known_tasks threads N      N in a thread called "once", and 2N in one called "twice"
 *   known_tasks killed N       N, and then SIGKILL
 *   known_tasks children N K   N in each of K children in turn; every other one is killed
 *   known_tasks trap N         N, and then N more after setting the trap flag
 *   known_tasks sandbox N COMMAND...   runs the command where personality(2) is refused */
#include "tests/workloads/refuse_call.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static uint64_t instructions;

static void run(void)
{
    uint64_t turns = instructions / 2;
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
}

static void *run_thread(void *name)
{
    pthread_setname_np(pthread_self(), name);
    run();
    if (strcmp(name, "twice") == 0)
        run();
    return NULL;
}

static void run_threads(void)
{
    static char names[][8] = {"once", "twice"};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, run_thread, names[i]);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

/* A bare vfork is many times cheaper than a fork, and there are thousands. */
static void run_child(int is_killed)
{
    const pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0) {
        run(); /* NOLINT(clang-analyzer-unix.Vfork) */
        if (is_killed)
            kill(getpid(), SIGKILL);
        _exit(0);
    }
    waitpid(child, NULL, 0);
}

static void ignore(int number)
{
    (void)number;
}

static void single_step(void)
{
    signal(SIGTRAP, ignore);
    __asm__ volatile(
        "sub $128, %%rsp; pushf; pushf; orl $0x100, (%%rsp); popf; popf; add $128, %%rsp"
        :
        :
        : "cc", "memory");
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    instructions = strtoull(argv[2], NULL, 10);
    if (strcmp(argv[1], "sandbox") == 0)
        return refuse_call(SYS_personality, EPERM) < 0 || execvp(argv[3], argv + 3) < 0;
    if (strcmp(argv[1], "threads") == 0)
        run_threads();
    else if (strcmp(argv[1], "children") != 0)
        run();
    for (long child = argc > 3 ? strtol(argv[3], NULL, 10) : 0; child > 0; child--)
        run_child(child % 2 == 0);
    if (strcmp(argv[1], "killed") == 0)
        raise(SIGKILL);
    if (strcmp(argv[1], "trap") == 0) {
        single_step();
        run();
    }
    return 0;
}
