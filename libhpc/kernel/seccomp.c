#include "kernel/seccomp.h"

#include "base/clock.h"
#include "base/procfs.h"
#include "kernel/interruptions.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Events are opened in bursts, which need not each read procfs. */
#define RECHECK_NS HPCI_MILLISECOND

enum {
    SCRATCH_BYTES = 64 * 1024
};

/* The C library's other name for clone(), which ThreadSanitizer does not take for a fork. */
int bare_clone(int (*run)(void *), void *stack, int flags, void *argument, ...) __asm__("__clone");

/* Linux before 5.9 tells only whether there is a filter. */
static uint64_t count_filters(char *text)
{
    uint64_t mode = 0, count = 1;
    if (hpci_proc_read(0, 0, "thread-self/status", text, SCRATCH_BYTES) < 0)
        return 0;
    hpci_proc_field(text, "Seccomp", &mode);
    hpci_proc_field(text, "Seccomp_filters", &count);
    return mode ? count : 0;
}

/* A core limit of 1 also stops a dump to a pipe. */
__attribute__((no_sanitize("address", "thread"))) static int make_call(void *unused)
{
    static const struct rlimit no_core = {1, 1};
    (void)unused;
    syscall(SYS_prlimit64, 0, RLIMIT_CORE, &no_core, NULL);
    syscall(SYS_perf_event_open, NULL, 0, -1, -1, 0);
    return 0;
}

/* The child borrows the program's memory, and so has all signals blocked. It sends no SIGCHLD, and
 * the program's own wait() does not see it. */
static bool call_kills_child(char *stack)
{
    /* A program with a handler may deal with the signal, and before Linux 5.16 a child that dumps
     * core takes all who share its memory with it. */
    struct sigaction action;
    if (sigaction(SIGSYS, NULL, &action) != 0 || action.sa_handler != SIG_DFL)
        return false;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    int status = 0;
    const int pid = bare_clone(make_call, stack + SCRATCH_BYTES, CLONE_VM | CLONE_VFORK, NULL);
    return pid > 0 && waitpid(pid, &status, __WALL) == pid && WIFSIGNALED(status) &&
           WTERMSIG(status) == SIGSYS;
}

static bool find_out(void)
{
    static _Atomic uint64_t known; /* twice the number of filters, plus 1 if they kill */
    HPCI_DEFER_INTERRUPTIONS();
    char *scratch = malloc(SCRATCH_BYTES);
    const uint64_t filters = scratch ? count_filters(scratch) : 0;
    uint64_t answer = filters ? known : 0;
    if (answer / 2 != filters)
        known = answer = 2 * filters + call_kills_child(scratch);
    free(scratch);
    return answer % 2;
}

bool hpci_perf_open_is_fatal(void)
{
    static _Thread_local uint64_t valid_until;
    static _Thread_local bool fatal;
    if (hpci_now() >= valid_until) {
        fatal = find_out();
        valid_until = hpci_now() + RECHECK_NS;
    }
    return fatal;
}
