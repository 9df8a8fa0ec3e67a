#include "shikari/record/thread_stop.h"

#include "base/clock.h"
#include "base/procfs.h"

#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_US = 50
};

static bool has_ended(const struct thread_stop *stop)
{
    struct hpci_task_stat stat;

    return hpci_proc_stat(stop->pid, stop->tid, &stat) < 0 || hpci_thread_has_ended(&stat);
}

/* WNOWAIT, because the exit status of the command's main thread is for its target to collect. */
static int wait_for_stop(struct thread_stop *stop, uint64_t deadline)
{
    const int options = WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL;
    siginfo_t event = {0};

    while (waitid(P_PID, (id_t)stop->tid, &event, options) == 0 && !event.si_pid &&
           !has_ended(stop)) {
        if (hpci_now() > deadline)
            return -ETIMEDOUT;
        usleep(POLL_US);
    }
    if (event.si_code != CLD_TRAPPED)
        return -ESRCH;
    stop->signal = event.si_status >> 8 == PTRACE_EVENT_STOP ? 0 : event.si_status;
    return 0;
}

int thread_stop(struct thread_stop *stop, uint64_t timeout_ns, struct user_regs_struct *registers)
{
    struct iovec room = {registers, sizeof *registers};

    if (ptrace(PTRACE_SEIZE, stop->tid, 0, 0) < 0) {
        const int refusal = errno;
        return has_ended(stop) ? -ESRCH : -refusal;
    }
    stop->attached = true;
    ptrace(PTRACE_INTERRUPT, stop->tid, 0, 0);
    const int status = wait_for_stop(stop, hpci_now() + timeout_ns);
    if (status < 0)
        return status;
    if (ptrace(PTRACE_GETREGSET, stop->tid, NT_PRSTATUS, &room) < 0)
        return -errno;
    return room.iov_len == sizeof *registers ? 0 : -ENOEXEC;
}

void thread_resume(const struct thread_stop *stop, uint64_t timeout_ns)
{
    const uint64_t deadline = hpci_now() + timeout_ns;
    siginfo_t event;

    if (!stop->attached)
        return;
    while (ptrace(PTRACE_DETACH, stop->tid, 0, (long)stop->signal) < 0 && !has_ended(stop) &&
           hpci_now() < deadline)
        usleep(POLL_US);
    /* A thread that ended while attached stays a zombie until its tracer collects it. */
    if (stop->tid != stop->pid && has_ended(stop))
        waitid(P_PID, (id_t)stop->tid, &event, WEXITED | WNOHANG | __WALL);
}
