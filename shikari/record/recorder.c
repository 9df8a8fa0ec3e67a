#include "shikari/record/recorder.h"

#include "base/number.h"
#include "base/procfs.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/store/accesses.h"

#include <string.h>

struct recorder *recorder_new(struct writer *writer, uint64_t window, uint64_t hang)
{
    struct recorder *recorder = must(calloc(1, sizeof *recorder));

    recorder->writer = writer;
    recorder->binaries = must(binaries_new(NULL));
    recorder->spaces = must(spaces_new(recorder->binaries));
    recorder->stacks = stacks_new(recorder->binaries, recorder->spaces);
    storing_init(&recorder->storing, writer, window, hang);
    timeline_init(&recorder->timeline, &recorder->storing, &recorder->threads);
    stacks_use_catalog(recorder->stacks, recorder->storing.catalog);
    return recorder;
}

void recorder_free(struct recorder *recorder)
{
    if (recorder->accesses)
        access_queue_free(recorder->accesses);
    free(recorder->accesses);
    timeline_free(&recorder->timeline);
    storing_free(&recorder->storing);
    stacks_free(recorder->stacks);
    jvms_free(recorder->java.jvms);
    java_launch_end(&recorder->java.launch);
    free(recorder->java.problem);
    node_finish(&recorder->node, recorder->spaces);
    spaces_free(recorder->spaces);
    binaries_free(recorder->binaries);
    threads_free(&recorder->threads);
    environment_free(&recorder->environment);
    HPCI_ARRAY_FREE(&recorder->labels);
    writer_free(recorder->writer);
    free(recorder);
}

void recorder_expect_java(struct recorder *recorder)
{
    recorder->java.jvms = jvms_new();
    stacks_use_jvms(recorder->stacks, recorder->java.jvms);
}

struct jvms *recorder_jvms(const struct recorder *recorder)
{
    return recorder->java.jvms;
}

const char *recorder_java_problem(const struct recorder *recorder)
{
    return recorder->java.problem;
}

int recorder_setenv(struct recorder *recorder, const char *name, const char *value)
{
    environment_set(&recorder->environment, name, value);
    return 0;
}

const char *recorder_getenv(const struct recorder *recorder, const char *name)
{
    return environment_get(&recorder->environment, name);
}

/* The file calls a plain count's unit "". */
static const char *stored_unit(const char *unit)
{
    return strcmp(unit, "count") == 0 ? "" : unit;
}

int recorder_add_weight(struct recorder *recorder, const char *name, const char *unit)
{
    if (recorder->weight_count == RECORDER_MAX_WEIGHTS)
        return hpci_fail(E2BIG, "a source has at most %d weights", RECORDER_MAX_WEIGHTS);
    uint32_t weight = writer_weight(recorder->writer, name, stored_unit(unit));
    const char *wanted = recorder->wanted_weight;

    if (wanted ? hpci_same_name(wanted, name) : recorder->weight_count == 0) {
        writer_default_weight(recorder->writer, weight);
        recorder->has_wanted_weight = true;
    }
    if (strcmp(unit, "ns") == 0)
        recorder->storing.window.timed_weights |= 1U << recorder->weight_count;
    return recorder->weight_count++;
}

int recorder_keep_latency(struct recorder *recorder)
{
    int weight = recorder_add_weight(recorder, WEIGHT_LATENCY, "count");

    if (weight < 0)
        return weight;
    recorder->latency_weight = weight;
    recorder_weight_period(recorder, weight, PERIOD_VARIES);
    return 0;
}

int recorder_add_detail(struct recorder *recorder, const char *name)
{
    if (recorder->detail_count == RECORDER_MAX_DETAILS)
        return hpci_fail(E2BIG, "a source has at most %d details", RECORDER_MAX_DETAILS);
    writer_detail(recorder->writer, name);
    return recorder->detail_count++;
}

void recorder_keep_addresses(struct recorder *recorder)
{
    recorder->accesses = must(calloc(1, sizeof *recorder->accesses));
    recorder->accesses->storing = &recorder->storing;
}

int recorder_add_data_details(struct recorder *recorder)
{
    recorder->accesses->object_detail = recorder_add_detail(recorder, DETAIL_OBJECT);
    recorder_add_detail(recorder, DETAIL_ACCESS);
    return recorder_add_detail(recorder, DETAIL_LEVEL);
}

