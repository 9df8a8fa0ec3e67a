#include "shikari/store/writer.h"

#include "base/clock.h"
#include "base/file.h"
#include "cli/exit.h"
#include "shikari/store/chunk.h"
#include "shikari/store/destination.h"
#include "shikari/store/memory.h"
#include "shikari/store/tables.h"

#include <hpc/common.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    MAX_WAITING = 1 << 16, /* samples, marks or the like between flushes */
    FLUSH_EVERY_MS = 500,
};

struct writer {
    struct recording recording;
    struct destination destination;
    char *name;
    uint32_t written[TABLE_COUNT]; /* entries of each table that are in the file */
    struct chunk_packer packer;
    uint64_t size, flushed_at;
    HPCI_ARRAY(uint64_t)
    stack_weights; /* for each stack: its summed weights, then each event's samples */
    HPCI_ARRAY(uint32_t) stack_details; /* for each stack: those of its first sample */
    uint32_t event_count;
    int error;
    char message[HPCI_ERROR_SIZE];
};

/* Keeps the first failure, whose message is in hpc_last_error(). */
static void note_failure(struct writer *writer, int error)
{
    if (error >= 0 || writer->error)
        return;
    writer->error = error;
    snprintf(writer->message, sizeof writer->message, "%s", hpc_last_error());
}

static int status(const struct writer *writer)
{
    return writer->error ? hpci_fail(-writer->error, "%s", writer->message) : 0;
}

static void put(struct writer *writer, const void *bytes, size_t size)
{
    if (writer->error)
        return;
    note_failure(writer, hpci_write_all(writer->destination.fd, writer->name, bytes, size));
    if (!writer->error)
        writer->size += size;
}

static void put_chunk(struct writer *writer, const char *tag, const uint8_t *payload, size_t size)
{
    size_t packed_size = chunk_pack(&writer->packer, tag, payload, size);
    put(writer, writer->packer.packed, packed_size);
}

static void flush_table(struct writer *writer, enum table_id table)
{
    uint32_t *written = &writer->written[table];
    while (!writer->error && *written < table_size(table, &writer->recording)) {
        struct codec codec = {.writing = true};
        *written = table_write(table, &codec, &writer->recording, *written);
        if (codec.bad)
            note_failure(writer,
                         hpci_fail(EINVAL, "a %s record is not valid; this is a bug in shikari",
                                   table_tag(table)));
        if (codec.at)
            put_chunk(writer, table_tag(table), codec.data, codec.at);
        free(codec.data);
    }
}

int writer_flush(struct writer *writer)
{
    struct recording *recording = &writer->recording;
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        flush_table(writer, table);
    recording_clear_samples(recording);
    writer->written[TABLE_SAMPLES] = writer->written[TABLE_DATA_ADDRESSES] = 0;
    writer->written[TABLE_SAMPLE_REGIONS] = 0;
    recording->marks.count = writer->written[TABLE_MARKS] = writer->written[TABLE_MARK_THREADS] = 0;
    recording->spans.count = writer->written[TABLE_SPANS] = 0;
    recording->points.count = writer->written[TABLE_POINTS] = 0;
    recording->cleared_holdings += recording->holdings.count;
    recording->holdings.count = writer->written[TABLE_HOLDINGS] = 0;
    recording->moments.count = writer->written[TABLE_MOMENTS] = 0;
    writer->flushed_at = hpci_now();
    return status(writer);
}

static struct writer *start(struct destination destination, const char *name)
{
    struct writer *writer = NEW_ARRAY(struct writer, 1);
    recording_init(&writer->recording);
    writer->destination = destination;
    writer->name = must(strdup(name));
    writer->flushed_at = hpci_now();
    /* What every recording starts with is not stored. */
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        writer->written[table] = table_size(table, &writer->recording);

    uint8_t header[FILE_HEADER_SIZE];
    chunk_file_header(header);
    put(writer, header, sizeof header);
    if (!writer->error)
        return writer;
    writer_discard(writer);
    int error = status(writer);
    writer_free(writer);
    errno = -error;
    return NULL;
}

struct writer *writer_open(const char *path)
{
    struct destination destination;
    if (destination_open(&destination, path) < 0)
        return NULL;
    return start(destination, strcmp(path, "-") == 0 ? "standard output" : path);
}

struct writer *writer_open_fd(int fd, const char *name)
{
    return start((struct destination){.fd = fd}, name);
}

struct catalog *writer_catalog(struct writer *writer)
{
    return &writer->recording.catalog;
}

struct recording *writer_recording(struct writer *writer)
{
    return &writer->recording;
}

