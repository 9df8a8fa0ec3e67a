/* `monster registers` on files. This defines all of registers/x86.h, so the code that opens
 * /dev/cpu is not in the program.
 *
 * ./cpuN is a folder with a file for each register: cpuid-LEAF holds four words and msr-NUMBER one,
 * all in hexadecimal. Beside an MSR, msr-NUMBER.refuses fails a write, .ignores drops it, and
 * .kills kills the writer. Each write is logged in ./writes. ./sys takes the place of /sys. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernel/sysfs.h"
#include "monster/commands/commands.h"
#include "monster/registers/x86.h"

struct path {
    char text[64];
};

static struct path path_of(int cpu, const char *kind, uint32_t number, const char *ending)
{
    struct path path;

    snprintf(path.text, sizeof path.text, "cpu%d/%s-%" PRIx32 "%s", cpu, kind, number, ending);
    return path;
}

static bool read_words(const char *path, uint64_t *words, size_t count)
{
    FILE *file = fopen(path, "re");
    char line[128], *at = line;

    if (!file)
        return false;
    if (!fgets(line, sizeof line, file))
        abort();
    for (size_t i = 0; i < count; i++)
        words[i] = strtoull(at, &at, 16);
    fclose(file);
    return true;
}

int x86_cpuid(int cpu, uint32_t leaf, uint32_t words[CPUID_WORDS])
{
    uint64_t wide[CPUID_WORDS];

    if (!read_words(path_of(cpu, "cpuid", leaf, "").text, wide, CPUID_WORDS))
        return leaf ? -ENODATA : -EINVAL;
    for (size_t i = 0; i < CPUID_WORDS; i++)
        words[i] = (uint32_t)wide[i];
    return 0;
}

int x86_open_msrs(int cpu, int access)
{
    const int fd = open(path_of(cpu, "cpuid", 0, "").text, access | O_CLOEXEC);

    return fd < 0 ? -errno : fd;
}

int x86_read_msr(int cpu, uint32_t number, uint64_t *value)
{
    return read_words(path_of(cpu, "msr", number, "").text, value, 1) ? 0 : -EIO;
}

/* In one write of a fixed length, so that no reader finds a part. */
int x86_write_msr(int cpu, uint32_t number, uint64_t value)
{
    if (access(path_of(cpu, "msr", number, ".refuses").text, F_OK) == 0)
        return -EPERM;
    if (access(path_of(cpu, "msr", number, ".ignores").text, F_OK) == 0)
        return 0;
    if (unlink(path_of(cpu, "msr", number, ".kills").text) == 0)
        raise(SIGKILL);

    const int fd = open(path_of(cpu, "msr", number, "").text, O_WRONLY | O_CLOEXEC);
    const int log = open("writes", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);

    dprintf(log, "%d %" PRIx32 " %" PRIx64 "\n", cpu, number, value);
    dprintf(fd, "%016" PRIx64 "\n", value);
    close(fd);
    close(log);
    return 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names. */
int __real_hpci_read_file(const char *path, size_t limit, void *out);
int __wrap_hpci_read_file(const char *path, size_t limit, void *out);

int __wrap_hpci_read_file(const char *path, size_t limit, void *out)
{
    return __real_hpci_read_file(strcmp(path, HPCI_CPU_DIR "/online") == 0 ? path + 1 : path, limit,
                                 out);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

int main(int argc, char **argv)
{
    hpci_sysfs_set_root(".");
    return monster_registers(argc, argv);
}
