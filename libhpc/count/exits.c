#include "count/exits.h"

#include "base/limits.h"

#include <unistd.h>

/* An inherited event can have a ring only if it is bound to a CPU. A thread reports to all CPUs'
 * rings from the one that it ends on, and the kernel keeps such writers apart only within one
 * event. So each member on each CPU needs a ring of its own. */
enum {
    MAX_RINGS = 4096,
    LOCKED_BYTES_PER_CPU = 256 * 1024 /* half of what any user may lock */
};

struct outlet {
    struct hpci_ring ring;
    size_t group, member;
};

struct hpci_exits {
    HPCI_ARRAY(struct outlet) outlets;
    size_t ring_bytes;
};

struct read_record {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t words[];
};

struct comm_record {
    struct perf_event_header header;
    uint32_t pid, tid;
    char name[];
};

struct fork_record {
    struct perf_event_header header;
    uint32_t pid, parent_pid, tid, parent_tid;
};

bool hpci_exits_affordable(const hpc_counters *set)
{
    struct hpci_task *tasks = NULL;
    int task_count = hpci_target_tasks(set->target, &tasks);
    size_t members = 0;
    free(tasks);
    HPCI_EACH(group_plan, &set->layout->group_plans)
        if (group_plan->pmu->kind != HPCI_PMU_UNCORE)
            members += group_plan->members.count;
    return task_count > 0 && (size_t)task_count * members * set->online.count <= MAX_RINGS;
}

static size_t choose_ring_bytes(const hpc_counters *set)
{
    size_t rings = 0, size = (size_t)sysconf(_SC_PAGESIZE);
    HPCI_EACH(group, &set->groups)
        rings += group->group_plan->members.count;
    while (rings > 0 && 2 * size * rings <= LOCKED_BYTES_PER_CPU * set->online.count)
        size *= 2;
    return size;
}

/* Without a ring its reports are dropped, and those counts show under "other". */
static int listen_to_member(struct hpci_exits *exits, int fd, size_t group, size_t member)
{
    struct outlet outlet = {.group = group, .member = member};
    int status = hpci_ring_map(&outlet.ring, fd, exits->ring_bytes);
    if (status == -EPERM && hpci_raise_locked_memory_limit())
        status = hpci_ring_map(&outlet.ring, fd, exits->ring_bytes);
    if (status < 0)
        return 0;
    if ((status = HPCI_PUSH(&exits->outlets, outlet)) < 0)
        hpci_ring_unmap(&outlet.ring);
    return status;
}

static int listen_to_place(hpc_counters *set, const struct hpci_place *place)
{
    int status = 0;
    for (size_t g = 0; g < place->group_count; g++) {
        const struct hpci_place_group *group = &hpci_place_groups(set, place)[g];
        for (size_t i = 0; status == 0 && group->fd >= 0 && i < group->group_plan->members.count;
             i++)
            status = listen_to_member(set->exits, group->fds[i], g, i);
    }
    return status;
}

int hpci_exits_open(hpc_counters *set)
{
    set->exits = calloc(1, sizeof *set->exits);
    if (!set->exits)
        return hpci_fail_memory();
    set->exits->ring_bytes = choose_ring_bytes(set);
    int status = 0;
    HPCI_EACH(place, &set->places)
        if (status == 0 && (*place)->role == HPCI_WHOLE)
            status = listen_to_place(set, *place);
    return status;
}

void hpci_exits_close(hpc_counters *set)
{
    if (!set->exits)
        return;
    HPCI_EACH(outlet, &set->exits->outlets) {
        if (hpci_forked(&set->guard))
            hpci_ring_forget(&outlet->ring);
        else
            hpci_ring_unmap(&outlet->ring);
    }
    HPCI_ARRAY_FREE(&set->exits->outlets);
    free(set->exits);
    set->exits = NULL;
}

/* A leader reports in the form of a group, its own count first; the others report a count. */
static bool parse_counts(const struct outlet *outlet, const struct perf_event_header *header,
                         struct hpci_exit *exit)
{
    const struct read_record *record = (const void *)header;
    bool leads = outlet->member == 0;
    size_t count_at = leads ? HPCI_GROUP_COUNTS : 0;
    if (header->size < sizeof *record + (count_at + 1) * sizeof *record->words)
        return false;
    *exit = (struct hpci_exit){
        .task = {(int)record->pid, (int)record->tid},
        .group = outlet->group,
        .member = outlet->member,
        .count = record->words[count_at],
        .running = leads ? record->words[HPCI_GROUP_RUNNING] : 0,
    };
    return true;
}

static bool parse(const struct outlet *outlet, const struct perf_event_header *header,
                  struct hpci_exit *exit)
{
    const struct comm_record *comm = (const void *)header;
    const struct fork_record *fork = (const void *)header;
    if (header->type == PERF_RECORD_COMM && header->size > sizeof *comm) {
        *exit = (struct hpci_exit){.task = {(int)comm->pid, (int)comm->tid}};
        snprintf(exit->name, sizeof exit->name, "%.*s", (int)(header->size - sizeof *comm),
                 comm->name);
    } else if (header->type == PERF_RECORD_FORK && header->size >= sizeof *fork) {
        *exit = (struct hpci_exit){.task = {(int)fork->pid, (int)fork->tid},
                                   .started_by = (int)fork->parent_tid};
    } else if (header->type != PERF_RECORD_READ || !parse_counts(outlet, header, exit)) {
        return false;
    }
    return exit->task.pid > 0 && exit->task.tid > 0;
}

int hpci_exits_drain(hpc_counters *set, int (*take)(hpc_counters *, const struct hpci_exit *))
{
    int status = 0;
    for (size_t i = 0; set->exits && i < set->exits->outlets.count; i++) {
        struct outlet *outlet = &set->exits->outlets.items[i];
        const struct perf_event_header *record;
        struct hpci_exit exit;
        hpci_ring_refresh(&outlet->ring);
        while (status == 0 && (record = hpci_ring_peek(&outlet->ring)) != NULL) {
            if (parse(outlet, record, &exit))
                status = take(set, &exit);
            hpci_ring_consume(&outlet->ring, record);
        }
    }
    return status;
}
