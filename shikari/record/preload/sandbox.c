/* Stops the tracing of a process before it installs a seccomp filter that would kill it for one of
 * this library's system calls. */
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/mman.h>

#include "shikari/record/preload/channel.h"
#include "shikari/record/preload/execs.h"
#include "shikari/record/preload/interpose.h"

#if defined(__x86_64__)
#define OWN_ARCH AUDIT_ARCH_X86_64
#define READ_LINK SYS_readlink
#else
#define OWN_ARCH AUDIT_ARCH_AARCH64
#define READ_LINK SYS_readlinkat
#endif

/* All that the library calls, with the arguments that filters commonly look at. */
static const struct seccomp_data own_calls[] = {
    {SYS_close, .args = {3}},
    {SYS_futex, .args = {1, FUTEX_WAIT}},
    {SYS_futex, .args = {1, FUTEX_WAKE}},
    {SYS_getcwd, .args = {1}},
    {SYS_getpid, .args = {0}},
    {SYS_gettid, .args = {0}},
    {SYS_madvise, .args = {1, 1, MADV_DONTDUMP}},
    {SYS_madvise, .args = {1, 1, MADV_WIPEONFORK}},
    {SYS_mmap, .args = {0, 1, PROT_READ | PROT_WRITE, MAP_SHARED, 3}},
    {SYS_mprotect, .args = {1, 1, PROT_READ | PROT_WRITE}},
    {SYS_mremap, .args = {1, 0, 1, MREMAP_MAYMOVE}},
    {SYS_munmap, .args = {1}},
    {SYS_nanosleep, .args = {1}},
    {SYS_openat, .args = {(uint64_t)AT_FDCWD, 1, O_RDONLY | O_CLOEXEC}},
    {SYS_openat, .args = {(uint64_t)AT_FDCWD, 1, O_RDWR | O_CLOEXEC}},
    {SYS_openat, .args = {(uint64_t)AT_FDCWD, 1, EXEC_OPEN_FLAGS}},
    {SYS_prctl, .args = {PR_GET_NAME}},
    {SYS_read, .args = {3}},
    {READ_LINK, .args = {1}},
    {SYS_rt_sigprocmask, .args = {UINT64_MAX}},
    {SYS_sched_getaffinity, .args = {1}},
};

static bool jump_is_taken(const struct sock_filter *step, uint32_t value)
{
    switch (BPF_OP(step->code)) {
    case BPF_JEQ:
        return value == step->k;
    case BPF_JGT:
        return value > step->k;
    case BPF_JGE:
        return value >= step->k;
    default:
        return value & step->k;
    }
}

/* Knows the instructions that filter compilers write, and takes any other for a kill. */
static uint32_t run_filter(const struct sock_fprog *filter, const struct seccomp_data *call)
{
    uint32_t value = 0;

    for (size_t at = 0; at < filter->len; at++) {
        const struct sock_filter *const step = &filter->filter[at];
        if (step->code == (BPF_RET | BPF_K))
            return step->k & SECCOMP_RET_ACTION_FULL;
        if (step->code == (BPF_LD | BPF_W | BPF_ABS) && step->k <= sizeof *call - sizeof value)
            memcpy(&value, (const char *)call + step->k, sizeof value);
        else if (step->code == (BPF_ALU | BPF_AND))
            value &= step->k;
        else if (step->code == (BPF_JMP | BPF_JA))
            at += step->k;
        else if (BPF_CLASS(step->code) == BPF_JMP && BPF_SRC(step->code) == BPF_K)
            at += jump_is_taken(step, value) ? step->jt : step->jf;
        else
            break;
    }
    return SECCOMP_RET_KILL_PROCESS;
}

/* Programs pass bad filters on purpose, to learn what the kernel supports. */
static bool is_fatal(const struct sock_fprog *filter)
{
    if (!is_readable((uint64_t)filter, sizeof *filter) ||
        !is_readable((uint64_t)filter->filter, filter->len * sizeof *filter->filter))
        return false;
    for (size_t i = 0; i < LENGTH_OF(own_calls); i++) {
        struct seccomp_data call = own_calls[i];
        call.arch = OWN_ARCH;
        const uint32_t action = run_filter(filter, &call);
        if (action == SECCOMP_RET_KILL_PROCESS || action <= SECCOMP_RET_TRAP)
            return true;
    }
    return false;
}

static void before_seccomp(bool strict, long filter)
{
    if (!channel_enter())
        return;
    if (strict || is_fatal((const struct sock_fprog *)filter)) {
        channel_send_value(MESSAGE_SANDBOXED, 0);
        channel_disconnect();
    }
    channel_leave();
}

/* Both ABIs pass optional arguments like any others. The C names differ, since the C library's
 * headers declare these two with an ellipsis. */
EXPORTED int traced_prctl(int option, long a, long b, long c, long d) __asm__("prctl");
EXPORTED long traced_syscall(long number, long a, long b, long c, long d, long e,
                             long f) __asm__("syscall");

int traced_prctl(int option, long a, long b, long c, long d)
{
    if (option == PR_SET_SECCOMP)
        before_seccomp(a == SECCOMP_MODE_STRICT, b);
    return NEXT_NAMED(traced_prctl, "prctl")(option, a, b, c, d);
}

long traced_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_prctl && (int)a == PR_SET_SECCOMP)
        before_seccomp((int)b == SECCOMP_MODE_STRICT, c);
    if (number == SYS_seccomp && (uint32_t)a <= SECCOMP_SET_MODE_FILTER)
        before_seccomp((int)a == SECCOMP_SET_MODE_STRICT && !(int)b && !c, c);
    /* glibc has a function for it only from 2.34 on. */
    if (number == SYS_execveat)
        d = (long)PREPARE_EXEC((int)a, (const char *)b, false, (char *const *)d);
    return NEXT_NAMED(traced_syscall, "syscall")(number, a, b, c, d, e, f);
}
