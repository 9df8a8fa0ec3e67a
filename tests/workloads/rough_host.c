/* What programs do to a library that is preloaded into them. `rough_host MODE`. In every mode,
 * work() allocates 100 bytes and writes one byte each time that it is called. */
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "base/array.h"

#define SEPARATE static __attribute__((noinline))

enum {
    STACK_BYTES = 128 * 1024,
    ROUNDS = 30,
    MANY_THREADS = 4200,
};

static int null_fd;
static void *volatile kept;

static void check(bool holds)
{
    if (!holds)
        abort();
}

SEPARATE void work(void)
{
    void *volatile block = malloc(100);

    check(block && write(null_fd, "x", 1) == 1);
    free(block);
}

SEPARATE void afterwards(void)
{
    for (int i = 0; i < 1000; i++)
        work();
}

static void *work_in_thread(void *barrier)
{
    work();
    if (barrier)
        pthread_barrier_wait(barrier);
    return NULL;
}

static void run_thread(void *(*run)(void *))
{
    pthread_t thread;

    check(pthread_create(&thread, NULL, run, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

/* With an inaccessible page above it. */
static char *new_stack(void)
{
    char *const stack = mmap(NULL, 2 * (size_t)STACK_BYTES, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    check(stack != MAP_FAILED && mprotect(stack + STACK_BYTES, STACK_BYTES, PROT_NONE) == 0);
    return stack;
}

SEPARATE void coroutine(void)
{
    work();
    exit(0);
}

static void switch_by_hand(void)
{
    char *const top = new_stack() + STACK_BYTES;

#if defined(__x86_64__)
    __asm__ volatile("mov %0, %%rsp; call *%1" : : "r"(top), "r"(coroutine) : "memory");
#else
    __asm__ volatile("mov sp, %0; blr %1" : : "r"(top), "r"(coroutine) : "memory");
#endif
}

SEPARATE void in_fiber(void)
{
    work();
}

static void run_fiber(void)
{
    static ucontext_t home, fiber;

    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = new_stack(), .ss_size = STACK_BYTES};
    fiber.uc_link = &home;
    makecontext(&fiber, in_fiber, 0);
    swapcontext(&home, &fiber);
}

/* gcc describes such a frame by an expression. */
SEPARATE void realigned(size_t size)
{
    _Alignas(128) char aligned[128];
    char *const varying = __builtin_alloca(size);

    __asm__ volatile("" : : "r"(aligned), "r"(varying) : "memory");
    work();
}

SEPARATE void in_handler(int number)
{
    realigned((size_t)number);
}

static void handle_on_other_stack(int number, void (*handler)(int))
{
    sigaltstack(&(stack_t){.ss_sp = new_stack(), .ss_size = STACK_BYTES}, NULL);
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
}

SEPARATE void take_signal(void)
{
    handle_on_other_stack(SIGUSR1, in_handler);
    raise(SIGUSR1);
}

static void on_crash(int number)
{
    (void)number;
    coroutine();
}

static void call_nowhere(void)
{
    void (*volatile const nowhere)(void) = (void (*)(void))(new_stack() + STACK_BYTES);

    handle_on_other_stack(SIGSEGV, on_crash);
    nowhere();
}

/* Most of this loop's time is spent in the preloaded library. */
static void write_until_alarm(void (*handler)(int), volatile sig_atomic_t *done)
{
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 300}, NULL);
    while (!done || !*done)
        check(write(null_fd, "x", 1) == 1);
}

static sigjmp_buf timed_out;

static void jump_out(int number)
{
    siglongjmp(timed_out, number);
}

static void time_out_often(void)
{
    for (volatile int i = 0; i < ROUNDS; i++)
        if (!sigsetjmp(timed_out, 1))
            write_until_alarm(jump_out, NULL);
    afterwards();
}

static void wait_for_child(void)
{
    int status = -1;

    check(wait(&status) > 0 && status == 0);
}

static void exit_now(int number)
{
    exit(number - SIGALRM); /* NOLINT(bugprone-signal-handler,cert-sig30-c): programs do. */
}

static void exit_in_handlers(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        if (fork() == 0) {
            atexit(work);
            write_until_alarm(exit_now, NULL);
        }
        wait_for_child();
    }
}

