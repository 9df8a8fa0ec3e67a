#include "sample/descriptors.h"

#include "base/error.h"
#include "base/limits.h"
#include "kernel/perf.h"
#include "machine/explain.h"
#include "sample/decode.h"
#include "target/target.h"

enum {
    MOST_LISTINGS = 16, /* of a target whose threads keep starting */
};

/* One attempt at one set of sizes. */
struct job {
    struct hpci_descriptors *wiring;
    const struct hpci_sampled_event *recipe;
    const hpc_target *target;
    enum hpc_target_kind kind;
    /* Sees what the target does not: a thread runs in code that another thread mapped, or that was
     * mapped on a CPU that is not measured. */
    const hpc_target *surroundings;
    bool out_of_locked_memory;
};

struct place {
    int pid, cpu;
    bool inherit, cgroup;
};

static size_t ring_size(const struct hpci_sizes *sizes, enum hpci_record_role role)
{
    if (role == HPCI_ROLE_SAMPLES)
        return sizes->sample_ring;
    return role == HPCI_ROLE_SWITCH_STACKS ? sizes->switch_ring : sizes->side_ring;
}

static int add_channel(struct job *job, struct hpci_sample_ring model)
{
    struct hpci_sample_ring *channel = malloc(sizeof *channel);
    size_t size = ring_size(&job->wiring->sizes, model.role);

    if (!channel)
        return hpci_fail_memory();
    *channel = model;
    int status = hpci_ring_map(&channel->queue.ring, model.owner, size);
    if (status == -EPERM && hpci_raise_locked_memory_limit())
        status = hpci_ring_map(&channel->queue.ring, model.owner, size);
    job->out_of_locked_memory = status == -EPERM || status == -ENOMEM;
    if (status < 0)
        status = hpci_explain_mmap(status, size);
    else
        status = hpci_merge_add(&job->wiring->merge, &channel->queue);
    if (status < 0) {
        hpci_ring_unmap(&channel->queue.ring);
        free(channel);
    }
    return status;
}

/* The first event of a role in a place maps the ring, and the others write to it. */
static int connect_ring(struct job *job, const struct hpci_sample_attr *ask, struct place place,
                        int fd)
{
    struct hpci_descriptors *wiring = job->wiring;
    enum hpci_record_role role = ask->role == HPCI_ROLE_SWITCHES ? HPCI_ROLE_SIDE : ask->role;
    uint64_t key = (uint64_t)role << 32 | (uint32_t)(place.cpu >= 0 ? place.cpu : -place.pid);
    uint64_t *number = hpci_map_slot(&wiring->channels, key);

    if (!number)
        return hpci_fail_memory();
    if (*number == 0) {
        *number = wiring->merge.queues.count + 1;
        return add_channel(job, (struct hpci_sample_ring){.role = role,
                                                          .sample_type = ask->attr.sample_type,
                                                          .owner = fd});
    }
    const struct hpci_sample_ring *channel = (const void *)wiring->merge.queues.items[*number - 1];
    int status = hpci_perf_ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, (unsigned long)channel->owner);
    if (status < 0)
        return hpci_fail(-status, "the kernel does not let the events of CPU %d share a buffer: %s",
                         place.cpu, strerror(-status));
    return 0;
}

/* Only the first open bargains, so that all the descriptors of an ask mean the same. */
static int bargain(struct job *job, struct hpci_sample_attr *ask, struct place place)
{
    unsigned long flags = place.cgroup ? PERF_FLAG_PID_CGROUP : 0;
    bool waits_for_exec = job->kind == HPC_TARGET_COMMAND && hpci_target_held(job->target);
    bool paused = ask->role != HPCI_ROLE_SIDE && (job->recipe->flags & HPC_SAMPLER_PAUSED);
    int fd;

    ask->attr.inherit = place.inherit;
    ask->attr.enable_on_exec = waits_for_exec && !paused;
    ask->attr.disabled = waits_for_exec || ask->role != HPCI_ROLE_SIDE;
    do
        fd = hpci_perf_open(&ask->attr, place.pid, place.cpu, -1, flags);
    while (fd < 0 && !ask->accepted && hpci_sample_attr_relax(ask, -fd));
    return fd;
}

