#include <hpc/sampler.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/opts.h"
#include "kernel/perf.h"
#include "sample/existing.h"
#include "sample/wiring.h"
#include "target/target.h"

#include <sys/epoll.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    KNOWN_FLAGS = 2 * HPC_SAMPLER_PAUSED - 1,
    LARGEST_BUFFER = 1 << 30,
    LONGEST_NAP_MS = 50, /* the kernel wakes us only for a ring that is filling */
};

enum round {
    ROUND_NONE,
    ROUND_WAITING,  /* begun by a call with a timeout */
    ROUND_DRAINING, /* begun by a call without one, which is told of its end */
};

struct hpc_sampler {
    struct hpci_recipe recipe;
    struct hpci_wiring wiring;
    struct hpci_existing existing;
    const hpc_target *target;
    hpc_target *own_target;
    pid_t process;
    int epoll;
    enum round round;
    struct hpci_decoded current;
    struct hpc_sampler_info info;
    uint64_t lost_samples, lost_others; /* as the rings have reported */
    uint64_t dropped_by_hardware;
};

static int check_opts(const struct hpc_sampler_opts *opts)
{
    if (opts->flags & ~(uint32_t)KNOWN_FLAGS)
        return hpci_fail(EINVAL, "this libhpc lacks the sampler flags %#x; install a newer one",
                         opts->flags & ~(uint32_t)KNOWN_FLAGS);
    if (opts->stack_bytes > HPCI_MAX_STACK_BYTES)
        return hpci_fail(EINVAL, "the kernel copies at most %d bytes of stack; ask for fewer",
                         HPCI_MAX_STACK_BYTES);
    if (opts->buffer_bytes > LARGEST_BUFFER)
        return hpci_fail(EINVAL, "a buffer holds at most 1 GiB; ask for a smaller one");
    return 0;
}

static int choose_target(hpc_sampler *sampler, struct hpc_sampler_opts *opts)
{
    if (!opts->target) {
        const int tid = gettid();
        struct hpc_target_opts thread = {.size = sizeof thread, .tids = &tid, .tid_count = 1};
        opts->target = sampler->own_target = hpc_target_open(&thread);
    }
    sampler->target = opts->target;
    return sampler->target ? 0 : -errno;
}

static int attach_event(hpc_sampler *sampler, const char *event,
                        const struct hpc_sampler_opts *opts)
{
    hpci_recipe_free(&sampler->recipe);
    int status = hpci_recipe_init(&sampler->recipe, event, opts);
    return status < 0 ? status : hpci_wire(&sampler->wiring, &sampler->recipe, opts);
}

static int attach_time(hpc_sampler *sampler, const struct hpc_sampler_opts *opts)
{
    int status = attach_event(sampler, "cycles", opts);
    bool no_cycles = status == -ENOENT || status == -EOPNOTSUPP || status == -ENODEV ||
                     status == -EINVAL || status == -EBUSY || status == -ENXIO;

    return no_cycles ? attach_event(sampler, "cpu-clock", opts) : status;
}

/* Edge-triggered, because a descriptor whose thread has ended stays readable for good, while the
 * threads that share its ring go on waking it. */
static int watch_rings(hpc_sampler *sampler)
{
    sampler->epoll = epoll_create1(EPOLL_CLOEXEC);
    if (sampler->epoll < 0)
        return hpci_fail_errno("cannot make a descriptor to wait for samples on");
    HPCI_EACH(queue, &sampler->wiring.merge.queues) {
        const struct hpci_channel *channel = (const void *)*queue;
        struct epoll_event interest = {.events = EPOLLIN | EPOLLET};
        if (epoll_ctl(sampler->epoll, EPOLL_CTL_ADD, channel->owner, &interest) < 0)
            return hpci_fail_errno("cannot wait for samples");
    }
    return 0;
}

/* With several core types, the least precise speaks for all. */
static void describe(hpc_sampler *sampler)
{
    struct hpci_wiring *wiring = &sampler->wiring;
    struct hpc_sampler_info *info = &sampler->info;

    *info = (struct hpc_sampler_info){
        .event = sampler->recipe.event.name,
        .period = sampler->recipe.period,
        .frequency = sampler->recipe.frequency,
        .stack_bytes = wiring->sizes.stack,
        .buffer_bytes = wiring->sizes.sample_ring,
        .traits = (sampler->recipe.is_clock ? HPC_SAMPLER_IS_CLOCK : 0) |
                  (wiring->cramped ? HPC_SAMPLER_IS_CRAMPED : 0) |
                  (wiring->has_switch_stacks ? HPC_SAMPLER_HAS_SWITCH_STACKS : 0),
    };
    HPCI_EACH(ask, &wiring->asks) {
        if (ask->role != HPCI_ROLE_SAMPLES || !ask->accepted)
            continue;
        if (!info->method || hpci_ask_precision(ask) < info->precision) {
            info->method = hpci_ask_method(ask);
            info->precision = hpci_ask_precision(ask);
        }
        info->traits |= ask->left_kernel ? HPC_SAMPLER_IS_USER_ONLY : 0;
    }
}

