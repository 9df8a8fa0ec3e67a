#include "count/place.h"

#include "base/limits.h"
#include "kernel/perf.h"
#include "kernel/switch_log.h"
#include "machine/explain.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    TIMES = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
    SAMPLE_RING_BYTES = 512 * 1024,
    CROWD = 16, /* with more places than this, each gets an eighth of the ring */
};

#define WORD_ARRAYS(set)                                                                           \
    {                                                                                              \
        &(set)->begin, &(set)->now, &(set)->lap, &(set)->sum, &(set)->reported, &(set)->scratch    \
    }

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static int reserve_words(hpc_counters *set, size_t count)
{
    if (count <= set->word_capacity)
        return 0;
    size_t capacity = 2 * count;
    uint64_t **arrays[] = WORD_ARRAYS(set);
    for (size_t i = 0; i < HPCI_COUNT_OF(arrays); i++) {
        uint64_t *grown = realloc(*arrays[i], capacity * sizeof *grown);
        if (!grown)
            return hpci_fail_memory();
        memset(grown + set->word_capacity, 0, (capacity - set->word_capacity) * sizeof *grown);
        *arrays[i] = grown;
    }
    set->word_capacity = capacity;
    return 0;
}

static bool counts_at(const struct hpci_group_plan *group_plan, const struct hpci_place *place)
{
    const struct hpci_cpulist *cpus = &group_plan->pmu->cpus;
    if (place->bare)
        return place->role == HPCI_REST;
    return place->cpu < 0 || cpus->count == 0 || hpci_cpulist_has(cpus, place->cpu);
}

static int add_group(hpc_counters *set, struct hpci_place *place,
                     struct hpci_group_plan *group_plan)
{
    size_t count = group_plan->members.count;
    struct hpci_place_group group = {
        .fd = -1,
        .size = (uint32_t)((HPCI_GROUP_COUNTS + count) * sizeof(uint64_t)),
        .word = place->end_word,
        .group_plan = group_plan,
        .present = counts_at(group_plan, place),
    };
    if (HPCI_RESERVE(&set->groups, set->groups.count + 1) < 0 ||
        !(group.fds = malloc(count * sizeof(int))))
        return hpci_fail_memory();
    memset(group.fds, -1, count * sizeof(int));
    set->groups.items[set->groups.count++] = group;
    place->group_count++;
    place->end_word += HPCI_GROUP_COUNTS + count;
    return 0;
}

static int lay_out(hpc_counters *set, struct hpci_place *place)
{
    /* A place without groups still points into the array. */
    int status = HPCI_RESERVE(&set->groups, 1);
    place->first_group = set->groups.count;
    place->first_word = place->end_word = set->word_count;
    HPCI_EACH(group_plan, &set->layout->group_plans)
        if (status == 0 && (place->uncore ? group_plan == place->uncore
                                          : group_plan->pmu->kind != HPCI_PMU_UNCORE))
            status = add_group(set, place, group_plan);
    place->usage_word = place->end_word;
    if (set->layout->usage_fields && !place->uncore)
        place->end_word += HPCI_USAGE_WORDS;
    return status < 0 ? status : reserve_words(set, place->end_word);
}

static void drop_groups_from(hpc_counters *set, size_t first)
{
    while (set->groups.count > first)
        free(set->groups.items[--set->groups.count].fds);
}

struct hpci_place *hpci_place_add(hpc_counters *set, const struct hpci_place *model)
{
    struct hpci_place *place = malloc(sizeof *place);
    if (!place) {
        hpci_fail_memory();
        return NULL;
    }
    *place = *model;
    if (lay_out(set, place) < 0 || HPCI_PUSH(&set->places, place) < 0) {
        drop_groups_from(set, place->first_group);
        free(place);
        return NULL;
    }
    set->word_count = place->end_word;
    if (place->part != HPCI_NO_PART) {
        struct hpci_set_part *part = set->parts.items[place->part];
        place->next_in_part = part->places;
        part->places = place;
        part->live_places++;
    }
    return place;
}

static bool inherits(const hpc_counters *set, const struct hpci_place *place)
{
    return set->inherits && place->task.tid && place->role != HPCI_THREAD;
}

static bool samples(const hpc_counters *set, const struct hpci_place *place)
{
    return set->period && place->role == HPCI_THREAD;
}

