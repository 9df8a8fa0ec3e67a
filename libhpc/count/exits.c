#include "count/exits.h"

#include "kernel/perf.h"

#include <unistd.h>

/* A ring has one writer at a time only if it serves a single event, whose exits the kernel takes in
 * turn. So each member needs its own, and a process of many threads goes without. */
enum {
    MAX_RINGS = 128,
    RING_BYTES = 64 * 1024
};

struct outlet {
    int fd;
    struct hpci_ring ring;
    size_t group_offset, member;
};

struct hpci_exits {
    struct outlet outlets[MAX_RINGS];
    size_t count;
};

struct read_record {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t words[];
};

/* An inherited event may not be mapped, but it may write to the ring of one that is not. */
static bool open_outlet(struct outlet *outlet, int tid, int source_fd)
{
    const struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_DUMMY,
                                         .disabled = 1,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    outlet->fd = hpci_perf_open(&attr, tid, -1, -1, 0);
    if (outlet->fd < 0)
        return false;
    for (size_t size = RING_BYTES; size >= page_size; size /= 2)
        if (hpci_ring_map(&outlet->ring, outlet->fd, size) == 0)
            return hpci_perf_ioctl(source_fd, PERF_EVENT_IOC_SET_OUTPUT, outlet->fd) == 0;
    return false;
}

static bool listen_to(hpc_counters *set, const struct hpci_site *site)
{
    struct hpci_exits *exits = set->exits;
    for (size_t g = 0; g < site->group_count; g++) {
        const struct hpci_site_group *group = &hpci_site_groups(set, site)[g];
        for (size_t i = 0; group->fd >= 0 && i < group->bundle->members.count; i++) {
            if (exits->count == MAX_RINGS)
                return false;
            struct outlet *outlet = &exits->outlets[exits->count++];
            *outlet = (struct outlet){.group_offset = group->word - site->first_word, .member = i};
            if (!open_outlet(outlet, site->task.tid, group->fds[i]))
                return false;
        }
    }
    return true;
}

int hpci_exits_open(hpc_counters *set)
{
    set->exits = calloc(1, sizeof *set->exits);
    if (!set->exits)
        return hpci_fail_memory();
    HPCI_EACH(site, &set->sites)
        if ((*site)->role == HPCI_WHOLE && !listen_to(set, *site))
            break;
    return 0;
}

void hpci_exits_close(hpc_counters *set)
{
    for (size_t i = 0; set->exits && i < set->exits->count; i++) {
        struct outlet *outlet = &set->exits->outlets[i];
        if (hpci_forked(&set->guard))
            hpci_ring_forget(&outlet->ring);
        else
            hpci_ring_unmap(&outlet->ring);
        hpci_perf_close(outlet->fd);
    }
    free(set->exits);
    set->exits = NULL;
}

/* A leader reports in the form of a group, its own count first; the others report a count. */
static bool parse(const struct outlet *outlet, const struct perf_event_header *header,
                  struct hpci_exit *exit)
{
    const struct read_record *record = (const void *)header;
    bool leads = outlet->member == 0;
    size_t count_at = leads ? HPCI_GROUP_COUNTS : 0;
    if (header->type != PERF_RECORD_READ ||
        header->size < sizeof *record + (count_at + 1) * sizeof *record->words)
        return false;
    *exit = (struct hpci_exit){
        .task = {(int)record->pid, (int)record->tid},
        .group_offset = outlet->group_offset,
        .member = outlet->member,
        .count = record->words[count_at],
        .enabled = leads ? record->words[HPCI_GROUP_ENABLED] : 0,
        .running = leads ? record->words[HPCI_GROUP_RUNNING] : 0,
    };
    return exit->task.pid > 0 && exit->task.tid > 0;
}

int hpci_exits_drain(hpc_counters *set, int (*take)(hpc_counters *, const struct hpci_exit *))
{
    int status = 0;
    for (size_t i = 0; set->exits && i < set->exits->count; i++) {
        struct outlet *outlet = &set->exits->outlets[i];
        const struct perf_event_header *record;
        struct hpci_exit exit;
        if (!outlet->ring.control)
            continue;
        hpci_ring_refresh(&outlet->ring);
        while (status == 0 && (record = hpci_ring_peek(&outlet->ring)) != NULL) {
            if (parse(outlet, record, &exit))
                status = take(set, &exit);
            hpci_ring_consume(&outlet->ring, record);
        }
    }
    return status;
}
