/* Samples of the simulator's events. */
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/record/event_list.h"
#include "shikari/record/simulate/simulation.h"
#include "shikari/record/simulate/sources.h"

#include <string.h>

enum {
    LINE_BYTES = 64
};

struct samples {
    struct simulation simulation;
    size_t event_count;
    uint64_t scales[RECORDER_MAX_WEIGHTS]; /* the simulator counts lines where the unit is bytes */
};

static int check_event(const char *name)
{
    const struct hpc_counters_opts opts = {.size = sizeof opts, .flags = HPC_COUNTERS_SIMULATE};
    hpc_counters *const trial = hpc_counters_open(name, &opts);

    if (!trial)
        return -errno;
    const struct hpc_column *const column = hpc_counters_column(trial, 0);
    int status = 0;
    if (column->formula || hpc_counters_columns(trial) > 1)
        status = hpci_fail(EINVAL, "%s is a shortcut and not an event; give it with -s", name);
    else if (!(column->flags & HPC_VALUE_SIMULATED))
        status = hpci_fail(EINVAL,
                           "%s is not one of the simulator's events, and would count the simulator "
                           "itself; record it without --simulate",
                           name);
    hpc_counters_close(trial);
    return status;
}

/* The first of the alternatives that the simulator has, to be freed; or NULL, for the last's
 * reason.
 */
static char *choose_event(const char *alternatives)
{
    char *const list = must(strdup(alternatives)), *rest = list, *chosen = NULL;

    while (rest && !chosen) {
        const char *const name = hpci_trim(strsep(&rest, "|"));
        chosen = check_event(name) == 0 ? must(strdup(name)) : NULL;
    }
    free(list);
    return chosen;
}

bool simulator_has_events(const struct event_list *events)
{
    bool has_all = true;

    for (size_t i = 0; has_all && i < events->count; i++) {
        char *const name = choose_event(events->spellings[i]);
        has_all = name != NULL;
        free(name);
    }
    return has_all;
}

static struct data_access access_of(const struct simulated_sample *sample)
{
    static const enum hpc_memory_level levels[] = {HPC_MEMORY_L1, HPC_MEMORY_L2, HPC_MEMORY_L3,
                                                   HPC_MEMORY_RAM};

    if (!sample->address)
        return (struct data_access){0};
    return (struct data_access){
        .address = sample->address,
        .stack_pointer = sample->stack_pointer,
        .access = sample->writes ? HPC_ACCESS_STORE : HPC_ACCESS_LOAD,
        .level = sample->level < HPCI_COUNT_OF(levels) ? levels[sample->level] : HPC_MEMORY_UNKNOWN,
    };
}

static void take(struct simulation *simulation, struct simulated_task *task,
                 const struct message *message)
{
    const struct samples *const self = (struct samples *)simulation;
    const struct simulated_sample *const taken = (const struct simulated_sample *)message;

    if (message->type != SIMULATED_SAMPLE || !simulation->is_measuring ||
        message->size < sizeof *taken + (size_t)taken->depth * sizeof *taken->frames ||
        taken->event >= self->event_count)
        return;
    const uint32_t flags =
        RECORDER_STACK_EXACT_LEAF | (taken->is_truncated ? RECORDER_STACK_TRUNCATED : 0);
    recorder_set_time(simulation->recorder, taken->time);
    struct recorder_sample sample = {
        .time = taken->time,
        .pid = task->pid,
        .tid = task->tid,
        .cpu = RECORDER_NO_CPU,
        .stack = simulation_check(simulation, recorder_stack(simulation->recorder, task->pid,
                                                             taken->frames, taken->depth, flags)),
        .data = access_of(taken),
    };
    sample.weights[taken->event] = taken->weight * self->scales[taken->event];
    simulation_check(simulation, recorder_emit(simulation->recorder, &sample));
}

static void *create(struct recorder *recorder, const struct source_request *request)
{
    static const struct simulation_kind kind = {.size = sizeof(struct samples), .take = take};

    return simulation_create(&kind, recorder, request);
}

static int declare_weights(struct samples *self)
{
    const struct source_request *const request = self->simulation.request;
    struct opened_event events[RECORDER_MAX_WEIGHTS];

    for (size_t i = 0; i < self->event_count; i++) {
        const struct hpc_column *const column = hpc_counters_column(self->simulation.counters, i);

        self->scales[i] = strcmp(column->unit, "B") == 0 ? LINE_BYTES : 1;
        events[i] = (struct opened_event){.name = column->name,
                                          .period = request->period * self->scales[i]};
    }
    const int status =
        event_list_declare(request->events, self->simulation.recorder, events, self->event_count);
    if (!request->period)
        recorder_fact(self->simulation.recorder, FACT_RATE, "automatic period");
    return status;
}

static int attach(void *source, const hpc_target *target, int32_t pid)
{
    struct samples *const self = source;
    const struct source_request *const request = self->simulation.request;
    struct hpci_buffer names = {0};
    int status = 0;

    (void)pid;
    self->event_count = request->events->count;
    for (size_t i = 0; status == 0 && i < self->event_count; i++) {
        char *const name = choose_event(request->events->spellings[i]);
        hpci_buffer_printf(&names, "%s%s", i ? "," : "", name ? name : "");
        status = name ? 0 : -EINVAL;
        free(name);
    }
    if (status == 0)
        status = simulation_attach(&self->simulation, target, hpci_buffer_string(&names),
                                   (struct simulated_request){
                                       .output = OUTPUT_SAMPLES,
                                       .event_count = (uint32_t)self->event_count,
                                       .wants_addresses = request->addresses,
                                       .period = request->period,
                                   });
    hpci_buffer_free(&names);
    return status < 0 ? status : declare_weights(self);
}

/* It keeps no stack from one sample to the next. */
static void renew_stacks(void *self)
{
    (void)self;
}

const struct source simulated_events_source = {
    .name = "simulated",
    .samples_events = true,
    .create = create,
    .attach = attach,
    .renew_stacks = renew_stacks,
    SIMULATION_STEPS,
};