/* IBS cannot leave the kernel out, so the cause is the refusal that came before. */
static int explain_ibs_in_user_mode(struct hpci_attempt attempt)
{
    struct perf_event_attr both_modes = *attempt.attr;

    both_modes.exclude_kernel = 0;
    attempt.attr = &both_modes;
    return hpci_explain_open(EACCES, &attempt);
}

static int explain(const struct job *job, const struct hpci_sample_attr *ask, struct place place,
                   int error)
{
    const char *name = job->recipe->event.name;
    struct hpci_attempt attempt = {
        .event = name,
        .attr = &ask->attr,
        .pid = place.cgroup ? -1 : place.pid,
        .cpu = place.cpu,
        .cgroup = place.cgroup,
    };

    if (error == -EINVAL && ask->left_kernel && strcmp(hpci_sample_attr_method(ask), "IBS") == 0)
        return explain_ibs_in_user_mode(attempt);
    if (ask->encoding && ask->encoding->no_exclude && (error == -EINVAL || error == -EOPNOTSUPP))
        return hpci_fail(EOPNOTSUPP, "%s can be counted but not sampled; use `monster -e %s`", name,
                         name);
    return hpci_explain_open(error, &attempt);
}

static int open_at(struct job *job, struct hpci_sample_attr *ask, struct place place)
{
    struct hpci_descriptors *wiring = job->wiring;
    bool optional = ask->role == HPCI_ROLE_SWITCH_STACKS;

    if (optional && !wiring->has_switch_stacks)
        return 0;
    int fd = bargain(job, ask, place);
    /* The thread has ended, or the CPU has gone offline. */
    if (fd == -ESRCH || (fd == -ENODEV && ask->accepted))
        return 0;
    if (optional && !ask->accepted && (fd == -EACCES || fd == -EPERM)) {
        wiring->has_switch_stacks = false;
        return 0;
    }
    if (fd < 0)
        return explain(job, ask, place, fd);
    ask->accepted = true;
    if (HPCI_PUSH(&wiring->descriptors, (struct hpci_descriptor){fd, ask->role}) < 0) {
        hpci_perf_close(fd);
        return -ENOMEM;
    }
    return connect_ring(job, ask, place, fd);
}

/* An inherited event can be mapped only if it is bound to a CPU. */
static int open_on_cpus(struct job *job, struct hpci_sample_attr *ask, const hpc_target *target,
                        struct place place)
{
    const struct hpci_cpulist *own = ask->encoding ? &ask->encoding->cpus : NULL;
    const int *cpus = NULL;
    size_t count = hpci_target_cpus(target, &cpus);
    int status = 0;

    for (size_t i = 0; i < count && status >= 0; i++) {
        place.cpu = cpus[i];
        if (!own || own->count == 0 || hpci_cpulist_has(own, place.cpu))
            status = open_at(job, ask, place);
    }
    return status;
}

static int open_cpu_wide(struct job *job)
{
    struct place measured = {.pid = hpci_target_cgroup_fd(job->target)};
    int status = 0;

    measured.cgroup = measured.pid >= 0;
    HPCI_EACH(ask, &job->wiring->asks) {
        /* A thread that blocks on a measured CPU may resume on any other. */
        bool anywhere = ask->role == HPCI_ROLE_SWITCHES;
        if (ask->role == HPCI_ROLE_SIDE)
            status = open_on_cpus(job, ask, job->surroundings, (struct place){.pid = -1});
        else
            status = open_on_cpus(job, ask, anywhere ? job->surroundings : job->target, measured);
        if (status < 0)
            break;
    }
    return status;
}

