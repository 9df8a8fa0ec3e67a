#include "shikari/import/perf/replay.h"

#include "cli/exit.h"
#include "shikari/import/perf/weights.h"

void perf_replay_init(struct perf_replay *replay, struct perf_heading *heading,
                      struct conversion *conversion)
{
    *replay = (struct perf_replay){
        .conversion = conversion,
        .heading = heading,
        .switches.recording = conversion->recording,
        .has_event_detail = perf_weights_declare(heading, conversion) > 1,
        .first_time = UINT64_MAX,
    };
    if (replay->has_event_detail)
        recording_add_detail(conversion->recording, DETAIL_EVENT);
    perf_accesses_init(&replay->accesses, heading, conversion);
    perf_mappings_init(&replay->mappings, heading, conversion);
    perf_stacks_init(&replay->stacks, &replay->mappings);
}

void perf_replay_free(struct perf_replay *replay)
{
    perf_stacks_free(&replay->stacks);
    perf_mappings_free(&replay->mappings);
    perf_accesses_free(&replay->accesses);
    perf_switches_forget(&replay->switches);
    threads_free(&replay->threads);
    hpci_map_free(&replay->last_counts);
}

static uint32_t thread_of(struct perf_replay *replay, const struct perf_sample *fields)
{
    return threads_id(&replay->threads, replay->conversion->catalog, fields->pid, fields->tid);
}

/* `event` is the sample's own, or another of its group. */
static void add_sample(struct perf_replay *replay, const struct perf_sample *fields,
                       struct sample sample, struct perf_event *event, uint64_t period)
{
    const struct recording *recording = replay->conversion->recording;
    uint64_t weights[RECORDING_MAX_WEIGHTS];
    uint32_t details[RECORDING_MAX_DETAILS] = {0};

    if (event->weight == WEIGHT_SAMPLES)
        return;
    memset(weights, 0, recording->weight_count * sizeof *weights);
    weights[WEIGHT_SAMPLES] = 1;
    weights[event->weight] = period;
    if (replay->has_event_detail)
        details[0] = recording->weights[event->weight].name;
    if (event == fields->event) {
        sample.data_address = fields->data_address;
        perf_accesses_describe(&replay->accesses, &replay->stacks, fields, period, weights,
                               details);
    }
    event->sample_count++;
    conversion_add_sample(replay->conversion, &sample, weights, details);
}

/* Under leader sampling, each event that has counted since the last sample gets one. An inherited
 * event counts for each thread apart, under one ID. */
static void add_group_samples(struct perf_replay *replay, struct perf_sample *fields,
                              struct sample sample)
{
    bool is_inherited = fields->event->attr.flags & ATTR_INHERIT;

    for (uint64_t id, count; perf_sample_next_count(fields, &id, &count);) {
        struct perf_event *event = perf_event_with_id(replay->heading, id);
        uint64_t key = id ^ (is_inherited ? (uint64_t)(uint32_t)fields->tid << 32 : 0);
        uint64_t *last = must(hpci_map_slot(&replay->last_counts, event ? key : 0));
        uint64_t period = count >= *last ? count - *last : count;
        *last = count;
        if (event && period)
            add_sample(replay, fields, sample, event, period);
    }
}

static bool take_sample(struct perf_replay *replay, const struct perf_record *record)
{
    struct perf_sample fields;

    if (!perf_sample_decode(replay->heading, record, &fields))
        return false;
    spaces_set_time(replay->mappings.spaces, fields.time);
    const struct sample sample = {
        .time = fields.time,
        .stack = perf_stack_of(&replay->stacks, &fields),
        .thread = thread_of(replay, &fields),
        .cpu = fields.cpu <= UINT16_MAX ? fields.cpu : SAMPLE_NO_CPU,
    };
    conversion_grow(replay->conversion, 0);
    if (fields.counts.left && (fields.event->attr.read_fields & READ_ID))
        add_group_samples(replay, &fields, sample);
    else
        add_sample(replay, &fields, sample, fields.event, fields.period);
    return true;
}

static bool take_mapping(struct perf_replay *replay, const struct perf_record *record)
{
    bool is_code = !(record->misc & MISC_MMAP_DATA);
    unsigned mode = record->misc & MISC_MODE_MASK;
    struct map_event event;

    if (!perf_mapping_decode(record, &event))
        return false;
    if (is_code)
        perf_mappings_add(&replay->mappings, mode, &event);
    if (mode == MODE_USER)
        perf_accesses_map(&replay->accesses, &event, is_code);
    return true;
}

