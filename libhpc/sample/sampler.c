#include <hpc/sampler.h>

#include "base/error.h"
#include "base/opts.h"
#include "kernel/descriptor.h"
#include "kernel/fork_guard.h"
#include "kernel/interruptions.h"
#include "kernel/perf.h"
#include "sample/stream.h"
#include "target/target.h"

#include <sys/syscall.h>
#include <unistd.h>

enum {
    KNOWN_FLAGS = 2 * HPC_SAMPLER_FIELDS - 1,
    LARGEST_BUFFER = 1 << 30,
};

struct hpc_sampler {
    struct hpci_sampled_event sampled;
    struct hpci_descriptors descriptors;
    struct hpci_stream stream;
    hpc_target *own_target;
    struct hpci_fork_guard fork_guard;
    struct hpc_sampler_info info;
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
        const int tid = (int)syscall(SYS_gettid);
        struct hpc_target_opts thread = {.size = sizeof thread, .tids = &tid, .tid_count = 1};
        opts->target = sampler->own_target = hpc_target_open(&thread);
    }
    sampler->stream.target = opts->target;
    return sampler->stream.target ? 0 : -errno;
}

static int attach_event(hpc_sampler *sampler, const char *event,
                        const struct hpc_sampler_opts *opts)
{
    hpci_sampled_event_free(&sampler->sampled);
    int status = hpci_sampled_event_init(&sampler->sampled, event, opts);
    return status < 0 ? status
                      : hpci_descriptors_open(&sampler->descriptors, &sampler->sampled, opts);
}

static int attach_time(hpc_sampler *sampler, const struct hpc_sampler_opts *opts)
{
    int status = attach_event(sampler, "cycles", opts);
    bool no_cycles = status == -ENOENT || status == -EOPNOTSUPP || status == -ENODEV ||
                     status == -EINVAL || status == -EBUSY || status == -ENXIO;

    return no_cycles ? attach_event(sampler, "cpu-clock", opts) : status;
}

/* With several core types, the least precise speaks for all. */
static void describe(hpc_sampler *sampler)
{
    struct hpci_descriptors *descriptors = &sampler->descriptors;
    struct hpc_sampler_info *info = &sampler->info;

    *info = (struct hpc_sampler_info){
        .event = sampler->sampled.event.name,
        .format = sampler->sampled.format,
        .period = sampler->sampled.period,
        .frequency = sampler->sampled.frequency,
        .stack_bytes = descriptors->sizes.stack,
        .buffer_bytes = descriptors->sizes.sample_ring,
        .traits = (sampler->sampled.is_clock ? HPC_SAMPLER_IS_CLOCK : 0) |
                  (descriptors->cramped ? HPC_SAMPLER_IS_CRAMPED : 0) |
                  (descriptors->has_switch_stacks ? HPC_SAMPLER_HAS_SWITCH_STACKS : 0),
    };
    HPCI_EACH(request, &descriptors->requests) {
        if (request->role != HPCI_ROLE_SAMPLES || !request->accepted)
            continue;
        if (!info->method || hpci_sample_attr_precision(request) < info->precision) {
            info->method = hpci_sample_attr_method(request);
            info->precision = hpci_sample_attr_precision(request);
        }
        info->traits |= request->left_kernel ? HPC_SAMPLER_IS_USER_ONLY : 0;
        info->traits |= hpci_sample_attr_address_traits(request);
        info->traits |= request->attr.sample_type & PERF_SAMPLE_RAW ? HPC_SAMPLER_HAS_FIELDS : 0;
    }
}