static volatile sig_atomic_t forked, is_child;

static void fork_now(int number)
{
    is_child = fork() == 0;
    forked = number;
}

static void fork_in_handlers(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        forked = 0;
        write_until_alarm(fork_now, &forked);
        work();
        if (is_child)
            exit(0);
        wait_for_child();
    }
}

static void *write_for_ever(void *unused)
{
    /* NOLINTNEXTLINE(cert-pos47-c,concurrency-thread-canceltype-asynchronous): programs do. */
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    while (write(null_fd, "x", 1) == 1)
        continue;
    return unused;
}

static void cancel_threads(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        pthread_t thread;
        check(pthread_create(&thread, NULL, write_for_ever, NULL) == 0);
        usleep(300);
        check(pthread_cancel(thread) == 0 && pthread_join(thread, NULL) == 0);
    }
    afterwards();
}

static void close_descriptors(void)
{
    for (int fd = 3; fd < 1024; fd++)
        close(fd);
    null_fd = open("/dev/null", O_WRONLY);
    run_thread(work_in_thread);
    check(null_fd == 3 && dup(null_fd) == 4);
}

/* The new thread can neither open the shared memory nor map all of it. */
static void lower_limits(void)
{
    setrlimit(RLIMIT_AS, &(struct rlimit){500 << 20, 500 << 20});
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
    check(mmap(NULL, 200 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    run_thread(work_in_thread);
}

static void forbid(uint32_t number)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {HPCI_COUNT_OF(steps), steps};

    prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
    check(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter) == 0);
}

/* The first filter is harmless to the tracing, and the second is not. */
static void enter_sandbox(void)
{
    forbid(SYS_reboot);
    kept = malloc(5);
    work();
    forbid(SYS_gettid);
    free(kept);
    kept = NULL;
    run_thread(work_in_thread);
    if (fork() == 0)
        execl("/proc/self/exe", "rough_host", "close", NULL);
    wait_for_child();
}

static void enter_strict_sandbox(void)
{
    work();
    /* A container's own filter rules this mode out. */
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT, 0L, 0L, 0L) == 0)
        afterwards();
    syscall(SYS_exit, 0);
}

static void *outlive_main(void *main_thread)
{
    check(pthread_join((pthread_t)main_thread, NULL) == 0);
    void (*const in_plugin)(void) = (void (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "use");
    in_plugin();
    return NULL;
}

static void end_main_thread(void)
{
    pthread_t thread;

    check(pthread_create(&thread, NULL, outlive_main, (void *)pthread_self()) == 0);
    pthread_exit(NULL);
}

static void run_many_threads(void)
{
    static pthread_t threads[MANY_THREADS];
    pthread_barrier_t all_alive;
    pthread_attr_t small;

    pthread_barrier_init(&all_alive, NULL, MANY_THREADS);
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK_BYTES);
    for (size_t i = 0; i < MANY_THREADS; i++)
        if (pthread_create(&threads[i], &small, work_in_thread, &all_alive) != 0)
            _exit(77);
    for (size_t i = 0; i < MANY_THREADS; i++)
        pthread_join(threads[i], NULL);
}

static const struct {
    const char *name;
    void (*run)(void);
} modes[] = {
    {"switch", switch_by_hand},  {"fiber", run_fiber},          {"signal", take_signal},
    {"crash", call_nowhere},     {"jump", time_out_often},      {"exit", exit_in_handlers},
    {"fork", fork_in_handlers},  {"cancel", cancel_threads},    {"close", close_descriptors},
    {"limits", lower_limits},    {"sandbox", enter_sandbox},    {"strict", enter_strict_sandbox},
    {"orphan", end_main_thread}, {"threads", run_many_threads},
};

int main(int argc, char **argv)
{
    null_fd = open("/dev/null", O_WRONLY);
    for (size_t i = 0; argc == 2 && i < HPCI_COUNT_OF(modes); i++) {
        if (strcmp(argv[1], modes[i].name) == 0) {
            modes[i].run();
            return 0;
        }
    }
    return 2;
}