/* A few chosen threads get a ring each: their periods then run on from CPU to CPU. */
static bool has_ring_per_thread(const hpc_target *target)
{
    const int *unused = NULL;
    size_t threads = hpc_target_threads(target, &unused);

    return threads > 0 && threads <= hpci_target_cpus(target, &unused);
}

static int open_on_thread(struct job *job, const hpc_target *target, int tid)
{
    struct place place = {tid, -1, .inherit = hpc_target_kind(target) != HPC_TARGET_THREADS};
    int status = 0;

    HPCI_EACH(ask, &job->wiring->asks) {
        if (target != (ask->role == HPCI_ROLE_SIDE ? job->surroundings : job->target))
            continue;
        if (ask->role == HPCI_ROLE_SAMPLES && has_ring_per_thread(target))
            status = open_at(job, ask, place);
        else
            status = open_on_cpus(job, ask, target, place);
        if (status < 0)
            break;
    }
    return status;
}

/* A thread whose fork the side has seen inherited the events, and would be sampled twice if it got
 * its own. The records stay in the rings. */
static int note_heirs(struct hpci_descriptors *wiring, struct hpci_map *covered)
{
    HPCI_EACH(queue, &wiring->merge.queues) {
        struct hpci_ring view = (*queue)->ring;
        struct hpci_decoded decoded;

        hpci_ring_refresh(&view);
        for (const struct perf_event_header *next; (next = hpci_ring_peek(&view));) {
            if (next->type == PERF_RECORD_FORK && hpci_decode(next, 0, &decoded) &&
                hpci_map_put(covered, (uint64_t)decoded.record.tid, 1) < 0)
                return -ENOMEM;
            view.tail += next->size;
        }
    }
    return 0;
}

/* Returns how many threads were not yet covered. */
static int open_new_threads(struct job *job, const hpc_target *target, struct hpci_map *covered)
{
    struct hpci_task *tasks = NULL;
    int count = hpci_target_tasks(target, &tasks), added = 0;
    int status = count < 0 || covered->count == 0 ? count : note_heirs(job->wiring, covered);

    for (int i = 0; i < count && status >= 0; i++) {
        if (hpci_map_find(covered, (uint64_t)tasks[i].tid))
            continue;
        status = hpci_map_put(covered, (uint64_t)tasks[i].tid, 1);
        if (status >= 0)
            status = open_on_thread(job, target, tasks[i].tid);
        added++;
    }
    free(tasks);
    return status < 0 ? status : added;
}

static int open_threads(struct job *job, const hpc_target *target)
{
    struct hpci_map covered = {0};
    int added = 1;

    for (int listing = 0; listing < MOST_LISTINGS && added > 0; listing++)
        added = open_new_threads(job, target, &covered);
    hpci_map_free(&covered);
    return added < 0 ? added : 0;
}

static int add_asks(struct job *job)
{
    struct hpci_descriptors *wiring = job->wiring;
    const struct hpci_sampled_event *recipe = job->recipe;
    const struct hpci_sizes *sizes = &wiring->sizes;
    bool switches = recipe->flags & HPC_SAMPLER_SWITCHES;
    bool threads_may_start = job->kind == HPC_TARGET_SELF || job->kind == HPC_TARGET_PROCESSES;
    const bool wanted[] = {
        [HPCI_ROLE_SIDE] = (recipe->flags & HPC_SAMPLER_MAPPINGS) || threads_may_start,
        [HPCI_ROLE_SWITCHES] = switches,
        [HPCI_ROLE_SWITCH_STACKS] = switches,
    };
    int status = 0;

    wiring->has_switch_stacks = switches;
    for (size_t i = 0; i < recipe->event.encoding_count && status >= 0; i++)
        status = HPCI_PUSH(&wiring->asks,
                           hpci_sample_attr_samples(recipe, recipe->event.encodings + i, sizes));
    for (enum hpci_record_role role = HPCI_ROLE_SIDE; role < HPCI_COUNT_OF(wanted) && status >= 0;
         role++)
        if (wanted[role])
            status = HPCI_PUSH(&wiring->asks, hpci_sample_attr_companion(recipe, role, sizes));
    return status;
}