static int set_up(hpc_sampler *sampler, const char *event, const struct hpc_sampler_opts *given)
{
    struct hpc_sampler_opts opts;
    int status = hpci_opts_copy(&opts, sizeof opts, given);

    if (status >= 0)
        status = check_opts(&opts);
    if (status >= 0)
        status = choose_target(sampler, &opts);
    if (status >= 0)
        status = event ? attach_event(sampler, event, &opts) : attach_time(sampler, &opts);
    if (status >= 0)
        status = watch_rings(sampler);
    /* After the attach, so that no mapping falls between the two. */
    if (status >= 0 && (opts.flags & HPC_SAMPLER_MAPPINGS))
        status = hpci_existing_read(&sampler->existing, sampler->target);
    if (status >= 0)
        describe(sampler);
    return status;
}

hpc_sampler *hpc_sampler_open(const char *event, const struct hpc_sampler_opts *opts)
{
    hpc_sampler *sampler = calloc(1, sizeof *sampler);

    if (!sampler) {
        hpci_fail_memory();
        return NULL;
    }
    sampler->process = getpid();
    sampler->epoll = -1;
    int status = set_up(sampler, event, opts);
    if (status >= 0)
        return sampler;
    hpc_sampler_close(sampler);
    errno = -status;
    return NULL;
}

static int check_owner(const hpc_sampler *sampler)
{
    if (sampler->process == getpid())
        return 0;
    return hpci_fail(EPERM, "this sampler belongs to the parent process; open one after the fork");
}

static int switch_all(hpc_sampler *sampler, unsigned long request)
{
    HPCI_EACH(descriptor, &sampler->wiring.descriptors) {
        if (descriptor->role == HPCI_ROLE_SIDE)
            continue;
        int status = hpci_perf_ioctl(descriptor->fd, request, 0);
        if (status < 0)
            return hpci_fail(-status, "cannot start or stop sampling %s: %s", sampler->info.event,
                             strerror(-status));
    }
    return 0;
}

static bool starts_at_exec(const hpc_sampler *sampler)
{
    return sampler->wiring.asks.items[0].attr.enable_on_exec && hpci_target_held(sampler->target);
}

int hpc_sampler_start(hpc_sampler *sampler)
{
    int status = check_owner(sampler);

    if (status < 0 || starts_at_exec(sampler))
        return status;
    return switch_all(sampler, PERF_EVENT_IOC_ENABLE);
}

int hpc_sampler_stop(hpc_sampler *sampler)
{
    int status = check_owner(sampler);

    if (status < 0)
        return status;
    if (starts_at_exec(sampler))
        return hpci_fail(EINVAL, "the sampler is set to start at the command's exec; open it with "
                                 "HPC_SAMPLER_PAUSED instead");
    sampler->round = ROUND_NONE;
    return switch_all(sampler, PERF_EVENT_IOC_DISABLE);
}

static void finish_sample(hpc_sampler *sampler, const struct hpci_channel *channel)
{
    struct hpci_decoded *current = &sampler->current;

    if (channel->role == HPCI_ROLE_SWITCH_STACKS) {
        current->record.type = HPC_RECORD_SWITCH_STACK;
        current->sample.period = 1;
        return;
    }
    if (sampler->recipe.period)
        current->sample.period = sampler->recipe.period;
    sampler->info.samples++;
}

static bool has_samples(enum hpci_role role)
{
    return role == HPCI_ROLE_SAMPLES || role == HPCI_ROLE_SWITCH_STACKS;
}

static void count_loss(hpc_sampler *sampler, const struct hpci_channel *channel)
{
    uint64_t lost = sampler->current.record.lost;

    if (channel->queue.first->type == PERF_RECORD_LOST_SAMPLES)
        sampler->dropped_by_hardware += lost;
    else if (has_samples(channel->role))
        sampler->lost_samples += lost;
    else
        sampler->lost_others += lost;
}

/* Switches are watched on the other CPUs too, but only for the threads that resume there. */
static bool is_measured_cpu(const hpc_sampler *sampler, uint32_t cpu)
{
    struct hpci_cpulist cpus = {0};
    const int *items = NULL;

    cpus.count = hpc_target_cpus(sampler->target, &items);
    cpus.items = (int *)items;
    return hpci_cpulist_has(&cpus, (int)cpu);
}

/* Returns whether the record is one for the caller. */
static bool take_record(hpc_sampler *sampler, const struct hpci_channel *channel)
{
    const struct hpc_record *record = &sampler->current.record;

    sampler->info.throttles += channel->queue.first->type == PERF_RECORD_THROTTLE;
    if (!hpci_decode(channel->queue.first, channel->sample_type, &sampler->current))
        return false;
    switch (record->type) {
    case HPC_RECORD_SAMPLE:
        finish_sample(sampler, channel);
        return true;
    case HPC_RECORD_LOST:
        count_loss(sampler, channel);
        return true;
    case HPC_RECORD_FORK:
    case HPC_RECORD_EXIT:
        return sampler->recipe.flags & HPC_SAMPLER_MAPPINGS;
    case HPC_RECORD_BLOCKED:
    case HPC_RECORD_PREEMPTED:
        return is_measured_cpu(sampler, record->cpu);
    default:
        return true;
    }
}

