#include "tests/support/fake_kernel.h"

#include "base/clock.h"
#include "base/text.h"
#include "kernel/perf.h"
#include "machine/host.h"
#include "tests/support/fake_rules.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_EVENTS = 16384,
    SLOTS = 0x400,
    ROOT = -2
};

struct fake_kernel fake_kernel;

static struct fake_event events[MOST_EVENTS];
static struct hpci_host host;
static char root[PATH_MAX / 2];
static pid_t owner;
static int paranoid = ROOT;

static struct fake_event *event_of(int fd)
{
    for (size_t i = fake_kernel.count; i-- > 0;)
        if (events[i].fd == fd && !events[i].closed)
            return &events[i];
    return NULL;
}

static int find_pmu(struct fake_event *event)
{
    const struct perf_event_attr *const attr = &event->attr;
    const bool generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
    const uint32_t type = generic ? (uint32_t)(attr->config >> 32) : attr->type;

    if (!generic && type < PERF_TYPE_MAX && type != PERF_TYPE_RAW)
        return 0;
    HPCI_EACH(pmu, &host.pmus)
        if (pmu->type == type)
            event->pmu = pmu;
    if (!event->pmu && (type == 0 || type == PERF_TYPE_RAW) && host.cores.count)
        event->pmu = host.cores.items[0];
    return event->pmu ? 0 : -ENOENT;
}

static bool is_metric(const struct fake_event *event)
{
    return event->pmu && hpci_names_find(&event->pmu->events, "slots") &&
           event->attr.type == event->pmu->type && (event->attr.config & 0xfcff) == 0x8000;
}

static bool is_on_core(const struct fake_event *event)
{
    return event->pmu && event->pmu->kind == HPCI_PMU_CORE;
}

static bool place_group(struct fake_counters *counters, const struct fake_event *leader,
                        size_t general)
{
    for (const struct fake_event *event = leader; event < events + fake_kernel.count; event++)
        if (event->leader == leader && !event->closed && is_on_core(event) && !is_metric(event) &&
            !fake_counters_take(counters, &event->attr, general))
            return false;
    return true;
}

/* Each top-down metric has one place in the register, so a group holds it once. */
static int check_metric(const struct fake_event *metric)
{
    for (const struct fake_event *event = metric->leader; event < metric; event++)
        if (event->leader == metric->leader && !event->closed &&
            event->attr.config == metric->attr.config)
            return -EINVAL;
    return metric->leader->attr.config == SLOTS ? 0 : -EINVAL;
}

static int check_counters(const struct fake_event *event)
{
    struct fake_counters counters = {0};

    if (!is_on_core(event))
        return 0;
    const int status = fake_rules_check(&event->attr);
    if (status < 0)
        return status;
    return place_group(&counters, event->leader, fake_kernel.counters) &&
                   fake_counters_take(&counters, &event->attr, fake_kernel.counters)
               ? 0
               : -EINVAL;
}

static int check_permission(const struct fake_event *event)
{
    const bool any_thread = event->attr.type == PERF_TYPE_RAW && (event->attr.config >> 21 & 1);

    if (paranoid > 2 || (paranoid > 1 && !event->attr.exclude_kernel) ||
        (paranoid > 0 && (event->pid == -1 || any_thread)))
        return -EACCES;
    return 0;
}

static int check_pmu_rules(const struct fake_event *event)
{
    const struct perf_event_attr *const attr = &event->attr;
    const struct hpci_pmu *const pmu = event->pmu;
    const struct fake_event *const leader = event->leader;

    if (leader != event && leader->pmu &&
        (leader->pmu != pmu || hpci_starts_with(pmu->name, "ali_drw")))
        return -EINVAL;
    if (pmu->kind == HPCI_PMU_UNCORE || strcmp(pmu->name, "msr") == 0) {
        const bool excludes = attr->exclude_user || attr->exclude_kernel || attr->exclude_hv ||
                              attr->exclude_guest || attr->exclude_host;
        const bool per_task = pmu->kind == HPCI_PMU_UNCORE && event->pid != -1;
        return excludes || per_task || attr->sample_period ? -EINVAL : 0;
    }
    if (event->cpu >= 0 && pmu->cpus.count && !hpci_cpulist_has(&pmu->cpus, event->cpu))
        return -ENOENT;
    return is_metric(event) ? check_metric(event) : check_counters(event);
}