/* Before anything is sampled. Threads that inherit an event use its filter. */
static int set_filter(const hpc_sampler *sampler, const char *filter)
{
    HPCI_EACH(descriptor, &sampler->descriptors.list) {
        if (descriptor->role != HPCI_ROLE_SAMPLES)
            continue;
        int status =
            hpci_perf_ioctl(descriptor->fd, PERF_EVENT_IOC_SET_FILTER, (unsigned long)filter);
        if (status < 0)
            return hpci_fail(-status,
                             "the kernel refuses the filter \"%s\" for %s (%s); use the fields in "
                             "its format file",
                             filter, sampler->sampled.event.name, strerror(-status));
    }
    return 0;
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
    if (status >= 0 && opts.filter)
        status = set_filter(sampler, opts.filter);
    if (status >= 0)
        status = hpci_stream_open(&sampler->stream);
    sampler->stream.existing.wants_data = status >= 0 && (opts.flags & HPC_SAMPLER_ADDRESSES);
    /* After the attach, so that no mapping falls between the two. */
    if (status >= 0 && (opts.flags & HPC_SAMPLER_MAPPINGS))
        status = hpci_existing_read(&sampler->stream.existing, sampler->stream.target);
    if (status >= 0)
        describe(sampler);
    return status;
}

hpc_sampler *hpc_sampler_open(const char *event, const struct hpc_sampler_opts *opts)
{
    HPCI_DEFER_CANCELLATION();
    hpc_sampler *sampler = calloc(1, sizeof *sampler);

    if (!sampler) {
        hpci_fail_memory();
        return NULL;
    }
    hpci_fork_guard_set(&sampler->fork_guard);
    sampler->stream = (struct hpci_stream){
        .sampled = &sampler->sampled, .descriptors = &sampler->descriptors, .epoll = -1};
    int status = set_up(sampler, event, opts);
    if (status >= 0)
        return sampler;
    hpc_sampler_close(sampler);
    errno = -status;
    return NULL;
}

static int check_owner(const hpc_sampler *sampler)
{
    if (!hpci_forked(&sampler->fork_guard))
        return 0;
    return hpci_fail(EPERM, "this sampler belongs to the parent process; open one after the fork");
}

static int switch_all(hpc_sampler *sampler, unsigned long request)
{
    HPCI_EACH(descriptor, &sampler->descriptors.list) {
        if (descriptor->role == HPCI_ROLE_SIDEBAND)
            continue;
        int status = hpci_perf_ioctl(descriptor->fd, request, 0);
        if (status == -EBADF)
            return hpci_fail_closed("the sampler");
        if (status < 0)
            return hpci_fail(-status, "cannot start or stop sampling %s: %s", sampler->info.event,
                             strerror(-status));
    }
    return 0;
}

static bool starts_at_exec(const hpc_sampler *sampler)
{
    return sampler->descriptors.requests.items[0].attr.enable_on_exec &&
           hpci_target_held(sampler->stream.target);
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
    sampler->stream.round = HPCI_ROUND_NONE;
    return switch_all(sampler, PERF_EVENT_IOC_DISABLE);
}

int hpc_sampler_next(hpc_sampler *sampler, const struct hpc_record **record, int timeout_ms)
{
    int status = check_owner(sampler);

    if (status < 0)
        return status;
    if (!hpci_stream_next(&sampler->stream, timeout_ms))
        return hpci_fd_checked(sampler->stream.epoll) < 0 ? hpci_fail_closed("the sampler") : 0;
    *record = &sampler->stream.current.record;
    return 1;
}

int hpc_sampler_fd(const hpc_sampler *sampler)
{
    int status = check_owner(sampler);

    return status < 0 ? status : sampler->stream.epoll;
}

const struct hpc_sampler_info *hpc_sampler_status(hpc_sampler *sampler)
{
    if (check_owner(sampler) < 0)
        return NULL;
    hpci_stream_account(&sampler->stream, &sampler->info);
    return &sampler->info;
}

void hpc_sampler_close(hpc_sampler *sampler)
{
    HPCI_DEFER_CANCELLATION();
    if (!sampler)
        return;
    hpci_stream_close(&sampler->stream);
    hpci_descriptors_close(&sampler->descriptors, hpci_forked(&sampler->fork_guard));
    hpci_sampled_event_free(&sampler->sampled);
    hpc_target_close(sampler->own_target);
    free(sampler);
}
