#include "shikari/record/waits/blocked_thread.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/procfs.h"
#include "base/thread.h"
#include "cli/exit.h"
#include "shikari/record/thread_stop.h"
#include "shikari/record/unwind/unwind.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LONGEST_STOP (HPCI_SECOND / 4)

enum {
    PATH_SIZE = 80,
    STACK_BYTES = 256 * 1024,
    MOST_FIELDS = 9,  /* the call, six arguments, the stack pointer and the program counter */
    UNKNOWN_VALUE = 8 /* not 0, which as a frame pointer or return address would mean the root */
};

int blocked_thread_find(struct blocked_thread *thread, int32_t pid, int32_t tid)
{
    char text[256];
    uint64_t fields[MOST_FIELDS] = {0};
    size_t count = 0;

    int status = hpci_proc_read(pid, tid, "syscall", text, sizeof text);
    for (char *at = text, *end; count < MOST_FIELDS; at = end) {
        fields[count] = strtoull(at, &end, 0);
        if (end == at)
            break;
        count++;
    }
    /* It reads "running" for a thread that is, and zeroes for one that has ended. */
    if (status < 0 || count < 3 || fields[count - 1] == 0)
        return status < 0 ? status : 0;
    *thread = (struct blocked_thread){pid,
                                      tid,
                                      (int64_t)fields[0],
                                      {fields[1], fields[2], fields[3]},
                                      fields[count - 2],
                                      fields[count - 1]};
    return 1;
}

enum blocked_thread_change blocked_thread_check(const struct blocked_thread *thread)
{
    struct blocked_thread now = {0};

    if (blocked_thread_find(&now, thread->pid, thread->tid) <= 0)
        return BLOCKED_NO_LONGER;
    bool same = now.stack_pointer == thread->stack_pointer &&
                now.program_counter == thread->program_counter;
    return same ? BLOCKED_STILL : BLOCKED_ELSEWHERE;
}

static bool reads_a_pipe(const struct blocked_thread *thread)
{
    char path[PATH_SIZE];
    struct stat file;

    snprintf(path, sizeof path, "/proc/%d/fd/%" PRIu64, thread->tid, thread->arguments[0]);
    return thread->call == SYS_read && stat(path, &file) == 0 && S_ISFIFO(file.st_mode);
}

/* Others, such as epoll_wait or a socket's with a timeout, would fail with EINTR: see signal(7). */
static bool restarts_unnoticed(const struct blocked_thread *thread)
{
    static const int64_t calls[] = {
        SYS_futex,
        SYS_nanosleep,
        SYS_clock_nanosleep,
        SYS_ppoll,
        SYS_pselect6,
        SYS_wait4,
        SYS_waitid,
        SYS_rt_sigsuspend,
        SYS_flock,
        SYS_fcntl,
#if defined(__x86_64__)
        SYS_poll,
        SYS_select,
        SYS_pause,
#endif
    };

    for (size_t i = 0; i < HPCI_COUNT_OF(calls); i++)
        if (calls[i] == thread->call)
            return true;
    return reads_a_pipe(thread);
}

struct interruption {
    struct thread_stop stop;
    bool succeeded;
    struct user_regs_struct registers;
};

/* On a thread of its own: one that never stops cannot be detached, except by its tracer's end. */
static void *interrupt(void *argument)
{
    struct interruption *job = argument;

    job->succeeded = thread_stop(&job->stop, LONGEST_STOP, &job->registers) == 0;
    thread_resume(&job->stop, 0);
    return NULL;
}

static void to_dwarf(uint64_t *dwarf, const struct user_regs_struct *r)
{
#if defined(__x86_64__)
    const uint64_t ordered[UNWIND_REGISTERS] = {r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi,
                                                r->rbp, r->rsp, r->r8,  r->r9,  r->r10, r->r11,
                                                r->r12, r->r13, r->r14, r->r15, r->rip};
    memcpy(dwarf, ordered, sizeof ordered);
#else
    memcpy(dwarf, r, UNWIND_REGISTERS * sizeof *dwarf);
#endif
}

static bool read_all_registers(const struct blocked_thread *thread, uint64_t *registers)
{
    struct interruption job = {.stop = {.pid = thread->pid, .tid = thread->tid}};
    pthread_t tracer;

    if (!restarts_unnoticed(thread) || hpci_thread_start(&tracer, interrupt, &job) != 0)
        return false;
    pthread_join(tracer, NULL);
    to_dwarf(registers, &job.registers);
    return job.succeeded && registers[UNWIND_SP] == thread->stack_pointer;
}

/* The read ends where the stack's mapping does. */
static size_t read_stack(const struct blocked_thread *thread, void *copy)
{
    int fd = hpci_proc_open(thread->pid, thread->tid, "mem");
    ssize_t size = fd < 0 ? 0 : pread(fd, copy, STACK_BYTES, (off_t)thread->stack_pointer);
    hpci_close(&fd);
    return size > 0 ? (size_t)size : 0;
}

uint32_t blocked_thread_unwind(const struct blocked_thread *thread, struct recorder *recorder,
                               bool may_interrupt, bool *truncated)
{
    uint64_t registers[UNWIND_REGISTERS];
    void *copy = must(malloc(STACK_BYTES));
    struct hpc_sample sample = {
        .address = thread->program_counter,
        .registers = registers,
        .register_count = UNWIND_REGISTERS,
        .stack = copy,
        .stack_bytes = read_stack(thread, copy),
    };

    for (size_t i = 0; i < UNWIND_REGISTERS; i++)
        registers[i] = UNKNOWN_VALUE;
    registers[UNWIND_SP] = thread->stack_pointer;
    registers[UNWIND_PC] = thread->program_counter;
    int64_t stack = recorder_unwind(recorder, thread->pid, &sample, truncated);
    if (*truncated && may_interrupt && read_all_registers(thread, registers))
        stack = recorder_unwind(recorder, thread->pid, &sample, truncated);
    free(copy);
    return (uint32_t)stack;
}
