#include "event/probe.h"

#include "kernel/perf.h"
#include "machine/explain.h"

#include <errno.h>
#include <hpc/common.h>

enum {
    SLOTS_CONFIG = 0x400
};

static int open_and_close(const struct hpci_encoding *encoding, const struct hpci_attempt *attempt)
{
    struct perf_event_attr slots = *attempt->attr;
    int leader = -1;

    if (encoding->needs_slots) {
        slots.config = SLOTS_CONFIG;
        leader = hpci_perf_open(&slots, attempt->pid, attempt->cpu, -1, 0);
        if (leader < 0)
            return leader;
    }
    const int fd = hpci_perf_open(attempt->attr, attempt->pid, attempt->cpu, leader, 0);
    hpci_perf_close(fd);
    hpci_perf_close(leader);
    return fd < 0 ? fd : 0;
}

/* The clocks count kernel time whatever is excluded. Counter sets take switches and migrations
 * from the records that a user-mode event may ask for. */
static bool needs_no_kernel_mode(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE &&
           (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK ||
            attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
            attr->config == PERF_COUNT_SW_CPU_MIGRATIONS);
}

static int probe_encoding(const struct hpci_event *event, const struct hpci_encoding *encoding)
{
    struct perf_event_attr attr = encoding->attr;
    const bool uncore = encoding->kind == HPCI_PMU_UNCORE && encoding->cpus.count;
    const struct hpci_attempt attempt = {
        .attr = &attr, .pid = uncore ? -1 : 0, .cpu = uncore ? encoding->cpus.items[0] : -1};
    int flags = uncore ? HPC_VALUE_MACHINE_WIDE : 0;

    attr.disabled = 1;
    int status = open_and_close(encoding, &attempt);
    if ((status == -EACCES || status == -EPERM) && !event->mode_given && !encoding->no_exclude &&
        (!event->kernel_only || needs_no_kernel_mode(&attr))) {
        attr.exclude_kernel = attr.exclude_hv = 1;
        status = open_and_close(encoding, &attempt);
        flags |= needs_no_kernel_mode(&attr) ? 0 : HPC_VALUE_USER_ONLY;
    }
    return status < 0 ? hpci_explain_open(status, &attempt) : flags;
}

int hpci_event_probe(const struct hpci_event *event)
{
    int result = event->simulated ? HPC_VALUE_SIMULATED : 0;

    for (size_t i = 0; i < event->encoding_count; i++) {
        const int status = probe_encoding(event, &event->encodings[i]);
        /* One uncore box that opens is enough: others may have no device behind them. */
        if (event->machine_wide && status != -ENOENT && status != -EINVAL)
            return status;
        if (!event->machine_wide && status < 0)
            return status;
        result = status < 0 ? status : result | status;
    }
    return result;
}