/* Old kernels do not mark an exec, and perf does not mark the names of what was running already. */
static bool take_name(struct perf_replay *replay, const struct perf_record *record,
                      const struct perf_sample *fields)
{
    struct perf_cursor body = record->body;
    int32_t pid = (int32_t)perf_take_u32(&body), tid = (int32_t)perf_take_u32(&body);
    const char *name = perf_text(&body);
    bool is_exec = record->misc & MISC_COMM_EXEC;

    if (body.overrun)
        return false;
    if (is_exec) {
        spaces_exec(replay->mappings.spaces, (uint32_t)pid);
        perf_accesses_exec(&replay->accesses, pid);
    }
    if (is_exec || (pid == tid && (!fields->time || !(fields->event->attr.flags & ATTR_COMM_EXEC))))
        threads_exec(&replay->threads, pid, name);
    else
        threads_name(&replay->threads, pid, tid, name);
    return true;
}

static bool take_task(struct perf_replay *replay, const struct perf_record *record, uint64_t time)
{
    struct perf_cursor body = record->body;
    struct {
        int32_t pid, parent_pid, tid, parent_tid;
    } task;

    perf_take_into(&body, &task, sizeof task);
    if (body.overrun)
        return false;
    if (record->type == RECORD_EXIT) {
        threads_exit(&replay->threads, task.tid);
        perf_switches_exit(&replay->switches, (uint32_t)task.tid, time);
        return true;
    }
    threads_fork(&replay->threads, task.pid, task.tid, task.parent_pid, task.parent_tid);
    if (task.pid != task.parent_pid && time && !(record->misc & MISC_FORK_EXISTING)) {
        perf_mappings_fork(&replay->mappings, (uint32_t)task.parent_pid, (uint32_t)task.pid);
        perf_accesses_fork(&replay->accesses, task.parent_pid, task.pid);
    }
    return true;
}

static void add_count(uint64_t *total, uint64_t count)
{
    *total += count < UINT32_MAX ? count : UINT32_MAX;
}

/* The kernel reports samples that the CPU dropped. perf uses the same kind of record, with no time,
 * for the share of the lost records that were samples. */
static bool take_loss(struct perf_replay *replay, const struct perf_record *record, uint64_t time)
{
    struct perf_cursor body = record->body;

    if (record->type == RECORD_LOST) {
        perf_take_u64(&body); /* the event */
        add_count(&replay->lost_records, perf_take_u64(&body));
        perf_switches_forget(&replay->switches);
    } else if (!(record->misc & MISC_LOST_FILTERED)) {
        add_count(time ? &replay->skipped : &replay->lost_samples, perf_take_u64(&body));
    }
    return !body.overrun;
}

static void take_switch(struct perf_replay *replay, const struct perf_record *record,
                        const struct perf_sample *fields)
{
    if (fields->time && perf_switches_can_be_read(replay->heading->release))
        perf_switches_take(&replay->switches, thread_of(replay, fields), record->misc,
                           fields->time);
    else
        replay->is_passed_over[RECORD_SWITCH] = true;
}

/* Returns whether the record was sound. */
static bool take(struct perf_replay *replay, const struct perf_record *record,
                 const struct perf_sample *fields)
{
    switch (record->type) {
    case RECORD_SAMPLE:
        return take_sample(replay, record);
    case RECORD_MMAP:
    case RECORD_MMAP2:
        return take_mapping(replay, record);
    case RECORD_COMM:
        return take_name(replay, record, fields);
    case RECORD_FORK:
    case RECORD_EXIT:
        return take_task(replay, record, fields->time);
    case RECORD_LOST:
    case RECORD_LOST_SAMPLES:
        return take_loss(replay, record, fields->time);
    case RECORD_THROTTLE:
        replay->throttles++;
        return true;
    case RECORD_SWITCH:
    case RECORD_SWITCH_CPU_WIDE:
        take_switch(replay, record, fields);
        return true;
    case RECORD_KSYMBOL:
        perf_mappings_add_symbol(&replay->mappings, record);
        return true;
    default:
        replay->is_passed_over[record->type] = true;
        return true;
    }
}

void perf_replay_record(void *context, const struct perf_record *record)
{
    struct perf_replay *replay = context;
    struct perf_sample fields;

    if (replay->conversion->error)
        return;
    if (!perf_sample_identify(replay->heading, record, &fields) || !take(replay, record, &fields)) {
        conversion_damage(replay->conversion, "is damaged", "byte", record->offset);
    } else if (fields.time && fields.time <= INT64_MAX) {
        replay->first_time = fields.time < replay->first_time ? fields.time : replay->first_time;
        replay->last_time = fields.time > replay->last_time ? fields.time : replay->last_time;
    }
}