static int fake_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
                     unsigned long flags)
{
    struct fake_event *const event = &events[fake_kernel.count];

    (void)flags;
    ck_assert_uint_lt(fake_kernel.count, MOST_EVENTS);
    *event = (struct fake_event){.attr = *attr, .pid = pid, .cpu = cpu, .enabled = !attr->disabled};
    event->leader = group_fd < 0 ? event : event_of(group_fd);
    int status = event->leader ? check_permission(event) : -EBADF;
    if (status == 0)
        status = find_pmu(event);
    if (status == 0 && event->pmu)
        status = check_pmu_rules(event);
    if (status == 0 && fake_kernel.refuse)
        status = fake_kernel.refuse(event);
    if (status < 0)
        return status;
    event->gives_samples = attr->sample_period && fake_rules_give_samples(attr);
    event->fd = eventfd(0, EFD_CLOEXEC);
    ck_assert_int_ge(event->fd, 0);
    fake_kernel.count++;
    return event->fd;
}

static size_t free_counters(void)
{
    return MIN(fake_kernel.counters, fake_kernel.free_counters);
}

static bool gets_counters(const struct fake_event *event)
{
    return place_group(&(struct fake_counters){0}, event->leader, free_counters());
}

static bool competes(const struct fake_event *other, const struct fake_event *leader)
{
    return other->leader == other && !other->closed && other->enabled &&
           other->pmu == leader->pmu && other->pid == leader->pid && other->cpu == leader->cpu;
}

/* At each tick the kernel begins with another group, and stops at the first that does not fit. */
static double share_of_time(const struct fake_event *leader)
{
    static const struct fake_event *groups[MOST_EVENTS];
    size_t count = 0, turns = 0;

    if (!is_on_core(leader))
        return gets_counters(leader);
    for (size_t i = 0; i < fake_kernel.count; i++)
        if (competes(&events[i], leader))
            groups[count++] = &events[i];
    for (size_t first = 0; first < count; first++) {
        struct fake_counters counters = {0};
        for (size_t i = first;
             i < first + count && place_group(&counters, groups[i % count], free_counters()); i++)
            turns += groups[i % count] == leader;
    }
    return turns ? (double)turns / (double)count : 0;
}

static int fake_ioctl(int fd, unsigned long request, unsigned long argument)
{
    struct fake_event *const event = event_of(fd);

    (void)argument;
    if (!event)
        return -EBADF;
    if (request == PERF_EVENT_IOC_ENABLE || request == PERF_EVENT_IOC_DISABLE)
        event->enabled = request == PERF_EVENT_IOC_ENABLE;
    /* A nanosecond passes, so that whoever waits for the group to run sees that it does. */
    if (request == PERF_EVENT_IOC_ENABLE) {
        event->time_enabled++;
        event->time_running += gets_counters(event);
    }
    return 0;
}

static ssize_t fake_read(int fd, void *buffer, size_t size)
{
    const struct fake_event *const event = event_of(fd);
    uint64_t words[1024];
    size_t used = 1;

    if (!event)
        return -EBADF;
    const uint64_t format = event->attr.read_format;
    words[0] = format & PERF_FORMAT_GROUP ? 0 : event->count;
    if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        words[used++] = event->time_enabled;
    if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        words[used++] = event->time_running;
    for (size_t i = 0; format & PERF_FORMAT_GROUP && i < fake_kernel.count; i++) {
        if (events[i].leader == event->leader && !events[i].closed && used < HPCI_COUNT_OF(words)) {
            words[used++] = events[i].count;
            words[0]++;
        }
    }
    if (size < used * sizeof *words)
        return -ENOSPC;
    memcpy(buffer, words, used * sizeof *words);
    return (ssize_t)(used * sizeof *words);
}

/* A zeroed page offers no user-space read, and an empty ring. */
static int fake_map(int fd, size_t size, void **address)
{
    fake_kernel.maps++;
    *address = event_of(fd)->page = calloc(1, size);
    return *address ? 0 : -ENOMEM;
}