static uint32_t declared(struct writer *writer, uint32_t index, uint32_t limit, const char *name)
{
    if (index < limit)
        return index;
    note_failure(writer, hpci_fail(E2BIG,
                                   "\"%s\" is declared after the first sample, or past "
                                   "the limit of %u",
                                   name, limit));
    return 0;
}

uint32_t writer_weight(struct writer *writer, const char *name, const char *unit)
{
    uint32_t weight = writer->stack_weights.count
                          ? UINT32_MAX
                          : recording_add_weight(&writer->recording, name, unit);
    return declared(writer, weight, RECORDING_MAX_WEIGHTS, name);
}

void writer_default_weight(struct writer *writer, uint32_t weight)
{
    writer->recording.default_weight = weight;
    writer->written[TABLE_DEFAULT_WEIGHT] = 0;
}

void writer_period(struct writer *writer, uint32_t weight, uint64_t period)
{
    recording_set_period(&writer->recording, weight, period);
    writer->written[TABLE_PERIODS] = 0;
}

uint32_t writer_detail(struct writer *writer, const char *name)
{
    uint32_t detail =
        writer->stack_weights.count ? UINT32_MAX : recording_add_detail(&writer->recording, name);
    return declared(writer, detail, RECORDING_MAX_DETAILS, name);
}

uint32_t writer_series(struct writer *writer, const char *name, const char *unit)
{
    return declared(writer, recording_add_series(&writer->recording, name, unit),
                    RECORDING_MAX_SERIES, name);
}

static size_t stack_row_size(const struct writer *writer)
{
    return writer->recording.weight_count + writer->event_count;
}

static void add_to_stack_sums(struct writer *writer, uint32_t stack, const uint64_t *weights)
{
    uint32_t count = writer->recording.weight_count;
    if (!writer->stack_weights.count && recording_event_count(&writer->recording) > 1)
        writer->event_count = recording_event_count(&writer->recording);
    if (writer->stack_weights.count < (stack + 1) * stack_row_size(writer))
        or_die(HPCI_RESIZE(&writer->stack_weights, (stack + 1) * stack_row_size(writer)));
    uint64_t *row = writer->stack_weights.items + stack * stack_row_size(writer);
    for (uint32_t i = 0; i < count; i++)
        row[i] += weights[i];
    for (uint32_t i = 0; i < writer->event_count; i++)
        row[count + i] += weights[1 + i] ? weights[WEIGHT_SAMPLES] : 0;
}

static void keep_first_details(struct writer *writer, uint32_t stack, const uint32_t *details)
{
    size_t count = writer->recording.detail_count;
    if (writer->stack_details.count < (stack + 1) * count)
        or_die(HPCI_RESIZE(&writer->stack_details, (stack + 1) * count));
    if (count && details && writer->stack_details.items[stack * count] == TEXT_EMPTY)
        memcpy(writer->stack_details.items + stack * count, details, count * sizeof *details);
}

int writer_sample(struct writer *writer, const struct sample *sample, const uint64_t *weights,
                  const uint32_t *details)
{
    if (writer->error)
        return status(writer);
    recording_add_sample(&writer->recording, sample, weights, details);
    add_to_stack_sums(writer, sample->stack, weights);
    keep_first_details(writer, sample->stack, details);
    return writer->recording.samples.count < MAX_WAITING ? 0 : writer_flush(writer);
}

void writer_fact(struct writer *writer, enum fact fact, const char *value)
{
    writer->recording.origins.items[0].facts[fact] =
        catalog_add_text(writer_catalog(writer), value);
    writer->written[TABLE_FACTS] = 0;
    writer->written[TABLE_PERIODS] = 0; /* those that were not set follow from the facts */
}

void writer_figure(struct writer *writer, enum figure figure, uint64_t value)
{
    uint64_t *stored = &writer->recording.origins.items[0].figures[figure];
    if (*stored != value)
        writer->written[TABLE_FIGURES] = 0;
    *stored = value;
}

void writer_origin(struct writer *writer, uint32_t number, const struct origin *origin)
{
    struct recording *recording = &writer->recording;
    while (recording->origins.count <= number)
        or_die(HPCI_PUSH(&recording->origins, (struct origin){0}));
    recording->origins.items[number] = *origin;
    if (writer->written[TABLE_FACTS] > number * FACT_COUNT)
        writer->written[TABLE_FACTS] = number * FACT_COUNT;
    if (writer->written[TABLE_FIGURES] > number * FIGURE_COUNT)
        writer->written[TABLE_FIGURES] = number * FIGURE_COUNT;
}