void recorder_flush_accesses(struct recorder *recorder)
{
    struct access_queue *queue = recorder->accesses;

    if (!queue)
        return;
    access_queue_flush(queue);
    if (queue->objects.blocks_left_out)
        recorder_note(recorder,
                      "More than %s heap blocks were live at once, and the rest are named only by "
                      "their mapping; record a smaller input.",
                      hpci_format_grouped(MOST_HEAP_BLOCKS).text);
}

static void change_memory(struct recorder *recorder, struct memory_change change)
{
    if (recorder->accesses)
        access_queue_add_change(recorder->accesses, change);
}

static void map_memory(struct recorder *recorder, uint64_t time, int32_t pid,
                       const struct hpc_mapping *mapping, bool is_code)
{
    change_memory(recorder,
                  (struct memory_change){
                      time, mapping->start, mapping->start + mapping->length, MEMORY_MAP, pid, 0,
                      data_objects_mapping(&recorder->accesses->objects, mapping->path, is_code)});
}

int recorder_fork(struct recorder *recorder, uint64_t time, int32_t pid, int32_t tid,
                  int32_t parent_pid, int32_t parent_tid)
{
    if (pid != parent_pid)
        change_memory(recorder,
                      (struct memory_change){
                          .time = time, .kind = MEMORY_FORK, .pid = pid, .other = parent_pid});
    threads_fork(&recorder->threads, pid, tid, parent_pid, parent_tid);
    return spaces_fork(recorder->spaces, (uint32_t)parent_pid, (uint32_t)pid);
}

int recorder_exec(struct recorder *recorder, uint64_t time, int32_t pid, const char *name)
{
    change_memory(recorder, (struct memory_change){.time = time, .kind = MEMORY_EXEC, .pid = pid});
    cli_region_watch_leave(&recorder->timeline.watch, pid, pid, time);
    threads_exec(&recorder->threads, pid, name);
    spaces_exec(recorder->spaces, (uint32_t)pid);
    return 0;
}

int recorder_name(struct recorder *recorder, int32_t pid, int32_t tid, const char *name)
{
    threads_name(&recorder->threads, pid, tid, name);
    return 0;
}

int recorder_map(struct recorder *recorder, int32_t pid, const struct hpc_mapping *mapping)
{
    struct map_event event = map_event_of(pid, mapping);

    if (recorder->accesses)
        map_memory(recorder, recorder->accesses->latest_mapping, pid, mapping, true);
    if (recorder->java.jvms && hpci_starts_with(hpci_base_name(mapping->path), "libjvm.so"))
        jvms_expect(recorder->java.jvms, pid);
    spaces_map(recorder->spaces, &event);
    const char *problem = node_see_mapping(&recorder->node, &event);
    return problem ? recorder_note(recorder, "%s", problem) : 0;
}

int recorder_map_data(struct recorder *recorder, uint64_t time, int32_t pid,
                      const struct hpc_mapping *mapping)
{
    if (recorder->accesses)
        map_memory(recorder, time, pid, mapping, false);
    return 0;
}

int recorder_exit(struct recorder *recorder, uint64_t time, int32_t pid, int32_t tid)
{
    cli_region_watch_leave(&recorder->timeline.watch, pid, tid, time);
    threads_exit(&recorder->threads, tid);
    if (pid == tid)
        spaces_exit(recorder->spaces, (uint32_t)pid);
    if (recorder->storing.hangs.limit)
        hangs_exit(&recorder->storing.hangs, tid, time);
    return 0;
}

