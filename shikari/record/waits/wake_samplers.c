#include "shikari/record/waits/wake_samplers.h"

#include "base/error.h"

#include <string.h>
#include <sys/stat.h>

#define WAKING "sched:sched_waking"

/* common_flags has 0x08 in a hard interrupt, 0x10 in a soft one, and 0x40 in an NMI. */
#define IN_INTERRUPT "common_flags & 0x58"
#define IN_HARD_INTERRUPT "common_flags & 0x48"

#define FIRST_PID_NAMESPACE 0xeffffffcU /* its inode */

enum {
    WAKER_STACK_BYTES = 15872 /* with the rest of the sample, 16 KiB */
};

static bool is_in_pid_namespace(void)
{
    struct stat namespace;

    return stat("/proc/self/ns/pid", &namespace) == 0 && namespace.st_ino != FIRST_PID_NAMESPACE;
}

static int add(struct samplers *samplers, const char *event, struct hpc_sampler_opts opts)
{
    opts.flags |= HPC_SAMPLER_FIELDS;
    return samplers_add(samplers, event, opts);
}

static int find_field(hpc_sampler *sampler, bool common, const char *name,
                      struct tracepoint_field *found)
{
    tracepoint_fields fields = {0};
    int status = tracepoint_read_fields(hpc_sampler_status(sampler), common, &fields);

    HPCI_EACH(field, &fields)
        if (strcmp(field->name, name) == 0)
            *found = *field;
    HPCI_ARRAY_FREE(&fields);
    if (status >= 0 && !found->size)
        return hpci_fail(ENOENT, "this kernel's " WAKING " has no field %s", name);
    return status;
}

static int add_machine_wide(struct wake_samplers *wakes, struct samplers *samplers)
{
    wakes->machine = hpc_target_open(
        &(struct hpc_target_opts){.size = sizeof(struct hpc_target_opts), .cpus = "all"});
    if (!wakes->machine)
        return -errno;
    int status =
        add(samplers, WAKING,
            (struct hpc_sampler_opts){.target = wakes->machine, .filter = "!(" IN_INTERRUPT ")"});
    if (status >= 0)
        status = find_field(samplers->all[wakes->first], false, "pid", &wakes->woken);
    if (status >= 0)
        status = find_field(samplers->all[wakes->first], true, "common_pid", &wakes->own);
    if (status >= 0)
        status = add(samplers, WAKING,
                     (struct hpc_sampler_opts){.target = wakes->machine,
                                               .flags = HPC_SAMPLER_CALLERS,
                                               .filter = IN_INTERRUPT});
    return status;
}

int wake_samplers_open(struct wake_samplers *wakes, struct samplers *samplers,
                       const hpc_target *target, const struct source_request *request)
{
    const struct hpc_sampler_opts with_stacks = {
        .target = target,
        .flags = HPC_SAMPLER_FIELDS,
        .stack_bytes = WAKER_STACK_BYTES,
        .filter = "!(" IN_HARD_INTERRUPT ")",
    };

    wakes->first = samplers->count;
    wakes->has_ids = is_in_pid_namespace();
    int status = add_machine_wide(wakes, samplers);
    if (status >= 0 && wakes->has_ids)
        status = add(samplers, "sched:sched_switch", (struct hpc_sampler_opts){.target = target});
    if (status >= 0)
        status = stack_samplers_open(&wakes->stacks, samplers, WAKING, with_stacks, request);
    if (status < 0)
        samplers_close_from(samplers, wakes->first);
    wakes->count = samplers->count - wakes->first;
    return status;
}

void wake_samplers_free(struct wake_samplers *wakes)
{
    hpc_target_close(wakes->machine);
}