static int check_something_samples(const struct job *job)
{
    HPCI_EACH(descriptor, &job->wiring->descriptors)
        if (descriptor->role == HPCI_ROLE_SAMPLES)
            return 0;
    if (job->kind == HPC_TARGET_CPUS || job->kind == HPC_TARGET_CGROUP)
        return hpci_fail(ENODEV, "none of the chosen CPUs has %s; choose CPUs of its core type",
                         job->recipe->event.name);
    return hpci_fail(ESRCH, "%s has already ended", hpc_target_name(job->target));
}

static int open_everything(struct job *job)
{
    int status = add_asks(job);

    job->out_of_locked_memory = false;
    if (status < 0)
        return status;
    if (job->kind == HPC_TARGET_CPUS || job->kind == HPC_TARGET_CGROUP) {
        status = open_cpu_wide(job);
    } else {
        status = open_threads(job, job->target);
        if (status >= 0 && job->surroundings != job->target)
            status = open_threads(job, job->surroundings);
    }
    return status < 0 ? status : check_something_samples(job);
}

static int open_largest(struct job *job, const struct hpc_sampler_opts *opts)
{
    const int *cpus = NULL;
    struct hpci_demand demand = {
        .rate = hpci_sampled_event_rate(job->recipe),
        .cpus = hpci_target_cpus(job->target, &cpus),
        .flags = opts->flags,
        .stack_bytes = opts->stack_bytes,
        .buffer_bytes = opts->buffer_bytes,
    };
    struct hpci_descriptors *wiring = job->wiring;

    if (!hpci_choose_sizes(&demand, 0, &wiring->sizes))
        return hpci_fail(EINVAL, "the buffer cannot hold two stack copies; make it larger");
    for (unsigned refusals = 1;; refusals++) {
        int status = open_everything(job);
        if (status >= 0)
            return 0;
        hpci_unwire(wiring, false);
        if (!job->out_of_locked_memory || !hpci_choose_sizes(&demand, refusals, &wiring->sizes))
            return status;
        wiring->cramped = true;
    }
}

int hpci_wire(struct hpci_descriptors *wiring, const struct hpci_sampled_event *recipe,
              const struct hpc_sampler_opts *opts)
{
    struct job job = {wiring, recipe, opts->target, hpc_target_kind(opts->target),
                      .surroundings = opts->target};
    struct hpc_target_opts around = {.size = sizeof around};
    hpc_target *surroundings = NULL;

    if (job.kind == HPC_TARGET_THREADS)
        around.pid_count = hpc_target_processes(job.target, &around.pids);
    else if (job.kind == HPC_TARGET_CPUS || job.kind == HPC_TARGET_CGROUP)
        around.cpus = "all";
    if (around.pid_count || around.cpus) {
        job.surroundings = surroundings = hpc_target_open(&around);
        if (!surroundings)
            return -errno;
    }
    int status = open_largest(&job, opts);
    hpc_target_close(surroundings);
    return status;
}

void hpci_unwire(struct hpci_descriptors *wiring, bool forked)
{
    HPCI_EACH(queue, &wiring->merge.queues) {
        if (forked)
            hpci_ring_forget(&(*queue)->ring);
        else
            hpci_ring_unmap(&(*queue)->ring);
        free(*queue);
    }
    HPCI_EACH(descriptor, &wiring->descriptors)
        hpci_perf_close(descriptor->fd);
    hpci_merge_free(&wiring->merge);
    hpci_map_free(&wiring->channels);
    HPCI_ARRAY_FREE(&wiring->descriptors);
    HPCI_ARRAY_FREE(&wiring->asks);
    *wiring = (struct hpci_descriptors){0};
}
