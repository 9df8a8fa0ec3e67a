/* restricted user|seccomp|locked COMMAND...: runs a command under one of the restrictions that
 * users meet. */
#include "tests/workloads/refuse_call.h"

#include <err.h>
#include <errno.h>
#include <grp.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Not `nobody`: locked memory is shared by all of a user's processes, other tests among them. */
enum {
    UNUSED_ID = 64917
};

static void become_user(void)
{
    if (setgroups(0, NULL) < 0 || setgid(UNUSED_ID) < 0 || setuid(UNUSED_ID) < 0)
        err(1, "cannot drop privilege");
}

/* As Docker's default profile does. */
static void refuse_perf_event_open(void)
{
    if (refuse_call(SYS_perf_event_open, EPERM) < 0)
        err(1, "cannot install a seccomp filter");
}

/* Maps ever smaller rings, as other profilers would, until not one page is left. */
static void use_up_locked_memory(void)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .exclude_kernel = 1};

    setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0});
    for (long pages = 128;;) {
        const int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
        if (fd < 0)
            err(1, "perf_event_open");
        const void *const ring = mmap(NULL, (pages + 1) * sysconf(_SC_PAGESIZE),
                                      PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        close(fd);
        if (ring == MAP_FAILED && !pages)
            return;
        pages /= ring == MAP_FAILED ? 2 : 1;
    }
}

int main(int argc, char **argv)
{
    int status = 0;

    if (argc < 3)
        errx(1, "usage: restricted user|seccomp|locked COMMAND...");
    if (strcmp(argv[1], "seccomp") == 0)
        refuse_perf_event_open();
    else
        become_user();
    if (strcmp(argv[1], "locked") == 0)
        use_up_locked_memory();
    /* The rings last only while this process does. */
    if (fork() == 0) {
        execvp(argv[2], argv + 2);
        err(127, "%s", argv[2]);
    }
    wait(&status);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