static struct perf_event_attr attr_at(const hpc_counters *set, const struct hpci_place *place,
                                      const struct hpci_group_member *member, bool leads)
{
    struct perf_event_attr attr = member->attr;
    /* The others are read alone when their group has been broken up, and when a thread exits. */
    attr.read_format = leads ? TIMES | PERF_FORMAT_GROUP : TIMES;
    /* A member added under a running leader may count nothing. */
    attr.disabled = leads;
    attr.pinned &= leads;
    attr.enable_on_exec = leads && place->task.tid && hpci_awaits_exec(set);
    attr.inherit = inherits(set, place);
    attr.inherit_stat = attr.inherit && set->hears_exits && !attr.comm;
    attr.comm &= attr.inherit;
    if (set->own && !set->period && place->cpu < 0)
        attr.config1 |= member->encoding->user_read_bit;
    if (samples(set, place)) {
        attr.use_clockid = 1;
        attr.clockid = CLOCK_MONOTONIC;
        attr.sample_period = leads ? set->period : 0;
        attr.sample_type = leads ? PERF_SAMPLE_TIME | PERF_SAMPLE_READ : 0;
    }
    return attr;
}

static struct hpci_attempt attempt_at(const hpc_counters *set, const struct hpci_place *place)
{
    bool calling = set->own && place->task.tid == syscall(SYS_gettid);
    return (struct hpci_attempt){
        .pid = !place->task.tid ? -1
               : calling        ? 0
                                : place->task.tid,
        .cpu = place->cpu,
        .cgroup = !place->uncore && hpci_target_is(set, HPC_TARGET_CGROUP),
    };
}

static int try_open(const hpc_counters *set, const struct hpci_attempt *attempt, int leader)
{
    if (!attempt->cgroup)
        return hpci_perf_open(attempt->attr, attempt->pid, attempt->cpu, leader, 0);
    return hpci_perf_open(attempt->attr, hpci_target_cgroup_fd(set->target), attempt->cpu, leader,
                          PERF_FLAG_PID_CGROUP);
}

static bool may_fall_back(const hpc_counters *set, const struct hpci_group_member *member)
{
    if (set->clone || member->event == HPCI_NO_EVENT)
        return false;
    const struct hpci_event *event = &set->layout->plan->events[member->event];
    return !event->mode_given && !event->kernel_only && !member->encoding->no_exclude &&
           !member->attr.exclude_kernel;
}

static void keep_user_mode(const hpc_counters *set, struct hpci_group_member *member)
{
    /* The two clocks count kernel time whatever they are told. */
    bool clock = member->attr.type == PERF_TYPE_SOFTWARE &&
                 (member->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
                  member->attr.config == PERF_COUNT_SW_TASK_CLOCK);
    member->attr.exclude_kernel = member->attr.exclude_hv = 1;
    if (!clock)
        set->layout->inputs[member->event].flags |= HPC_VALUE_USER_ONLY;
}

/* A thread that ends between two opens leaves a dead leader, which gives all sorts of errors. */
static bool has_gone(int tid)
{
    int fd = hpci_perf_open(&hpci_idle_encoding.attr, tid, -1, -1, 0);
    hpci_perf_close(fd);
    return fd == -ESRCH;
}

static int open_member(hpc_counters *set, const struct hpci_place *place,
                       const struct hpci_place_group *group, struct hpci_group_member *member)
{
    struct perf_event_attr attr = attr_at(set, place, member, group->fd < 0);
    struct hpci_attempt attempt = attempt_at(set, place);
    attempt.attr = &attr;
    attempt.grouped = group->fd >= 0;
    int fd = try_open(set, &attempt, group->fd);
    if (fd == -EACCES && place->task.tid && may_fall_back(set, member)) {
        attr.exclude_kernel = attr.exclude_hv = 1;
        fd = try_open(set, &attempt, group->fd);
        if (fd >= 0)
            keep_user_mode(set, member);
    }
    if (fd >= 0)
        return fd;
    if (attempt.grouped && attempt.pid > 0 && has_gone(attempt.pid))
        fd = -ESRCH;
    bool idle = member->event == HPCI_NO_EVENT;
    attempt.event = idle ? "dummy" : set->layout->plan->events[member->event].name;
    set->refusal = (struct hpci_refusal){group->group_plan, member->event, attempt.grouped, -fd};
    hpci_explain_open(fd, &attempt);
    return fd;
}

static int open_group(hpc_counters *set, const struct hpci_place *place,
                      struct hpci_place_group *group)
{
    for (size_t i = 0; i < group->group_plan->members.count; i++) {
        group->fds[i] = open_member(set, place, group, &group->group_plan->members.items[i]);
        if (group->fds[i] < 0)
            return group->fds[i];
        group->fd = group->fds[0];
    }
    return 0;
}

static int map_samples(const hpc_counters *set, struct hpci_place *place)
{
    size_t size = set->places.count > CROWD ? SAMPLE_RING_BYTES / 8 : SAMPLE_RING_BYTES;
    for (;;) {
        int status = hpci_ring_map(&place->ring, hpci_place_groups(set, place)->fd, size);
        if (status == 0)
            return 0;
        if (status == -EPERM && hpci_raise_locked_memory_limit())
            continue;
        if (status != -EPERM || size <= page_size())
            return hpci_explain_mmap(status, size);
        size /= 2;
    }
}

