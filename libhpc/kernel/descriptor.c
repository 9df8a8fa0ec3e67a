#include "kernel/descriptor.h"

#include "base/error.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* The mark is the signal that an open file would send for O_ASYNC, which ours never do. Unlike
     * an inode it tells one event from another, and no program chooses this one, because the C
     * library reserves it. */
    MARK = 32,
    LISTED_NUMBERS = 65536,
};

enum state {
    FREE,
    MARKED,
    UNMARKED /* a sandbox refused the mark, so the number has to be trusted */
};

/* All kept descriptors have the same mark. They stay apart because no number is given out twice. */
static atomic_uchar states[LISTED_NUMBERS];
static atomic_size_t kept;

static enum state state_of(int fd)
{
    return fd < LISTED_NUMBERS ? states[fd] : FREE;
}

static void close_directly(int fd)
{
    const int cause = errno;
    syscall(SYS_close, fd);
    errno = cause;
}

/* A copy with a free number of at least `lowest`, or -1. */
static int copy_to_free_number(int fd, int lowest)
{
    for (;;) {
        const int copy = fcntl(fd, F_DUPFD_CLOEXEC, lowest);
        if (copy < 0 || state_of(copy) == FREE)
            return copy;
        close_directly(copy);
        lowest = copy + 1;
    }
}

static int keep_from(int fd, int lowest)
{
    if (fd < 0)
        return fd;
    const bool usable = fd > STDERR_FILENO && state_of(fd) == FREE;
    int number = usable && fd >= lowest ? fd : copy_to_free_number(fd, lowest);
    if (number < 0)
        number = usable ? fd : copy_to_free_number(fd, STDERR_FILENO + 1);
    if (number != fd)
        close_directly(fd);
    if (number < 0) {
        errno = EMFILE;
        return -1;
    }
    const bool marked = fcntl(number, F_SETSIG, MARK) == 0;
    if (number < LISTED_NUMBERS)
        states[number] = marked ? MARKED : UNMARKED;
    kept++;
    return number;
}

int hpci_fd_keep(int fd)
{
    return keep_from(fd, STDERR_FILENO + 1);
}

int hpci_fd_keep_high(int fd)
{
    return keep_from(fd, HPCI_HIGH_DESCRIPTOR);
}

int hpci_fd_checked(int fd)
{
    if (fd < 0 || state_of(fd) == UNMARKED)
        return fd;
    const int cause = errno;
    const bool ours = syscall(SYS_fcntl, fd, F_GETSIG) == MARK;
    errno = cause;
    return ours ? fd : -1;
}

void hpci_fd_release(int fd)
{
    if (fd < 0)
        return;
    const bool ours = hpci_fd_checked(fd) >= 0;
    if (fd < LISTED_NUMBERS)
        states[fd] = FREE;
    if (ours)
        close_directly(fd);
    kept--;
}

size_t hpci_fds_kept(void)
{
    return kept;
}

int hpci_fail_closed(const char *owner)
{
    return hpci_fail(
        EBADF,
        "the program has closed the descriptors of %s; close descriptors before measuring begins",
        owner);
}
