#include "shikari/record/preload/heap_endings.h"

#include <signal.h>
#include <stdlib.h>

#include "shikari/record/preload/channel.h"
#include "shikari/record/preload/execs.h"
#include "shikari/record/preload/heap_messages.h"
#include "shikari/record/preload/interpose.h"

/* musl has neither. */
#pragma weak on_exit
__attribute__((weak)) int __cxa_at_quick_exit(void (*handler)(void), void *library);

enum {
    SIGNAL_STACK_BYTES = 1 << 20 /* the program's own handlers may come to use it */
};

/* The standard signals whose default action ends the process, and can be replaced. */
static const uint32_t fatal_signals =
    ~(1U | 1U << SIGKILL | 1U << SIGSTOP | 1U << SIGCHLD | 1U << SIGCONT | 1U << SIGTSTP |
      1U << SIGTTIN | 1U << SIGTTOU | 1U << SIGURG | 1U << SIGWINCH);

static bool watching;

/* The signal that a thread is about to die of. The child of a fork or vfork has another PID. */
static _Atomic int dying_signal;
static _Atomic pid_t dying_pid;

static bool is_watched(int number)
{
    return watching && number > 0 && number < 32 && (fatal_signals >> number & 1);
}

static void restore_default(int number)
{
    NEXT(sigaction)(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

/* The signal comes again on return, so a core dump shows the code that it first interrupted. */
static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
    const int errnum = errno;

    dying_signal = number;
    dying_pid = getpid();
    heap_send_ending(ENDING_SIGNAL, number, &CALLER());
    restore_default(number);
    /* After sigsuspend, the mask that comes back blocks it. */
    sigdelset(&((ucontext_t *)context)->uc_sigmask, number);
    if (syscall(SYS_rt_tgsigqueueinfo, (long)getpid(), syscall(SYS_gettid), (long)number, info) < 0)
        NEXT(raise)(number);
    errno = errnum;
}

static void install_handler(int number)
{
    struct sigaction action = {.sa_sigaction = on_fatal_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};

    sigfillset(&action.sa_mask);
    if (is_watched(number) && !disconnected)
        NEXT(sigaction)(number, &action, NULL);
}

/* A thread that has overflowed its stack can run a handler only on another. */
static void provide_signal_stack(void)
{
    static char room[SIGNAL_STACK_BYTES];
    stack_t old;

    if (sigaltstack(NULL, &old) == 0 && (old.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
}

static bool is_own_handler(sighandler_t handler)
{
    return (void *)handler == (void *)on_fatal_signal;
}

static void check_before(enum heap_ending ending)
{
    if (!watching)
        return;
    heap_send_ending(ending, 0, NULL);
    /* Alone, this thread would not have lived to get here. */
    if (dying_pid && dying_pid == getpid()) {
        restore_default(dying_signal);
        NEXT(kill)(dying_pid, dying_signal);
    }
}

static void check_before_exec(void)
{
    check_before(ENDING_EXEC);
}

static void check_before_exit(void)
{
    check_before(ENDING_EXIT);
}

static void on_normal_exit(int status, void *unused)
{
    (void)status;
    (void)unused;
    check_before_exit();
}

/* The child will name stacks that only this process has sent. */
static void before_fork(void)
{
    heap_send_event(MESSAGE_FORKING);
}

/* Exit handlers run last to first, and this one is set before the one that runs destructors. */
void heap_endings_watch(void)
{
    struct sigaction action;

    if (!channel_enter_own())
        return;
    watching = true;
    before_exec = check_before_exec;
    on_exit(on_normal_exit, NULL);
    __cxa_at_quick_exit(check_before_exit, NULL);
    at_fork(before_fork, NULL);
    provide_signal_stack();
    for (int number = 1; number < NSIG; number++)
        if (is_watched(number) && NEXT(sigaction)(number, NULL, &action) == 0 &&
            action.sa_handler == SIG_DFL)
            install_handler(number);
    channel_leave_own();
}

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
EXPORTED void _exit(int status)
{
    check_before_exit();
    NEXT(_exit)(status);
    __builtin_unreachable();
}

EXPORTED void _Exit(int status)
{
    check_before_exit();
    NEXT(_Exit)(status);
    __builtin_unreachable();
}

EXPORTED int kill(pid_t pid, int number)
{
    if (watching && number == SIGKILL)
        heap_send_ending(ENDING_KILL, pid, &CALLER());
    return NEXT(kill)(pid, number);
}

/* A handler that was set with SA_RESETHAND leaves the true default behind. */
static bool will_die_unseen(int number)
{
    struct sigaction action;

    return is_watched(number) && !disconnected && NEXT(sigaction)(number, NULL, &action) == 0 &&
           action.sa_handler == SIG_DFL;
}

EXPORTED int raise(int number)
{
    if (watching && number == SIGKILL)
        heap_send_ending(ENDING_SIGNAL, number, &CALLER());
    else if (will_die_unseen(number))
        install_handler(number);
    return NEXT(raise)(number);
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    const bool sets_default = action && action->sa_handler == SIG_DFL;
    const int result = NEXT(sigaction)(number, action, old);

    if (result == 0 && old && is_own_handler(old->sa_handler))
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    if (result == 0 && sets_default)
        install_handler(number);
    return result;
}

/* The C names differ, since the headers rename or deprecate some of these. */
#define SET_HANDLER(name)                                                                          \
    EXPORTED sighandler_t traced_##name(int number, sighandler_t handler) __asm__(#name);          \
    sighandler_t traced_##name(int number, sighandler_t handler)                                   \
    {                                                                                              \
        const sighandler_t old = NEXT_NAMED(traced_##name, #name)(number, handler);                \
        if (old != SIG_ERR && handler == SIG_DFL)                                                  \
            install_handler(number);                                                               \
        return is_own_handler(old) ? SIG_DFL : old;                                                \
    }

SET_HANDLER(signal)
SET_HANDLER(bsd_signal)
SET_HANDLER(sysv_signal)
SET_HANDLER(__sysv_signal)
SET_HANDLER(sigset)
/* NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
