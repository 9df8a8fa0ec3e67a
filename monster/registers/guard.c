#include "monster/registers/guard.h"

#include <hpc/target.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/exit.h"
#include "cli/signals.h"
#include "monster/run/request.h"

#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

struct guard {
    int pid;
    int socket; /* a byte from the guard says that it is ready, and one to it that all is done */
};

/* It has all signals blocked, and leaves the process group and the name by which monster may be
 * killed. It watches the command too, for monster may be stopped when that ends. */
static _Noreturn void keep_guard(const struct changes *changes, int socket, int command)
{
    struct pollfd ends[] = {{.fd = socket, .events = POLLIN},
                            {.fd = (int)syscall(SYS_pidfd_open, command, 0), .events = POLLIN}};
    char byte = 0;

    setsid();
    prctl(PR_SET_NAME, "register-guard");
    send(socket, &byte, 1, MSG_NOSIGNAL);
    TEMP_FAILURE_RETRY(poll(ends, HPCI_COUNT_OF(ends), -1));
    if (!ends[0].revents)
        changes_restore(changes);
    if (TEMP_FAILURE_RETRY(recv(socket, &byte, 1, 0)) != 1 && changes_restore(changes))
        say("monster was killed, so the registers have been put back, even if the command runs on");
    _exit(0);
}

static int start_guard(struct guard *guard, const struct changes *changes, int command)
{
    sigset_t all, before;
    int sockets[2];
    char byte;

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) < 0)
        return hpci_fail_errno("cannot start the process that puts the registers back");
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    *guard = (struct guard){fork(), sockets[0]};
    if (guard->pid == 0) {
        close(sockets[0]);
        keep_guard(changes, sockets[1], command);
    }
    hpci_close(&sockets[1]);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (guard->pid < 0 || TEMP_FAILURE_RETRY(recv(guard->socket, &byte, 1, 0)) != 1)
        return hpci_fail(EAGAIN, "cannot start the process that puts the registers back; check "
                                 "free memory and `ulimit -u`");
    return 0;
}

static void end_guard(struct guard *guard)
{
    send(guard->socket, "", 1, MSG_NOSIGNAL);
    hpci_close(&guard->socket);
    if (guard->pid > 0)
        TEMP_FAILURE_RETRY(waitpid(guard->pid, NULL, 0));
}

/* A signal for monster is passed on, and the command decides whether that is its end. */
static int await_command(hpc_target *target, int signals)
{
    struct pollfd inputs[] = {{.fd = signals, .events = POLLIN},
                              {.fd = hpc_target_fd(target), .events = POLLIN}};
    int status;

    while ((status = hpc_target_wait(target, 0)) == 0) {
        poll(inputs, HPCI_COUNT_OF(inputs), -1);
        for (struct cli_signal signal; cli_signals_next(&signal);)
            if (!signal.from_terminal)
                kill(hpc_target_pid(target), signal.number);
    }
    return status < 0 ? report_failure() : hpc_target_exit(target)->status;
}

static int run_changed(const struct changes *changes, hpc_target *target, int signals)
{
    if (changes_apply(changes) < 0)
        return report_failure();
    if (hpc_target_launch(target) < 0)
        report_failure();
    return await_command(target, signals);
}

int guard_run(const struct changes *changes, const char *const *command)
{
    /* The command is forked first, so that it holds no end of the guard's socket. */
    hpc_target *target = hpc_target_open(
        &(struct hpc_target_opts){sizeof(struct hpc_target_opts), .command = command});
    const int signals = target ? cli_signals_open() : -1;
    struct guard guard = {-1, -1};
    int status;

    if (signals < 0 || start_guard(&guard, changes, hpc_target_pid(target)) < 0) {
        status = report_failure();
    } else {
        status = run_changed(changes, target, signals);
        if (!changes_restore(changes))
            status = EXIT_TOOL_FAILED;
    }
    end_guard(&guard);
    hpc_target_close(target);
    cli_signals_close();
    return status;
}
