#include "kernel/system_usage.h"

#include "base/clock.h"
#include "base/procfs.h"
#include "kernel/descriptor.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum file {
    TIMES,
    MEMORY,
    STORAGE,
    FILE_COUNT
};

enum {
    KIB = 1024,
    TEXT_SIZE = 32768,
    TEXT_PER_CPU = 256
};

struct cpu_times {
    uint64_t user_ns, system_ns;
};

struct hpci_system_usage {
    bool cgroup;
    int fds[FILE_COUNT];
    int cpu_limit;
    struct cpu_times *cpus;
    char *text;
    size_t text_size;
};

static const struct {
    uint32_t fields;
    const char *of_machine, *of_cgroup;
} files[FILE_COUNT] = {
    [TIMES] = {HPCI_USAGE_TIMES, "stat", "cpu.stat"},
    [MEMORY] = {HPCI_USAGE_LEVELS, "meminfo", "memory.stat"},
    [STORAGE] = {HPCI_USAGE_IO, "vmstat", "io.stat"},
};

struct hpci_system_usage *hpci_system_usage_open(int cgroup_fd, int cpu_limit, uint32_t wanted)
{
    struct hpci_system_usage *system = calloc(1, sizeof *system);
    if (!system)
        return NULL;
    system->cgroup = cgroup_fd >= 0;
    for (int file = 0; file < FILE_COUNT; file++) {
        if (!(wanted & files[file].fields))
            system->fds[file] = -1;
        else if (system->cgroup)
            system->fds[file] =
                hpci_fd_keep(openat(cgroup_fd, files[file].of_cgroup, O_RDONLY | O_CLOEXEC));
        else
            system->fds[file] = hpci_fd_keep(hpci_proc_open(0, 0, files[file].of_machine));
    }
    system->cpu_limit = cpu_limit;
    system->cpus = calloc((size_t)cpu_limit + 1, sizeof *system->cpus);
    system->text_size = TEXT_SIZE + (size_t)cpu_limit * TEXT_PER_CPU;
    system->text = malloc(system->text_size);
    if (system->cpus && system->text)
        return system;
    hpci_system_usage_close(system);
    return NULL;
}

void hpci_system_usage_close(struct hpci_system_usage *system)
{
    if (!system)
        return;
    for (int file = 0; file < FILE_COUNT; file++)
        hpci_fd_release(system->fds[file]);
    free(system->cpus);
    free(system->text);
    free(system);
}

static void set_times(struct hpci_usage *usage, struct cpu_times times)
{
    hpci_usage_set(usage, HPCI_USER_NS, times.user_ns);
    hpci_usage_set(usage, HPCI_SYSTEM_NS, times.system_ns);
}

static struct cpu_times parse_cpu_line(char *numbers)
{
    enum {
        USER,
        NICE,
        SYSTEM,
        IDLE,
        IO_WAIT,
        IRQ,
        SOFT_IRQ,
        COLUMNS
    };
    uint64_t ticks[COLUMNS];
    for (int column = 0; column < COLUMNS; column++)
        ticks[column] = strtoull(numbers, &numbers, 10);
    return (struct cpu_times){hpci_ticks_to_ns(ticks[USER] + ticks[NICE]),
                              hpci_ticks_to_ns(ticks[SYSTEM] + ticks[IRQ] + ticks[SOFT_IRQ])};
}

static void parse_machine_times(struct hpci_system_usage *system, struct hpci_usage *usage)
{
    if (strncmp(system->text, "cpu ", 4) != 0)
        return;
    set_times(usage, parse_cpu_line(system->text + 4));
    for (char *at = system->text; (at = strstr(at, "\ncpu")) != NULL;) {
        long cpu = strtol(at + 4, &at, 10);
        if (cpu >= 0 && cpu < system->cpu_limit)
            system->cpus[cpu] = parse_cpu_line(at);
    }
}

static void parse_cgroup_times(const char *text, struct hpci_usage *usage)
{
    uint64_t user, system;
    if (hpci_proc_field(text, "user_usec", &user) && hpci_proc_field(text, "system_usec", &system))
        set_times(usage, (struct cpu_times){user * HPCI_MICROSECOND, system * HPCI_MICROSECOND});
}

/* As for a process: anonymous memory is private, and mapped files make up the rest. */
static void parse_memory(const char *text, bool cgroup, struct hpci_usage *usage)
{
    uint64_t anonymous, mapped, unit = cgroup ? 1 : KIB;
    if (!hpci_proc_field(text, cgroup ? "anon" : "AnonPages", &anonymous) ||
        !hpci_proc_field(text, cgroup ? "file_mapped" : "Mapped", &mapped))
        return;
    hpci_usage_set(usage, HPCI_RESIDENT_BYTES, (anonymous + mapped) * unit);
    hpci_usage_set(usage, HPCI_PRIVATE_BYTES, anonymous * unit);
}

static uint64_t sum_over_devices(const char *text, const char *key)
{
    uint64_t sum = 0;
    for (const char *at = text; (at = strstr(at, key)) != NULL; at++)
        sum += strtoull(at + strlen(key), NULL, 10);
    return sum;
}

static void set_storage(struct hpci_usage *usage, uint64_t bytes_in, uint64_t bytes_out)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    hpci_usage_set(usage, HPCI_BYTES_READ, bytes_in);
    hpci_usage_set(usage, HPCI_BYTES_WRITTEN, bytes_out);
    hpci_usage_set(usage, HPCI_PAGE_INS, bytes_in / page);
    hpci_usage_set(usage, HPCI_PAGE_OUTS, bytes_out / page);
}

static void parse_storage(const char *text, bool cgroup, struct hpci_usage *usage)
{
    uint64_t in, out;
    if (cgroup)
        set_storage(usage, sum_over_devices(text, " rbytes="), sum_over_devices(text, " wbytes="));
    else if (hpci_proc_field(text, "pgpgin", &in) && hpci_proc_field(text, "pgpgout", &out))
        set_storage(usage, in * KIB, out * KIB);
}

static bool load(struct hpci_system_usage *system, enum file file)
{
    int fd = hpci_fd_checked(system->fds[file]);
    return fd >= 0 && hpci_proc_reread(fd, system->text, system->text_size) >= 0;
}

void hpci_system_usage_read(struct hpci_system_usage *system, struct hpci_usage *usage)
{
    *usage = (struct hpci_usage){0};
    if (load(system, TIMES)) {
        if (system->cgroup)
            parse_cgroup_times(system->text, usage);
        else
            parse_machine_times(system, usage);
    }
    if (load(system, MEMORY))
        parse_memory(system->text, system->cgroup, usage);
    if (load(system, STORAGE))
        parse_storage(system->text, system->cgroup, usage);
}

void hpci_system_usage_of_cpu(const struct hpci_system_usage *system, int cpu,
                              struct hpci_usage *usage)
{
    *usage = (struct hpci_usage){0};
    if (!system->cgroup && system->fds[TIMES] >= 0 && cpu < system->cpu_limit)
        set_times(usage, system->cpus[cpu]);
}
