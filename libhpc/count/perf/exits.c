#include "count/perf/exits.h"

#include "base/limits.h"
#include "count/follow.h"
#include "count/parts.h"
#include "count/perf/groups.h"

#include <unistd.h>

/* An inherited event can have a ring only if it is bound to a CPU. A thread reports to all CPUs'
 * rings from the one that it ends on, and the kernel keeps such writers apart only within one
 * event. So each member on each CPU needs a ring of its own. */
enum {
    MAX_RINGS = 4096,
    LOCKED_BYTES_PER_CPU = 256 * 1024 /* half of what any user may lock */
};

/* One member's report from one CPU. */
struct hpci_exit {
    struct hpci_task task;
    size_t group; /* its index among a place's groups */
    size_t member;
    uint64_t count;
    uint64_t running; /* 0 but for a leader */

    /* Or news that the thread has a name, or was started by another, whose name it has. */
    char name[16];
    int started_by;
};

struct member_ring {
    struct hpci_ring ring;
    size_t group, member;
};

struct hpci_exits {
    HPCI_ARRAY(struct member_ring) member_rings;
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
    int task_count = hpci_target_tasks(set->scope.target, &tasks);
    size_t members = 0;
    free(tasks);
    HPCI_EACH(group_plan, &set->layout->group_plans)
        if (group_plan->pmu->kind != HPCI_PMU_UNCORE)
            members += group_plan->members.count;
    return task_count > 0 && (size_t)task_count * members * set->scope.online.count <= MAX_RINGS;
}

static size_t choose_ring_bytes(const hpc_counters *set)
{
    size_t rings = 0, size = (size_t)sysconf(_SC_PAGESIZE);
    HPCI_EACH(group, &set->perf.groups)
        rings += group->group_plan->members.count;
    while (rings > 0 && 2 * size * rings <= LOCKED_BYTES_PER_CPU * set->scope.online.count)
        size *= 2;
    return size;
}

/* Without a ring its reports are dropped, and those counts show under "other". */
static int listen_to_member(struct hpci_exits *exits, int fd, size_t group, size_t member)
{
    struct member_ring member_ring = {.group = group, .member = member};
    int status = hpci_ring_map(&member_ring.ring, fd, exits->ring_bytes);
    if (status == -EPERM && hpci_raise_locked_memory_limit())
        status = hpci_ring_map(&member_ring.ring, fd, exits->ring_bytes);
    if (status < 0)
        return 0;
    if ((status = HPCI_PUSH(&exits->member_rings, member_ring)) < 0)
        hpci_ring_unmap(&member_ring.ring);
    return status;
}

static int listen_to_place(hpc_counters *set, const struct hpci_place *place)
{
    int status = 0;
    for (size_t g = 0; g < place->perf.group_count; g++) {
        const struct hpci_place_group *group = &hpci_place_groups(set, place)[g];
        for (size_t i = 0; status == 0 && group->fd >= 0 && i < group->group_plan->members.count;
             i++)
            status = listen_to_member(set->perf.exits, group->fds[i], g, i);
    }
    return status;
}

int hpci_exits_open(hpc_counters *set)
{
    set->perf.exits = calloc(1, sizeof *set->perf.exits);
    if (!set->perf.exits)
        return hpci_fail_memory();
    set->perf.exits->ring_bytes = choose_ring_bytes(set);
    int status = 0;
    HPCI_EACH(place, &set->places)
        if (status == 0 && (*place)->role == HPCI_WHOLE)
            status = listen_to_place(set, *place);
    return status;
}

void hpci_exits_close(hpc_counters *set)
{
    if (!set->perf.exits)
        return;
    HPCI_EACH(member_ring, &set->perf.exits->member_rings) {
        if (hpci_forked(&set->guard))
            hpci_ring_forget(&member_ring->ring);
        else
            hpci_ring_unmap(&member_ring->ring);
    }
    HPCI_ARRAY_FREE(&set->perf.exits->member_rings);
    free(set->perf.exits);
    set->perf.exits = NULL;
}

/* A leader reports in the form of a group, its own count first; the others report a count. */
static bool parse_counts(const struct member_ring *member_ring,
                         const struct perf_event_header *header, struct hpci_exit *exit)
{
    const struct read_record *record = (const void *)header;
    bool leads = member_ring->member == 0;
    size_t count_at = leads ? HPCI_GROUP_COUNTS : 0;
    if (header->size < sizeof *record + (count_at + 1) * sizeof *record->words)
        return false;
    *exit = (struct hpci_exit){
        .task = {(int)record->pid, (int)record->tid},
        .group = member_ring->group,
        .member = member_ring->member,
        .count = record->words[count_at],
        .running = leads ? record->words[HPCI_GROUP_RUNNING] : 0,
    };
    return true;
}

static bool parse(const struct member_ring *member_ring, const struct perf_event_header *header,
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
    } else if (header->type != PERF_RECORD_READ || !parse_counts(member_ring, header, exit)) {
        return false;
    }
    return exit->task.pid > 0 && exit->task.tid > 0;
}

static void add_report(hpc_counters *set, size_t word, uint64_t amount)
{
    set->words.reported[word] += amount;
    hpci_raise_word(&set->words.now[word], set->words.reported[word]);
}

static void take_name(hpc_counters *set, const struct hpci_place *place,
                      const struct hpci_exit *news)
{
    struct hpci_set_part *part = set->parts.items[place->part];
    const uint64_t *parent = hpci_map_find(&set->following.threads, (uint64_t)news->started_by);
    if (part->described.id != news->task.tid)
        return;
    if (news->name[0])
        hpci_part_name(part, news->name);
    else if (parent)
        hpci_part_name_after(part, set->parts.items[set->places.items[*parent]->part]);
}

/* The reports add up to the thread's whole life, also the time before it was found. The first
 * group is of software events, and so ran whenever the thread did. */
static int take_exit(hpc_counters *set, const struct hpci_exit *exit)
{
    struct hpci_place *place = NULL;
    int status = set->running ? hpci_follow_thread(set, exit->task, &place) : 0;
    if (place && (exit->name[0] || exit->started_by))
        take_name(set, place, exit);
    if (status < 0 || !place || !place->is_new)
        return status;
    const struct hpci_place_group *groups = hpci_place_groups(set, place);
    add_report(set, groups[exit->group].word + HPCI_GROUP_COUNTS + exit->member, exit->count);
    add_report(set, groups[exit->group].word + HPCI_GROUP_RUNNING, exit->running);
    for (size_t g = 0; exit->group == 0 && g < place->perf.group_count; g++)
        add_report(set, groups[g].word + HPCI_GROUP_ENABLED, exit->running);
    return 0;
}

int hpci_exits_drain(hpc_counters *set)
{
    int status = 0;
    for (size_t i = 0; set->perf.exits && i < set->perf.exits->member_rings.count; i++) {
        struct member_ring *member_ring = &set->perf.exits->member_rings.items[i];
        const struct perf_event_header *record;
        struct hpci_exit exit;
        hpci_ring_refresh(&member_ring->ring);
        while (status == 0 && (record = hpci_ring_peek(&member_ring->ring)) != NULL) {
            if (parse(member_ring, record, &exit))
                status = take_exit(set, &exit);
            hpci_ring_consume(&member_ring->ring, record);
        }
    }
    return status;
}
