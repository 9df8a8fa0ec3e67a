#include "cli/signals.h"

#include "base/array.h"
#include "base/error.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static const int handled[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1};
static struct sigaction before[HPCI_COUNT_OF(handled)];
static struct sigaction child_before;
static bool installed;
static atomic_int ending;

/* Never closed: a handler on another thread may still be about to write. */
static int stream[2] = {-1, -1};

static void post(struct cli_signal signal)
{
    const int cause = errno;
    const unsigned char bytes[] = {(unsigned char)signal.number, signal.from_terminal};
    if (write(stream[1], bytes, sizeof bytes) < 0)
        errno = cause; /* full, so the reader will wake anyway */
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (number != SIGUSR1)
        ending = number;
    post((struct cli_signal){number, info->si_code == SI_KERNEL && number != SIGHUP});
}

static void do_nothing(int number)
{
    (void)number;
}

/* Unlike SIG_IGN, a handler is not passed on to later commands. */
static void disarm(int number)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        sigaction(number, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESTART},
                  NULL);
}

int cli_signals_open(void)
{
    if (stream[0] < 0 && pipe2(stream, O_CLOEXEC | O_NONBLOCK) < 0)
        return hpci_fail_errno("cannot make a pipe for signals");
    for (struct cli_signal stale; cli_signals_next(&stale);)
        continue;
    ending = 0;
    disarm(SIGPIPE);
    disarm(SIGXFSZ);
    disarm(SIGUSR1); /* a late toggle must not kill a tool that is writing its results */
    const struct sigaction action = {.sa_sigaction = on_signal,
                                     .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < HPCI_COUNT_OF(handled); i++) {
        sigaction(handled[i], NULL, &before[i]);
        if (handled[i] != SIGHUP || before[i].sa_handler != SIG_IGN) /* nohup */
            sigaction(handled[i], &action, NULL);
    }
    /* Were it ignored, the kernel would discard the command's exit status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child_before);
    installed = true;
    return stream[0];
}

bool cli_signals_next(struct cli_signal *signal)
{
    unsigned char bytes[2];
    while (read(stream[0], bytes, sizeof bytes) == sizeof bytes) {
        *signal = (struct cli_signal){bytes[0], bytes[1]};
        if (signal->number)
            return true;
    }
    return false;
}

int cli_signals_ending(void)
{
    return ending;
}

void cli_signals_wake(void)
{
    post((struct cli_signal){0});
}

void cli_signals_close(void)
{
    if (!installed)
        return;
    for (size_t i = 0; i < HPCI_COUNT_OF(handled); i++)
        sigaction(handled[i], &before[i], NULL);
    sigaction(SIGCHLD, &child_before, NULL);
    installed = false;
}