static size_t first_logged_event(const struct hpci_layout *layout)
{
    for (size_t e = 0; e < layout->plan->event_count; e++)
        if (layout->inputs[e].usage >= HPCI_SWITCHES)
            return e;
    return HPCI_NO_EVENT;
}

static int join_switch_log(hpc_counters *set, struct hpci_place *place)
{
    size_t size = set->online.count * sizeof *place->log_fds;
    if (!(place->log_fds = malloc(size)))
        return hpci_fail_memory();
    memset(place->log_fds, -1, size);
    int status = hpci_switch_log_watch(set->switch_log, place->task.pid, place->task.tid,
                                       inherits(set, place), hpci_awaits_exec(set), place->log_fds);
    if (status == 0)
        return 0;
    struct perf_event_attr attr;
    hpci_switch_log_attr(&attr);
    set->refusal =
        (struct hpci_refusal){.event = first_logged_event(set->layout), .error = -status};
    struct hpci_attempt attempt = attempt_at(set, place);
    attempt.event = set->layout->plan->events[set->refusal.event].name;
    attempt.attr = &attr;
    hpci_explain_open(status, &attempt);
    return status;
}

/* A thread has a place on each CPU if the set is split so; the first one logs for all. */
static bool logs_switches(const hpc_counters *set, const struct hpci_place *place)
{
    return set->switch_log && place->task.tid && place->role != HPCI_THREAD &&
           (place->cpu < 0 || place->cpu == set->online.items[0]);
}

int hpci_place_open(hpc_counters *set, struct hpci_place *place)
{
    struct hpci_place_group *groups = hpci_place_groups(set, place);
    int status = 0;
    if (place->bare)
        return 0;
    set->refusal = (struct hpci_refusal){.event = HPCI_NO_EVENT};
    for (size_t g = 0; g < place->group_count && status == 0; g++)
        if (groups[g].present)
            status = open_group(set, place, &groups[g]);
    if (status == 0 && samples(set, place))
        status = map_samples(set, place);
    if (status == 0 && logs_switches(set, place))
        status = join_switch_log(set, place);
    if (status < 0)
        hpci_place_close(set, place);
    return status;
}

static void control(const hpc_counters *set, const struct hpci_place *place, unsigned long request)
{
    const struct hpci_place_group *groups = hpci_place_groups(set, place);
    for (size_t g = 0; g < place->group_count; g++)
        if (groups[g].fd >= 0)
            hpci_perf_ioctl(groups[g].fd, request, 0);
}

void hpci_place_enable(const hpc_counters *set, const struct hpci_place *place)
{
    if (!place->task.tid || !hpci_awaits_exec(set))
        control(set, place, PERF_EVENT_IOC_ENABLE);
}

void hpci_place_disable(const hpc_counters *set, const struct hpci_place *place)
{
    control(set, place, PERF_EVENT_IOC_DISABLE);
}

static void close_group(struct hpci_place_group *group, bool forked)
{
    for (size_t i = group->group_plan->members.count; i-- > 0;) {
        /* A child does not inherit the pages, and may have something else at their addresses. */
        if (group->pages && group->pages[i] && !forked)
            hpci_perf_unmap(group->pages[i], page_size());
        hpci_perf_close(group->fds[i]);
        group->fds[i] = -1;
    }
    free(group->pages);
    group->pages = NULL;
    group->fd = -1;
}

void hpci_place_close(hpc_counters *set, struct hpci_place *place)
{
    bool forked = hpci_forked(&set->guard);
    if (forked)
        hpci_ring_forget(&place->ring);
    else
        hpci_ring_unmap(&place->ring);
    for (size_t g = 0; g < place->group_count; g++)
        close_group(&hpci_place_groups(set, place)[g], forked);
    for (size_t i = 0; place->log_fds && i < set->online.count; i++)
        hpci_perf_close(place->log_fds[i]);
    free(place->log_fds);
    place->log_fds = NULL;
}

int hpci_place_reopen(hpc_counters *set, struct hpci_place *place)
{
    hpci_place_close(set, place);
    for (size_t word = place->first_word; word < place->usage_word; word++) {
        set->begin[word] -= set->now[word];
        set->now[word] = 0;
    }
    int status = hpci_place_open(set, place);
    if (status == 0)
        hpci_place_enable(set, place);
    return status;
}

void hpci_places_free(hpc_counters *set)
{
    HPCI_EACH(place, &set->places) {
        hpci_place_close(set, *place);
        free(*place);
    }
    HPCI_ARRAY_FREE(&set->places);
    drop_groups_from(set, 0);
    HPCI_ARRAY_FREE(&set->groups);
    uint64_t **arrays[] = WORD_ARRAYS(set);
    for (size_t i = 0; i < HPCI_COUNT_OF(arrays); i++) {
        free(*arrays[i]);
        *arrays[i] = NULL;
    }
    set->word_count = set->word_capacity = 0;
}