static bool continue_round(hpc_sampler *sampler)
{
    for (struct hpci_merge_queue *queue; (queue = hpci_merge_next(&sampler->wiring.merge));)
        if (take_record(sampler, (const struct hpci_channel *)queue))
            return true;
    sampler->round = ROUND_NONE;
    return false;
}

/* Waits for a ring to wake us, and clears the wake-ups. False if a signal came. */
static bool nap(hpc_sampler *sampler, int timeout_ms)
{
    struct epoll_event ready[64];
    int count = epoll_wait(sampler->epoll, ready, HPCI_COUNT_OF(ready), timeout_ms);

    while (count == HPCI_COUNT_OF(ready))
        count = epoll_wait(sampler->epoll, ready, HPCI_COUNT_OF(ready), 0);
    return count >= 0;
}

static bool begin_rounds(hpc_sampler *sampler, int timeout_ms)
{
    uint64_t deadline = hpci_now() + (uint64_t)MAX(timeout_ms, 0) * HPCI_MILLISECOND;

    for (int nap_ms = 0; nap(sampler, nap_ms);) {
        sampler->round = timeout_ms == 0 ? ROUND_DRAINING : ROUND_WAITING;
        hpci_merge_begin(&sampler->wiring.merge);
        if (continue_round(sampler))
            return true;
        uint64_t now = hpci_now();
        if (timeout_ms >= 0 && now >= deadline)
            break;
        uint64_t left_ms = timeout_ms < 0 ? UINT64_MAX : (deadline - now) / HPCI_MILLISECOND + 1;
        nap_ms = (int)MIN(left_ms, (uint64_t)LONGEST_NAP_MS);
    }
    return false;
}

static bool find_next(hpc_sampler *sampler, int timeout_ms)
{
    enum round round = sampler->round;

    if (hpci_existing_next(&sampler->existing, &sampler->current))
        return true;
    if (round != ROUND_NONE && continue_round(sampler))
        return true;
    if (round == ROUND_DRAINING && timeout_ms == 0)
        return false;
    return begin_rounds(sampler, timeout_ms);
}

int hpc_sampler_next(hpc_sampler *sampler, const struct hpc_record **record, int timeout_ms)
{
    int status = check_owner(sampler);

    if (status < 0 || !find_next(sampler, timeout_ms))
        return status;
    *record = &sampler->current.record;
    return 1;
}

int hpc_sampler_fd(hpc_sampler *sampler)
{
    int status = check_owner(sampler);

    return status < 0 ? status : sampler->epoll;
}

static bool may_have_overflowed(hpc_sampler *sampler)
{
    HPCI_EACH(queue, &sampler->wiring.merge.queues) {
        struct hpci_ring view = (*queue)->ring;

        hpci_ring_refresh(&view);
        if (view.was_full && has_samples(((const struct hpci_channel *)*queue)->role))
            return true;
    }
    return false;
}

/* A ring reports a loss only once a later record fits, so the kernel's own totals are the fuller,
 * where it keeps them. */
const struct hpc_sampler_info *hpc_sampler_status(hpc_sampler *sampler)
{
    struct hpc_sampler_info *info = &sampler->info;
    uint64_t lost_samples = 0, lost_others = 0;

    if (check_owner(sampler) < 0)
        return NULL;
    info->events = info->running_ns = 0;
    HPCI_EACH(descriptor, &sampler->wiring.descriptors) {
        struct {
            uint64_t count, running, lost;
        } reading = {0};
        if (hpci_perf_read(descriptor->fd, &reading, sizeof reading) <= 0)
            continue;
        *(has_samples(descriptor->role) ? &lost_samples : &lost_others) += reading.lost;
        if (descriptor->role == HPCI_ROLE_SAMPLES) {
            info->events += reading.count;
            info->running_ns += reading.running;
        }
    }
    /* The totals also hold samples that the kernel skips, as it may with a very fast timer. */
    bool overflowed = may_have_overflowed(sampler);
    info->lost_samples = MAX(overflowed ? lost_samples : 0, sampler->lost_samples);
    info->skipped = (overflowed ? 0 : lost_samples) + sampler->dropped_by_hardware;
    info->lost_others = MAX(lost_others, sampler->lost_others);
    return info;
}

void hpc_sampler_close(hpc_sampler *sampler)
{
    if (!sampler)
        return;
    hpci_close(&sampler->epoll);
    hpci_unwire(&sampler->wiring, sampler->process != getpid());
    hpci_existing_free(&sampler->existing);
    hpci_recipe_free(&sampler->recipe);
    hpc_target_close(sampler->own_target);
    free(sampler);
}
