#include "kernel/switch_log.h"

#include "base/clock.h"
#include "base/limits.h"
#include "base/procfs.h"
#include "kernel/perf.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    RING_BYTES = 256 * 1024, /* half of what any user may lock for each CPU */
    THREAD_SLOTS = 65536,
};

/* All records have this shape, and its size divides a page, so none straddles a ring's end. */
struct record {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t time;
    uint32_t cpu, reserved;
};

/* Mapped read-only, so that the kernel overwrites old records and its head counts them all. */
struct ring {
    int cpu;
    int fd;
    const struct perf_event_mmap_page *control;
    const struct record *records;
    uint64_t capacity, head, tail; /* in records */
};

struct last_seen {
    uint32_t tid, cpu;
};

struct hpci_switch_log {
    struct ring *rings;
    size_t ring_count;
    struct last_seen *threads; /* by tid modulo THREAD_SLOTS */
    struct hpci_switch_counts counts;
};

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

void hpci_switch_log_attr(struct perf_event_attr *attr)
{
    *attr = (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
        .context_switch = 1,
    };
}

static int map_ring(struct ring *ring)
{
    for (size_t size = RING_BYTES; size >= page_size();) {
        const char *base = mmap(NULL, page_size() + size, PROT_READ, MAP_SHARED, ring->fd, 0);
        if (base != MAP_FAILED) {
            ring->control = (const void *)base;
            ring->records = (const void *)(base + page_size());
            ring->capacity = size / sizeof(struct record);
            return 0;
        }
        if (errno != EPERM)
            return -errno;
        if (!hpci_raise_locked_memory_limit())
            size /= 2;
    }
    return -ENOBUFS;
}

/* The ring belongs to an event of the caller's that never runs, and so outlives any thread. */
static int open_ring(struct ring *ring, int cpu)
{
    struct perf_event_attr attr;
    hpci_switch_log_attr(&attr);
    attr.disabled = 1;
    attr.context_switch = 0;
    ring->cpu = cpu;
    ring->fd = hpci_perf_open(&attr, 0, cpu, -1, 0);
    return ring->fd < 0 ? ring->fd : map_ring(ring);
}

int hpci_switch_log_open(struct hpci_switch_log **opened, const int *cpus, size_t cpu_count)
{
    struct hpci_switch_log *log = calloc(1, sizeof *log);
    if (!log)
        return -ENOMEM;
    log->rings = calloc(cpu_count, sizeof *log->rings);
    log->threads = calloc(THREAD_SLOTS, sizeof *log->threads);
    int status = log->rings && log->threads ? 0 : -ENOMEM;
    for (size_t i = 0; i < cpu_count && status == 0; i++)
        status = open_ring(&log->rings[log->ring_count++], cpus[i]);
    if (status < 0)
        hpci_switch_log_close(log, false);
    else
        *opened = log;
    return status;
}

void hpci_switch_log_close(struct hpci_switch_log *log, bool forked)
{
    if (!log)
        return;
    for (size_t i = 0; i < log->ring_count; i++) {
        const struct ring *ring = &log->rings[i];
        if (ring->control && !forked)
            munmap((void *)ring->control, page_size() + ring->capacity * sizeof(struct record));
        hpci_perf_close(ring->fd);
    }
    free(log->rings);
    free(log->threads);
    free(log);
}

/* Returns whether the thread was last seen on another CPU. */
static bool note_cpu(struct hpci_switch_log *log, uint32_t tid, uint32_t cpu)
{
    struct last_seen *last = &log->threads[tid % THREAD_SLOTS];
    bool moved = last->tid == tid && last->cpu != cpu;
    *last = (struct last_seen){tid, cpu};
    return moved;
}

int hpci_switch_log_watch(struct hpci_switch_log *log, int pid, int tid, bool inherit,
                          bool awaits_exec, int *fds)
{
    struct perf_event_attr attr;
    hpci_switch_log_attr(&attr);
    attr.inherit = inherit;
    attr.disabled = attr.enable_on_exec = awaits_exec;
    for (size_t i = 0; i < log->ring_count; i++) {
        fds[i] = hpci_perf_open(&attr, tid, log->rings[i].cpu, -1, 0);
        if (fds[i] < 0)
            return fds[i];
        int status = hpci_perf_ioctl(fds[i], PERF_EVENT_IOC_SET_OUTPUT, log->rings[i].fd);
        if (status < 0)
            return status;
    }
    struct hpci_task_stat stat;
    if (!awaits_exec && hpci_proc_stat(pid, tid, &stat) == 0)
        note_cpu(log, (uint32_t)tid, (uint32_t)stat.cpu);
    return 0;
}

static void refresh(struct hpci_switch_log *log, struct ring *ring)
{
    ring->head =
        __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE) / sizeof(struct record);
    /* The oldest quarter of a full ring may be overwritten while it is being read. */
    uint64_t safe = ring->capacity / 4 * 3;
    if (ring->head - ring->tail > safe) {
        log->counts.records += ring->head - safe - ring->tail;
        ring->tail = ring->head - safe;
    }
}

static const struct record *oldest(const struct ring *ring)
{
    return &ring->records[ring->tail & (ring->capacity - 1)];
}

/* Migrations show only if the CPUs' records are taken in order of time. */
static struct ring *ring_with_oldest(struct hpci_switch_log *log, uint64_t before)
{
    struct ring *found = NULL;
    for (size_t i = 0; i < log->ring_count; i++) {
        struct ring *ring = &log->rings[i];
        if (ring->tail < ring->head && oldest(ring)->time < before) {
            found = ring;
            before = oldest(ring)->time;
        }
    }
    return found;
}

/* The time of the newest record that was there before any ring was refreshed. The caller's own
 * clock will not do: a time namespace shifts it. */
static uint64_t newest_time(struct hpci_switch_log *log)
{
    uint64_t newest = 0;
    for (size_t i = 0; i < log->ring_count; i++) {
        struct ring *ring = &log->rings[i];
        refresh(log, ring);
        uint64_t time = ring->records[(ring->head - 1) & (ring->capacity - 1)].time;
        if (time > newest)
            newest = time;
    }
    return newest;
}

struct hpci_switch_counts hpci_switch_log_read(struct hpci_switch_log *log)
{
    uint64_t limit = newest_time(log) + 1;
    for (size_t i = 0; i < log->ring_count; i++)
        refresh(log, &log->rings[i]);
    for (struct ring *ring; (ring = ring_with_oldest(log, limit)) != NULL; ring->tail++) {
        const struct record *record = oldest(ring);
        log->counts.records++;
        log->counts.records_seen++;
        log->counts.switches += (record->header.misc & PERF_RECORD_MISC_SWITCH_OUT) != 0;
        log->counts.migrations += note_cpu(log, record->tid, record->cpu);
    }
    return log->counts;
}
