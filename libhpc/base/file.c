#include "base/file.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/array.h"
#include "base/scratch.h"

int hpci_read_fd(int fd, const char *name, size_t limit, struct hpci_buffer *out)
{
    const size_t block_size = 8192;
    HPCI_SCRATCH(char, block, block_size);

    if (!block)
        return -ENOMEM;
    for (size_t total = 0; total <= limit && !out->failed;) {
        const ssize_t got = TEMP_FAILURE_RETRY(read(fd, block, block_size));
        if (got < 0)
            return hpci_fail_errno("cannot read %s", name);
        hpci_buffer_add(out, block, (size_t)got);
        if (got == 0)
            return hpci_buffer_status(out);
        total += (size_t)got;
    }
    if (out->failed)
        return hpci_fail_memory();
    return hpci_fail(EFBIG, "%s is larger than the limit of %zu bytes", name, limit);
}

int hpci_read_file(const char *path, size_t limit, struct hpci_buffer *out)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

    if (fd < 0)
        return hpci_fail_errno("cannot open %s", path);
    const int status = hpci_read_fd(fd, path, limit, out);
    hpci_close(&fd);
    return status;
}

int hpci_write_all(int fd, const char *name, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t wrote = write(fd, (const char *)bytes + done, size - done);
        if (wrote >= 0)
            done += (size_t)wrote;
        else if (errno == EAGAIN) /* a program that shares the descriptor made it non-blocking */
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return hpci_fail_errno("cannot write %s", name);
    }
    return 0;
}

int hpci_reopen_regular(int handle)
{
    struct stat about;
    char link[32];

    if (fstat(handle, &about) < 0 || !S_ISREG(about.st_mode))
        return -EINVAL;
    snprintf(link, sizeof link, "/proc/self/fd/%d", handle);
    /* Without O_NONBLOCK, the holder of a lease could make the open wait. */
    const int fd = open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return fd < 0 ? -errno : fd;
}

int hpci_open_regular(const char *path)
{
    int handle = open(path, O_PATH | O_CLOEXEC);
    const int fd = handle < 0 ? -errno : hpci_reopen_regular(handle);

    hpci_close(&handle);
    if (fd == -EINVAL)
        return hpci_fail(EINVAL, "%s is not a regular file", path);
    return fd < 0 ? hpci_fail_errno("cannot open %s", path) : fd;
}

bool hpci_find_program(const char *name, char *path)
{
    return hpci_find_program_in(getenv("PATH"), name, path);
}

bool hpci_find_program_in(const char *variable, const char *name, char *path)
{
    const char *folders = variable ? variable : "/bin:/usr/bin";
    struct stat about;

    if (strchr(name, '/'))
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX;
    for (;; folders++) {
        const int length = (int)strcspn(folders, ":");
        snprintf(path, PATH_MAX, "%.*s%s%s", length, folders, length ? "/" : "", name);
        if (access(path, X_OK) == 0 && stat(path, &about) == 0 && S_ISREG(about.st_mode))
            return true;
        folders += length;
        if (!*folders)
            return false;
    }
}

void hpci_close(int *fd)
{
    const int errnum = errno;

    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = errnum;
}

long hpci_rank(void)
{
    /* Slurm's comes last: under mpirun in a job it numbers the launcher's daemons. */
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",
                                            "MV2_COMM_WORLD_RANK",  "PALS_RANKID", "SLURM_PROCID"};

    for (size_t i = 0; i < HPCI_COUNT_OF(variables); i++) {
        const char *const text = getenv(variables[i]);
        char *end;
        const long rank = text && *text ? strtol(text, &end, 10) : -1;
        if (rank >= 0 && rank <= INT_MAX && !*end)
            return rank;
    }
    return -1;
}

static void expand_letter(struct hpci_buffer *name, char letter)
{
    struct utsname machine;

    if (letter == 'h')
        hpci_buffer_text(name, uname(&machine) == 0 ? machine.nodename : "localhost");
    else if (letter == 'p')
        hpci_buffer_printf(name, "%d", getpid());
    else if (letter == 'r')
        hpci_buffer_printf(name, "%ld", hpci_rank() < 0 ? 0 : hpci_rank());
    else
        hpci_buffer_char(name, letter);
}

char *hpci_expand_name(const char *pattern)
{
    struct hpci_buffer name = {0};

    for (; *pattern; pattern++) {
        if (pattern[0] == '%' && pattern[1] && strchr("hpr%", pattern[1]))
            expand_letter(&name, *++pattern);
        else
            hpci_buffer_char(&name, *pattern);
    }
    return hpci_buffer_take(&name);
}