static uint32_t label_at(const struct recorder *recorder, uint64_t time)
{
    size_t low = 0, high = recorder->labels.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (recorder->labels.items[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? recorder->labels.items[low - 1].label : TEXT_EMPTY;
}

void recorder_label(struct recorder *recorder, uint64_t time, const char *label)
{
    uint32_t text = catalog_add_text(writer_catalog(recorder->writer), label);

    if (text != label_at(recorder, time))
        or_die(HPCI_PUSH(&recorder->labels, (struct label_change){time, text}));
}

void recorder_mark(struct recorder *recorder, uint64_t time, int32_t pid, int32_t tid,
                   const char *label)
{
    /* A thread in another PID namespace gives an ID that means nothing here. */
    uint32_t thread = pid > 0 && tid > 0 && hpci_proc_process_of(tid) == pid
                          ? threads_id(&recorder->threads, recorder->storing.catalog, pid, tid)
                          : NO_THREAD;
    uint32_t text = catalog_add_text(writer_catalog(recorder->writer), label);

    storing_add_other(
        &recorder->storing,
        &(struct entry){.kind = ENTRY_MARK, .time = time, .thread = thread, .label = text});
}

/* A sample of an event has a value for that event's weight alone. */
static uint64_t events_of(const struct recorder_sample *sample)
{
    for (size_t i = 0; i < RECORDER_MAX_WEIGHTS; i++)
        if (sample->weights[i])
            return sample->weights[i];
    return 1;
}

static void queue_access(struct recorder *recorder, const struct recorder_sample *sample,
                         struct entry *entry)
{
    const struct data_access *data = &sample->data;
    struct catalog *catalog = recorder->storing.catalog;
    uint32_t *details = entry->details + recorder->accesses->object_detail;

    details[1] = catalog_add_text(catalog, access_name(data->access));
    details[2] = catalog_add_text(catalog, memory_level_name(data->level));
    if (recorder->latency_weight)
        entry->weights[recorder->latency_weight] = data->latency * events_of(sample);
    struct data_question question = {
        sample->time, data->address, data->stack_pointer, sample->pid,
        spaces_locate_data(recorder->spaces, (uint32_t)sample->pid, data->address)};
    access_queue_add_sample(recorder->accesses,
                            &(struct waiting_sample){*entry, question, sample->tid});
}

int recorder_emit(struct recorder *recorder, const struct recorder_sample *sample)
{
    struct catalog *catalog = recorder->storing.catalog;
    struct entry entry = {
        .kind = ENTRY_SAMPLE,
        .time = sample->time,
        .length = sample->length,
        .stack = sample->stack,
        .thread = threads_id(&recorder->threads, catalog, sample->pid, sample->tid),
        .cpu = sample->cpu < 0 ? SAMPLE_NO_CPU : (uint32_t)sample->cpu,
        .label = label_at(recorder, sample->time),
        .region = timeline_region_of(&recorder->timeline, sample),
        .samples = sample->summed ? sample->samples : 1,
        .data_address = sample->data.address,
    };

    for (int i = 0; i < recorder->detail_count; i++)
        entry.details[i] = catalog_add_text(catalog, sample->details[i]);
    memcpy(entry.weights, sample->weights, sizeof entry.weights);
    if (recorder->accesses)
        queue_access(recorder, sample, &entry);
    else
        storing_add_sample(&recorder->storing, sample->tid, &entry);
    recorder->emitted += entry.samples;
    return 0;
}

void recorder_follow_switches(struct recorder *recorder, const struct hpc_record *record)
{
    thread_states_take(&recorder->timeline.states, record);
}

int recorder_add_series(struct recorder *recorder, const char *name, const char *unit)
{
    return (int)writer_series(recorder->writer, name, stored_unit(unit));
}

int recorder_point(struct recorder *recorder, int series, uint64_t time, int32_t pid,
                   uint64_t value)
{
    struct entry point = {
        .kind = ENTRY_POINT, .time = time, .details = {(uint32_t)series}, .weights = {value}};

    (void)pid;
    storing_add_other(&recorder->storing, &point);
    return 0;
}

uint64_t recorder_next_sample(const struct recorder *recorder)
{
    return recorder->storing.stored;
}

void recorder_holding(struct recorder *recorder, const struct holding *holding)
{
    writer_holding(recorder->writer, holding);
}

void recorder_moment(struct recorder *recorder, uint64_t time)
{
    uint64_t origin = recorder->storing.origin;

    writer_moment(recorder->writer, time > origin ? time - origin : 0);
}

int recorder_note(struct recorder *recorder, const char *format, ...)
{
    struct hpci_buffer text = {0};
    va_list arguments;

    va_start(arguments, format);
    hpci_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    int status = hpci_buffer_status(&text);
    if (status >= 0)
        writer_note(recorder->writer, hpci_buffer_string(&text));
    hpci_buffer_free(&text);
    return status;
}

void recorder_lost(struct recorder *recorder, uint64_t count)
{
    recorder->lost = count;
    writer_figure(recorder->writer, FIGURE_LOST, recorder->lost);
}

void recorder_fact(struct recorder *recorder, enum fact fact, const char *value)
{
    writer_fact(recorder->writer, fact, value);
}

void recorder_period(struct recorder *recorder, uint64_t period)
{
    writer_period(recorder->writer, WEIGHT_SAMPLES, period);
}

void recorder_weight_period(struct recorder *recorder, int weight, uint64_t period)
{
    writer_period(recorder->writer, WEIGHT_SAMPLES + 1 + (uint32_t)weight, period);
}

void recorder_figure(struct recorder *recorder, enum figure figure, uint64_t value)
{
    writer_figure(recorder->writer, figure, value);
}