void writer_note(struct writer *writer, const char *text)
{
    recording_add_note(&writer->recording, text);
}

void writer_mark(struct writer *writer, uint64_t time, const char *name)
{
    writer_thread_mark(writer, time, NO_THREAD, name);
}

void writer_thread_mark(struct writer *writer, uint64_t time, uint32_t thread, const char *name)
{
    struct recording *recording = &writer->recording;
    struct mark mark = {
        .time = time, .name = catalog_add_text(&recording->catalog, name), .thread = thread};
    or_die(HPCI_PUSH(&recording->marks, mark));
    if (recording->marks.count > MAX_WAITING)
        writer_flush(writer);
}

void writer_span(struct writer *writer, const struct time_span *span)
{
    or_die(HPCI_PUSH(&writer->recording.spans, *span));
    if (writer->recording.spans.count > MAX_WAITING)
        writer_flush(writer);
}

void writer_point(struct writer *writer, uint32_t series, uint64_t time, uint64_t value)
{
    struct recording *recording = &writer->recording;
    struct point point = {.time = time, .value = value, .series = series};
    or_die(HPCI_PUSH(&recording->points, point));
    if (recording->points.count > MAX_WAITING)
        writer_flush(writer);
}

void writer_holding(struct writer *writer, const struct holding *holding)
{
    or_die(HPCI_PUSH(&writer->recording.holdings, *holding));
    if (writer->recording.holdings.count > MAX_WAITING)
        writer_flush(writer);
}

void writer_moment(struct writer *writer, uint64_t time)
{
    struct recording *recording = &writer->recording;
    struct moment moment = {.time = time, .holdings = recording_all_holdings(recording)};
    or_die(HPCI_PUSH(&recording->moments, moment));
}

int writer_tick(struct writer *writer)
{
    bool due = hpci_now() - writer->flushed_at >= FLUSH_EVERY_MS * HPCI_MILLISECOND;
    return due ? writer_flush(writer) : status(writer);
}

int writer_finish(struct writer *writer)
{
    writer_flush(writer);
    put_chunk(writer, CHUNK_END, NULL, 0);
    /* Network file systems report a full disk only now. */
    if (close(writer->destination.fd) < 0)
        note_failure(writer, hpci_fail_errno("cannot write %s", writer->name));
    writer->destination.fd = -1;
    return status(writer);
}

uint64_t writer_size(const struct writer *writer)
{
    return writer->size;
}

/* Each of several events gets a sample of its own, so that its number of samples stays known. */
static void add_summed_samples(struct writer *writer, uint32_t stack)
{
    static const uint64_t nothing[RECORDING_MAX_WEIGHTS];
    struct recording *recording = &writer->recording;
    const struct sample sample = {.stack = stack, .cpu = SAMPLE_NO_CPU};
    const uint32_t *details = recording->detail_count ? writer->stack_details.items +
                                                            (size_t)stack * recording->detail_count
                                                      : NULL;
    uint64_t rest[2 * RECORDING_MAX_WEIGHTS];
    memcpy(rest, writer->stack_weights.items + stack * stack_row_size(writer),
           stack_row_size(writer) * sizeof *rest);
    for (uint32_t i = 0; i < writer->event_count; i++) {
        uint64_t own[RECORDING_MAX_WEIGHTS] = {rest[recording->weight_count + i]};
        own[1 + i] = rest[1 + i];
        rest[1 + i] = 0;
        rest[WEIGHT_SAMPLES] -= MIN(rest[WEIGHT_SAMPLES], own[WEIGHT_SAMPLES]);
        if (own[1 + i])
            recording_add_sample(recording, &sample, own, details);
    }
    if (memcmp(rest, nothing, recording->weight_count * sizeof *rest) != 0)
        recording_add_sample(recording, &sample, rest, details);
}

struct recording *writer_sum_by_stack(struct writer *writer)
{
    recording_clear_samples(&writer->recording);
    for (uint32_t stack = 0; stack < writer->stack_weights.count / stack_row_size(writer); stack++)
        add_summed_samples(writer, stack);
    return &writer->recording;
}

void writer_discard(struct writer *writer)
{
    destination_discard(&writer->destination, writer->name);
}

void writer_free(struct writer *writer)
{
    if (!writer)
        return;
    hpci_close(&writer->destination.fd);
    recording_free(&writer->recording);
    chunk_packer_free(&writer->packer);
    HPCI_ARRAY_FREE(&writer->stack_weights);
    HPCI_ARRAY_FREE(&writer->stack_details);
    free(writer->name);
    free(writer);
}
