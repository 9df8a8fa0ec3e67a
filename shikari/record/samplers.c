#include "shikari/record/samplers.h"

#include "base/text.h"
#include "cli/exit.h"
#include "shikari/record/event_list.h"

#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_SHARED_BUFFER = 32 * 1024
};

hpc_sampler *samplers_open_first(const char *events, const struct hpc_sampler_opts *opts)
{
    if (!events)
        return hpc_sampler_open(NULL, opts);
    char *list = must(strdup(events)), *rest = list;
    hpc_sampler *sampler = NULL;

    while (!sampler && rest)
        sampler = hpc_sampler_open(hpci_trim(strsep(&rest, "|")), opts);
    int error = errno;
    free(list);
    errno = error;
    return sampler;
}

bool sampler_needs_counter(const struct hpc_sampler_info *info)
{
    return strcmp(info->method, "software") != 0 && strcmp(info->method, "timer") != 0;
}

int samplers_add(struct samplers *samplers, const char *event, struct hpc_sampler_opts opts)
{
    opts.size = sizeof opts;
    opts.period = 1;
    samplers->all[samplers->count] = hpc_sampler_open(event, &opts);
    if (!samplers->all[samplers->count])
        return -errno;
    samplers->count++;
    return 0;
}

void samplers_close_from(struct samplers *samplers, size_t first)
{
    while (samplers->count > first)
        hpc_sampler_close(samplers->all[--samplers->count]);
}

/* Two lists of alternatives, or one and a shortcut, may come down to the same event. */
static bool is_repeat(const struct samplers *samplers, hpc_sampler *sampler)
{
    char *name = event_weight_name(hpc_sampler_status(sampler)->event);
    bool found = false;

    for (size_t i = 0; i < samplers->count && !found; i++) {
        char *other = event_weight_name(hpc_sampler_status(samplers->all[i])->event);
        found = hpci_same_name(name, other);
        free(other);
    }
    free(name);
    return found;
}

static int open_events(struct samplers *samplers, const struct source_request *request,
                       const char *fallback, struct hpc_sampler_opts opts)
{
    const struct event_list *list = request->events;

    for (size_t i = 0; i < (list ? list->count : 1); i++) {
        const struct event_rate rate = event_list_rate(request, i);
        opts.period = rate.period;
        opts.frequency = rate.frequency;
        hpc_sampler *sampler = samplers_open_first(list ? list->spellings[i] : fallback, &opts);
        if (!sampler)
            return -errno;
        if (samplers->count && is_repeat(samplers, sampler))
            hpc_sampler_close(sampler);
        else
            samplers->all[samplers->count++] = sampler;
        opts.flags &= ~(uint32_t)(HPC_SAMPLER_MAPPINGS | HPC_SAMPLER_SWITCHES);
    }
    samplers->event_count = samplers->count;
    return 0;
}

static int open_reference(struct samplers *samplers, const struct hpc_sampler_opts *events)
{
    const struct hpc_sampler_opts opts = {
        .target = events->target, .flags = events->flags & HPC_SAMPLER_PAUSED, .buffer_bytes = 1};
    bool may_take_turns = false;

    for (size_t i = 0; samplers->count > 1 && i < samplers->count; i++)
        may_take_turns |= sampler_needs_counter(hpc_sampler_status(samplers->all[i]));
    samplers->has_reference = may_take_turns;
    return may_take_turns ? samplers_add(samplers, "dummy:u", opts) : 0;
}

/* Each sampler takes all the locked memory that it can use, and may leave the next one too little.
 * Returns a smaller size for every buffer then, and otherwise 0. */
static size_t fairer_buffer(const struct samplers *samplers, int status)
{
    bool is_short = status == -EPERM || status == -ENOMEM;
    size_t largest = 0;

    for (size_t i = 0; i < samplers->count; i++) {
        const struct hpc_sampler_info *info = hpc_sampler_status(samplers->all[i]);
        is_short |= (info->traits & HPC_SAMPLER_IS_CRAMPED) && info->buffer_bytes < largest;
        largest = info->buffer_bytes > largest ? info->buffer_bytes : largest;
    }
    return is_short && largest > SMALLEST_SHARED_BUFFER ? largest / 2 : 0;
}

int samplers_open(struct samplers *samplers, const struct source_request *request,
                  const char *fallback, const hpc_target *target, uint32_t flags)
{
    struct hpc_sampler_opts opts = {
        .size = sizeof opts,
        .target = target,
        .flags = flags | HPC_SAMPLER_CALLERS | HPC_SAMPLER_STACK | HPC_SAMPLER_MAPPINGS |
                 HPC_SAMPLER_FIELDS | (request->addresses ? HPC_SAMPLER_ADDRESSES : 0),
        .stack_bytes = request->stack_bytes,
        .buffer_bytes = request->buffer_bytes,
    };

    for (*samplers = (struct samplers){0};; samplers->is_cramped = true) {
        int status = open_events(samplers, request, fallback, opts);
        if (status >= 0)
            status = open_reference(samplers, &opts);
        opts.buffer_bytes = fairer_buffer(samplers, status);
        if (status < 0 || opts.buffer_bytes)
            samplers_close_from(samplers, 0);
        if (!opts.buffer_bytes)
            return status;
    }
}
