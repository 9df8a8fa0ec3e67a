#include "sample/attributes.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "event/tracepoint.h"
#include "formula/plan.h"
#include "kernel/perf_abi.h"
#include "kernel/sysfs.h"
#include "sample/addresses.h"
#include "sample/registers.h"

#include <inttypes.h>
#include <sys/param.h>

enum {
    DEFAULT_FREQUENCY = 1000,
    SHORTEST_CLOCK_PERIOD = 10000, /* the kernel silently raises a shorter one */
    HIGHEST_PRECISION = 3,
    IBS_PERIOD_STEP = 16,
    SIDEBAND_WAKEUP_BYTES = 256, /* small, so that a mapped file is opened before it is deleted */
};

static bool is_clock(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE &&
           (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

static bool is_cycles(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE && (uint32_t)attr->config == PERF_COUNT_HW_CPU_CYCLES;
}

static bool has_ibs(void)
{
    return hpci_sysfs_probe(HPCI_PMU_DIR "/ibs_op") == 0;
}

/* AMD's driver hands a core event with any precision to IBS. */
static bool goes_to_ibs(const struct hpci_encoding *encoding, unsigned precision)
{
    return hpci_starts_with(encoding->pmu, "ibs_") ||
           (precision && encoding->kind == HPCI_PMU_CORE && has_ibs());
}

static int check_can_sample(const struct hpci_event *event)
{
    if (event->machine_wide)
        return hpci_fail(EOPNOTSUPP,
                         "Linux cannot sample %s: a memory controller, like any unit outside the "
                         "cores, does not know which code it serves; count it over time with "
                         "`monster -a -e %s`, or sample cache-misses",
                         event->name, event->name);
    if (event->encoding_count == 0 || event->encodings[0].needs_slots)
        return hpci_fail(EOPNOTSUPP, "%s can be counted but not sampled; use `monster -e %s`",
                         event->name, event->name);
    return 0;
}

/* Where neither the options nor the event's own terms give a rate. */
static void choose_default_rate(struct hpci_sampled_event *sampled)
{
    const struct perf_event_attr *attr = &sampled->event.encodings[0].attr;

    if (attr->freq)
        sampled->frequency =
            attr->sample_freq > UINT32_MAX ? UINT32_MAX : (uint32_t)attr->sample_freq;
    else if (attr->sample_period)
        sampled->period = attr->sample_period;
    else if (attr->type == PERF_TYPE_BREAKPOINT || attr->type == PERF_TYPE_TRACEPOINT ||
             (hpci_is_fault(attr) && (sampled->flags & HPC_SAMPLER_ADDRESSES)))
        sampled->period = 1;
    if (!sampled->period && !sampled->frequency)
        sampled->frequency = DEFAULT_FREQUENCY;
}

/* IBS drops the low bits of a period, which would make every weight wrong. */
static void fit_period_to_ibs(struct hpci_sampled_event *sampled)
{
    const struct hpci_encoding *encoding = &sampled->event.encodings[0];
    bool needs_precision = (sampled->flags & HPC_SAMPLER_ADDRESSES) && is_cycles(&encoding->attr);

    if (sampled->period && goes_to_ibs(encoding, encoding->attr.precise_ip || needs_precision))
        sampled->period = MAX(sampled->period / IBS_PERIOD_STEP, 1U) * IBS_PERIOD_STEP;
}

static int resolve_rate(struct hpci_sampled_event *sampled)
{
    if (sampled->period && sampled->frequency)
        return hpci_fail(EINVAL, "both a period and a frequency were given; choose one");
    if (sampled->period > INT64_MAX)
        return hpci_fail(EINVAL, "the period is too long; give one below 2^63");
    if (!sampled->period && !sampled->frequency)
        choose_default_rate(sampled);
    fit_period_to_ibs(sampled);

    long long limit = hpci_sysfs_number(100000, "/proc/sys/kernel/perf_event_max_sample_rate");
    if (limit > 0 && sampled->frequency > limit)
        sampled->frequency = (uint32_t)limit;
    if (sampled->is_clock && sampled->frequency)
        sampled->period = HPCI_SECOND / sampled->frequency;
    if (sampled->is_clock && sampled->period < SHORTEST_CLOCK_PERIOD)
        return hpci_fail(EINVAL,
                         "the period of %s is in nanoseconds, and %" PRIu64 " is shorter than the "
                         "kernel's timer can keep; give %d or more",
                         sampled->event.name, sampled->period, SHORTEST_CLOCK_PERIOD);
    return 0;
}

int hpci_sampled_event_init(struct hpci_sampled_event *sampled, const char *event,
                            const struct hpc_sampler_opts *opts)
{
    *sampled = (struct hpci_sampled_event){
        .period = opts->period, .frequency = opts->frequency, .flags = opts->flags};
    int status = hpci_plan_resolve_event(&sampled->event, event);
    if (status < 0)
        return status;
    status = check_can_sample(&sampled->event);
    if (status < 0)
        return status;
    if (opts->filter && !sampled->event.tracepoint)
        return hpci_fail(EINVAL, "%s is no tracepoint, so it takes no filter", sampled->event.name);
    if (opts->flags & HPC_SAMPLER_FIELDS)
        sampled->format = hpci_tracepoint_format(&sampled->event);
    sampled->is_clock = is_clock(&sampled->event.encodings[0].attr);
    return resolve_rate(sampled);
}

void hpci_sampled_event_free(struct hpci_sampled_event *sampled)
{
    hpci_event_free(&sampled->event);
    free(sampled->format);
    *sampled = (struct hpci_sampled_event){0};
}

bool hpci_samples_every_fault(const struct hpci_sampled_event *sampled)
{
    return (sampled->flags & HPC_SAMPLER_ADDRESSES) && sampled->period == 1 &&
           hpci_is_fault(&sampled->event.encodings[0].attr);
}

uint64_t hpci_sampled_event_rate(const struct hpci_sampled_event *sampled)
{
    if (sampled->is_clock)
        return (HPCI_SECOND + sampled->period - 1) / sampled->period;
    /* The kernel steers a software event towards its frequency too slowly to tame a burst. */
    return sampled->event.encodings[0].kind == HPCI_PMU_SOFTWARE ? 0 : sampled->frequency;
}

static void set_common(struct perf_event_attr *attr, size_t wakeup_bytes)
{
    attr->size = sizeof *attr;
    attr->disabled = 1;
    attr->sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
    attr->sample_id_all = 1;
    attr->read_format = PERF_FORMAT_TOTAL_TIME_RUNNING | HPCI_FORMAT_LOST;
    attr->use_clockid = 1;
    attr->clockid = CLOCK_MONOTONIC;
    attr->watermark = 1;
    attr->wakeup_watermark = (uint32_t)wakeup_bytes;
}

static void set_contents(struct perf_event_attr *attr, uint32_t flags, size_t stack_bytes)
{
    attr->sample_type |= PERF_SAMPLE_IP;
    if (flags & HPC_SAMPLER_CALLERS)
        attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
    if (flags & HPC_SAMPLER_STACK) {
        attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        attr->sample_regs_user = HPCI_REGISTER_MASK;
        attr->sample_stack_user = (uint32_t)stack_bytes;
    }
    attr->exclude_callchain_kernel = attr->exclude_kernel;
}

/* With a fixed period, PERF_SAMPLE_PERIOD would make a software event sample every occurrence. */
static void set_rate(struct perf_event_attr *attr, const struct hpci_sampled_event *sampled)
{
    attr->freq = sampled->period == 0;
    attr->sample_period = attr->freq ? sampled->frequency : sampled->period;
    if (attr->freq)
        attr->sample_type |= PERF_SAMPLE_PERIOD;
}

/* PEBS and IBS put their own address among the registers of the later interrupt, and the stack is
 * copied at the interrupt too, so unwinding goes wrong wherever a frame changed in between. A rare
 * event is worth that for its exact address; time is not. */
static bool prefers_whole_stacks(const struct hpci_sampled_event *sampled,
                                 const struct hpci_encoding *encoding)
{
    return (sampled->flags & HPC_SAMPLER_STACK) && !sampled->event.most_precise &&
           is_cycles(&encoding->attr);
}

/* Intel's driver accepts precise_ip for any event. One without PEBS then gives no samples or, from
 * Ice Lake on, skids as ever. It has a precise form of cycles, and AMD's refuses what IBS lacks. */
static bool can_be_precise(const struct hpci_encoding *encoding)
{
    return encoding->precision != HPCI_PRECISION_UNKNOWN || is_cycles(&encoding->attr) || has_ibs();
}

/* On AMD, precise cycles are IBS. */
static bool has_addresses_if_precise(const struct hpci_encoding *encoding)
{
    return has_ibs() ? is_cycles(&encoding->attr) && encoding->kind == HPCI_PMU_CORE
                     : hpci_is_pebs_memory_event(encoding);
}

/* All of an event's encodings ask for the same, since they may share a ring. */
static uint64_t address_fields(const struct hpci_sampled_event *sampled)
{
    const struct hpci_encoding *first = sampled->event.encodings;

    if (!(sampled->flags & HPC_SAMPLER_ADDRESSES))
        return 0;
    if (hpci_is_fault(&first->attr) || hpci_is_data_breakpoint(&first->attr))
        return PERF_SAMPLE_ADDR;
    for (const struct hpci_encoding *each = first; each < first + sampled->event.encoding_count;
         each++)
        if (has_addresses_if_precise(each) || strcmp(each->pmu, "ibs_op") == 0 ||
            (each->kind == HPCI_PMU_CORE && goes_to_ibs(each, each->attr.precise_ip)))
            return PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;
    return 0;
}

/* Arm's driver accepts precise_ip and ignores it, so only x86's core PMUs are asked. */
static bool seeks_precision(const struct hpci_sampled_event *sampled,
                            const struct hpci_encoding *encoding)
{
    bool user_chose = encoding->attr.precise_ip && !sampled->event.most_precise;

    if (!user_chose && address_fields(sampled) && has_addresses_if_precise(encoding))
        return true;
    return !user_chose && !prefers_whole_stacks(sampled, encoding) &&
           encoding->kind == HPCI_PMU_CORE && hpci_starts_with(encoding->pmu, "cpu") &&
           (sampled->event.most_precise || can_be_precise(encoding));
}

struct hpci_sample_attr hpci_sample_attr_samples(const struct hpci_sampled_event *sampled,
                                                 const struct hpci_encoding *encoding,
                                                 const struct hpci_sizes *sizes)
{
    const struct hpci_event *event = &sampled->event;
    struct hpci_sample_attr request = {
        .role = HPCI_ROLE_SAMPLES,
        .attr = encoding->attr,
        .encoding = encoding,
        .best_precision = seeks_precision(sampled, encoding) ? HIGHEST_PRECISION : 0,
        .may_leave_kernel = !event->mode_given && !event->kernel_only && !encoding->no_exclude,
    };

    set_common(&request.attr, sizes->sample_ring / 8);
    set_contents(&request.attr, sampled->flags, sizes->stack);
    if ((sampled->flags & HPC_SAMPLER_NO_KERNEL_CHAIN) && !(sampled->flags & HPC_SAMPLER_SWITCHES))
        request.attr.exclude_callchain_kernel = 1;
    set_rate(&request.attr, sampled);
    request.attr.sample_type |= address_fields(sampled) | (sampled->format ? PERF_SAMPLE_RAW : 0);
    request.has_aux_leader = (request.attr.sample_type & PERF_SAMPLE_DATA_SRC) &&
                             hpci_needs_aux_leader(encoding, &request.aux_config);
    if (request.has_aux_leader)
        request.attr.pinned = 0; /* only a leader may be */
    /* Unless IBS was asked for, the period counts for more than the precision. */
    if (request.best_precision && sampled->period % IBS_PERIOD_STEP && has_ibs())
        request.best_precision = 0;
    if (request.best_precision || event->most_precise)
        request.attr.precise_ip = request.best_precision ? HIGHEST_PRECISION : 0;
    if (sampled->is_clock)
        request.attr.exclude_idle = 1;
    return request;
}

static void set_sideband(struct perf_event_attr *attr, uint32_t flags)
{
    attr->task = 1;
    if (flags & HPC_SAMPLER_MAPPINGS) {
        attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = 1;
        attr->mmap_data = (flags & HPC_SAMPLER_ADDRESSES) != 0;
        hpci_attr_set_build_id(attr, true);
    }
}

struct hpci_sample_attr hpci_sample_attr_companion(const struct hpci_sampled_event *sampled,
                                                   enum hpci_record_role role,
                                                   const struct hpci_sizes *sizes)
{
    struct hpci_sample_attr request = {.role = role, .attr.type = PERF_TYPE_SOFTWARE};
    struct perf_event_attr *attr = &request.attr;

    if (role == HPCI_ROLE_SWITCH_STACKS) {
        attr->config = PERF_COUNT_SW_CONTEXT_SWITCHES;
        attr->sample_period = 1;
        set_common(attr, sizes->switch_ring / 8);
        set_contents(attr, sampled->flags, sizes->stack);
        attr->exclude_callchain_kernel = (sampled->flags & HPC_SAMPLER_NO_KERNEL_CHAIN) != 0;
        return request;
    }
    /* Waking the reader for every few switches would cause as many again. */
    bool busy = sampled->flags & HPC_SAMPLER_SWITCHES;
    attr->config = PERF_COUNT_SW_DUMMY;
    attr->exclude_kernel = attr->exclude_hv = 1;
    set_common(attr, busy ? sizes->sideband_ring / 8 : SIDEBAND_WAKEUP_BYTES);
    if (role == HPCI_ROLE_SIDEBAND)
        set_sideband(attr, sampled->flags);
    else
        attr->context_switch = 1;
    return request;
}

/* The members of a group must agree on their clock and on inheritance. */
struct perf_event_attr hpci_sample_attr_aux_leader(const struct hpci_sample_attr *request)
{
    struct perf_event_attr leader = request->attr;

    leader.config = request->aux_config;
    leader.config1 = leader.sample_period = leader.sample_type = leader.sample_regs_user = 0;
    leader.sample_stack_user = 0;
    leader.freq = 0;
    leader.precise_ip = 0;
    leader.pinned = request->encoding->attr.pinned;
    return leader;
}

/* Build IDs came with Linux 5.12, and the count of lost records with 6.0. */
static bool drop_newest_feature(struct perf_event_attr *attr)
{
    if (attr->read_format & HPCI_FORMAT_LOST)
        attr->read_format &= ~(uint64_t)HPCI_FORMAT_LOST;
    else if (hpci_attr_has_build_id(attr))
        hpci_attr_set_build_id(attr, false);
    else
        return false;
    return true;
}

bool hpci_sample_attr_relax(struct hpci_sample_attr *request, int error)
{
    struct perf_event_attr *attr = &request->attr;

    if (error == ESRCH || error == EMFILE || error == ENFILE)
        return false;
    if (error == EACCES && request->may_leave_kernel && !request->left_kernel) {
        attr->exclude_kernel = attr->exclude_hv = attr->exclude_callchain_kernel = 1;
        request->left_kernel = true;
        return true;
    }
    /* Most tracepoints show their fields only to CAP_PERFMON, or at perf_event_paranoid -1. */
    if (error == EPERM && (attr->sample_type & PERF_SAMPLE_RAW)) {
        attr->sample_type &= ~(uint64_t)PERF_SAMPLE_RAW;
        return true;
    }
    if (request->best_precision &&
        attr->precise_ip > (request->encoding->precision == HPCI_PRECISION_REQUIRED)) {
        attr->precise_ip--;
        return true;
    }
    if (error != EINVAL || !drop_newest_feature(attr))
        return false;
    if (request->best_precision)
        attr->precise_ip = HIGHEST_PRECISION;
    return true;
}

const char *hpci_sample_attr_method(const struct hpci_sample_attr *request)
{
    if (request->encoding->kind == HPCI_PMU_SOFTWARE)
        return is_clock(&request->attr) ? "timer" : "software";
    if (goes_to_ibs(request->encoding, request->attr.precise_ip))
        return "IBS";
    return request->attr.precise_ip && hpci_starts_with(request->encoding->pmu, "cpu")
               ? "PEBS"
               : "interrupt";
}

/* A timer lands after a slow instruction as a counter does; other software events do not skid. */
uint32_t hpci_sample_attr_precision(const struct hpci_sample_attr *request)
{
    if (request->encoding->kind == HPCI_PMU_SOFTWARE)
        return is_clock(&request->attr) ? 0 : HIGHEST_PRECISION;
    if (hpci_starts_with(request->encoding->pmu, "ibs_"))
        return 2;
    return hpci_starts_with(request->encoding->pmu, "cpu") ? request->attr.precise_ip : 0;
}

uint32_t hpci_sample_attr_address_traits(const struct hpci_sample_attr *request)
{
    const struct hpci_encoding *encoding = request->encoding;
    uint64_t fields = request->attr.sample_type;

    if (!(fields & PERF_SAMPLE_DATA_SRC))
        return fields & PERF_SAMPLE_ADDR ? HPC_SAMPLER_HAS_ADDRESSES : 0;
    if (!hpci_sample_attr_precision(request))
        return 0;
    if (goes_to_ibs(encoding, request->attr.precise_ip) || hpci_is_load_latency_event(encoding))
        return HPC_SAMPLER_HAS_ADDRESSES | HPC_SAMPLER_HAS_LATENCY;
    return hpci_is_pebs_memory_event(encoding) ? HPC_SAMPLER_HAS_ADDRESSES : 0;
}
