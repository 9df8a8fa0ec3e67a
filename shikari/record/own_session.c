#include "shikari/record/own_session.h"

#include "cli/exit.h"

#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STACK_BYTES = 128 * 1024
};

struct call {
    void (*run)(void *argument);
    void *argument;
    pid_t parent;
};

/* ThreadSanitizer takes every clone() for a fork. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
__attribute__((weak)) void __tsan_init(void);

static int enter_session(void *argument)
{
    const struct call *call = argument;

    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == call->parent && setsid() > 0)
        call->run(call->argument);
    return 0;
}

/* Not CLONE_VFORK, whose wait would keep Ctrl-Z from stopping this process. */
void own_session_run(void (*run)(void *argument), void *argument)
{
    alignas(16) char stack[STACK_BYTES];
    struct call call = {run, argument, getpid()};
    int status = 0;

    if (__tsan_init)
        return;
    const pid_t child = clone(enter_session, stack + sizeof stack, CLONE_VM | CLONE_FILES, &call);
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, &status, __WALL));
    /* It may have held a lock. */
    if (status != 0)
        die("process %d, which is part of shikari, was ended; record again", child);
}