static void fake_unmap(void *address, size_t size)
{
    (void)size;
    free(address);
}

static void fake_close(int fd)
{
    struct fake_event *const event = event_of(fd);

    if (event)
        event->closed = true;
    close(fd);
}

void fake_second(uint64_t (*count)(const struct fake_event *event))
{
    for (struct fake_event *event = events; event < events + fake_kernel.count; event++) {
        if (event->closed || !event->enabled || !event->leader->enabled)
            continue;
        event->time_enabled += HPCI_SECOND;
        const double share = share_of_time(event->leader);
        const bool moves = event->cpu < 0 && event->pmu && event->pmu->core_type >= 0;
        event->time_running += (uint64_t)(share * HPCI_SECOND) / (moves ? host.cores.count : 1);
        if (!fake_rules_list("filtered", &event->attr))
            event->count += (uint64_t)(share * (double)count(event) + 0.5);
    }
}

void fake_record(const struct fake_event *event, uint32_t type, uint16_t misc, const void *body,
                 size_t size)
{
    const struct perf_event_header header = {type, misc, (uint16_t)(sizeof header + size)};
    char *const at = (char *)event->page + sysconf(_SC_PAGESIZE) + event->page->data_head;

    memcpy(at, &header, sizeof header);
    memcpy(at + sizeof header, body, size);
    __atomic_add_fetch(&event->page->data_head, header.size, __ATOMIC_RELEASE);
}

void fake_file(const char *path, const char *text)
{
    char full[PATH_MAX];

    snprintf(full, sizeof full, "%s%s", root, path);
    for (char *slash = full + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(full, 0755);
    }
    FILE *const file = fopen(full, "we");
    ck_assert_msg(file, "cannot write %s", full);
    fputs(text, file);
    fclose(file);
}

void fake_ordinary_user(int level)
{
    char text[16];

    paranoid = level;
    snprintf(text, sizeof text, "%d\n", level);
    fake_file("/proc/sys/kernel/perf_event_paranoid", text);
    fake_file("/proc/self/status", "Uid:\t1000\t1000\t1000\t1000\nCapEff:\t0\nSeccomp:\t0\n");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

static void remove_tree(void)
{
    hpci_host_free(&host);
    if (*root && getpid() == owner)
        nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void build_tree(const char *name)
{
    const char *const sources = getenv("SRCDIR");
    const char *const scratch = getenv("TMPDIR");
    char script[PATH_MAX];
    pid_t child = 0;
    int status = -1;

    ck_assert_msg(sources, "SRCDIR is not set; run this through make");
    snprintf(root, sizeof root, "%s/libhpc-machine.XXXXXX", scratch ? scratch : "/tmp");
    ck_assert_ptr_nonnull(mkdtemp(root));
    snprintf(script, sizeof script, "%s/tests/fixtures/machines/build.sh", sources);
    const char *const arguments[] = {"bash", script, name, root, NULL};
    ck_assert_int_eq(posix_spawnp(&child, "bash", NULL, NULL, (char *const *)arguments, environ),
                     0);
    waitpid(child, &status, 0);
    ck_assert_msg(status == 0, "cannot build the machine %s", name);
}

const char *fake_machine(const char *name)
{
    static const struct hpci_perf_kernel calls = {fake_open, fake_ioctl, fake_read,
                                                  fake_map,  fake_unmap, fake_close};

    if (owner)
        remove_tree();
    else
        atexit(remove_tree);
    owner = getpid();
    build_tree(name);
    hpci_sysfs_set_root(root);
    struct hpci_pmus *const pmus = hpci_host_pmus(&host);
    HPCI_EACH(pmu, pmus)
        hpci_host_load(&host, pmu);
    paranoid = ROOT;
    fake_kernel = (struct fake_kernel){.counters = 8, .free_counters = 8, .events = events};
    fake_rules_load(root);
    hpci_perf_use(&calls);
    /* The developer's own shortcuts stay out of it. */
    setenv("XDG_CONFIG_HOME", root, 1);
    unsetenv("HPC_SHORTCUTS");
    return root;
}
