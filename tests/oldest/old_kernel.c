/* old_kernel COMMAND...: runs a command under a filter that refuses what Linux 4.18 lacks: later
 * system calls, and later bits and fields of perf_event_attr. It prints what it refused to the file
 * that REFUSALS names. The status is 77 where the kernel cannot filter so. */
#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef SECCOMP_USER_NOTIF_FLAG_CONTINUE
int main(void)
{
    errx(77, "built with the headers of a kernel before 5.5");
}
#else

/* Linux 4.18's bounds. */
enum {
    FIRST_LATER_CALL = 424,
    ATTR_SIZE = 112,
    FLAG_BITS = 29,
    SAMPLE_TYPE_BITS = 20,
    READ_FORMAT_BITS = 4,
    LAST_SOFTWARE_EVENT = 10,
};

static int listener;
static FILE *refusals;

static int refuse(int error, const char *what)
{
    if (refusals) {
        fprintf(refusals, "%s\n", what);
        fflush(refusals);
    }
    return -error;
}

static int judge_attr(pid_t caller, uint64_t address)
{
    union {
        struct perf_event_attr fields;
        uint64_t words[32];
    } attr = {0};
    const struct iovec ours = {&attr, sizeof attr}, theirs = {(void *)address, sizeof attr};

    if (process_vm_readv(caller, &ours, 1, &theirs, 1, 0) < ATTR_SIZE)
        return 0;
    for (size_t word = ATTR_SIZE / 8; word < attr.fields.size / 8 && word < 32; word++)
        if (attr.words[word])
            return refuse(E2BIG, "field");
    if (attr.words[offsetof(struct perf_event_attr, read_format) / 8 + 1] >> FLAG_BITS)
        return refuse(EINVAL, "flag");
    if (attr.fields.sample_type >> SAMPLE_TYPE_BITS)
        return refuse(EINVAL, "sample type");
    if (attr.fields.read_format >> READ_FORMAT_BITS)
        return refuse(EINVAL, "read format");
    if (attr.fields.type == PERF_TYPE_SOFTWARE && attr.fields.config > LAST_SOFTWARE_EVENT)
        return refuse(ENOENT, "software event");
    return 0;
}

static void *supervise(void *unused)
{
    for (;;) {
        struct seccomp_notif call = {0};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0)
            continue;
        struct seccomp_notif_resp answer = {.id = call.id};
        answer.error = judge_attr((pid_t)call.pid, call.data.args[0]);
        answer.flags = answer.error ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE;
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
    return unused;
}

static void install_filter(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, FIRST_LATER_CALL, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog program = {sizeof filter / sizeof *filter, filter};

    if (geteuid() != 0)
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                            &program);
    if (listener < 0)
        err(77, "cannot install a seccomp filter with a listener");
}

int main(int argc, char **argv)
{
    const char *const log = getenv("REFUSALS");
    pthread_t supervisor;
    int status = 0;

    if (argc < 2)
        errx(1, "usage: old_kernel COMMAND...");
    refusals = log ? fopen(log, "ae") : NULL;
    install_filter();
    if (fork() == 0) {
        execvp(argv[1], argv + 1);
        err(127, "%s", argv[1]);
    }
    if (pthread_create(&supervisor, NULL, supervise, NULL) != 0)
        errx(1, "cannot start a thread");
    wait(&status);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
#endif
