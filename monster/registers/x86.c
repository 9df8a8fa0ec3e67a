#include "monster/registers/x86.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "monster/registers/cpus.h"

#ifdef __x86_64__

#include <cpuid.h>

/* The affinity is put back, since a command would inherit it. */
int x86_cpuid(int cpu, uint32_t leaf, uint32_t words[CPUID_WORDS])
{
    cpu_set_t before[CPUS_MAX / CPU_SETSIZE], only[CPUS_MAX / CPU_SETSIZE] = {0};

    CPU_SET_S(cpu, sizeof only, only);
    if (sched_getaffinity(0, sizeof before, before) < 0 ||
        sched_setaffinity(0, sizeof only, only) < 0)
        return -errno;

    const bool exists = __get_cpuid_count(leaf, 0, &words[CPUID_EAX], &words[CPUID_EBX],
                                          &words[CPUID_ECX], &words[CPUID_EDX]);

    sched_setaffinity(0, sizeof before, before);
    return exists ? 0 : -ENODATA;
}

#else

/* NOLINTNEXTLINE(readability-non-const-parameter) */
int x86_cpuid(int cpu, uint32_t leaf, uint32_t words[CPUID_WORDS])
{
    (void)cpu;
    (void)leaf;
    (void)words;
    return -ENOSYS;
}

#endif

int x86_open_msrs(int cpu, int access)
{
    char path[32];

    snprintf(path, sizeof path, "/dev/cpu/%d/msr", cpu);

    const int fd = open(path, access | O_CLOEXEC);

    return fd < 0 ? -errno : fd;
}

static int transfer(int cpu, int access, uint32_t number, uint64_t *value)
{
    const int fd = x86_open_msrs(cpu, access);

    if (fd < 0)
        return fd;

    const ssize_t size = access == O_RDONLY ? pread(fd, value, sizeof *value, number)
                                            : pwrite(fd, value, sizeof *value, number);
    const int status = size < 0 ? -errno : size == sizeof *value ? 0 : -EIO;

    close(fd);
    return status;
}

int x86_read_msr(int cpu, uint32_t number, uint64_t *value)
{
    return transfer(cpu, O_RDONLY, number, value);
}

int x86_write_msr(int cpu, uint32_t number, uint64_t value)
{
    return transfer(cpu, O_WRONLY, number, &value);
}
