#include "shikari/record/storing.h"

#include "cli/exit.h"

#include <string.h>

enum {
    SMALLEST_TO_RENEW = 100000 /* entries of the scratch catalog, a few megabytes */
};

static bool uses_scratch(const struct storing *storing)
{
    return storing->catalog != writer_catalog(storing->writer);
}

void storing_translate(void *transfer, struct entry *entry)
{
    if (entry->kind != ENTRY_POINT && entry->thread != NO_THREAD)
        entry->thread = transfer_thread(transfer, entry->thread);
    if (entry->kind != ENTRY_SAMPLE)
        return;
    entry->stack = transfer_stack(transfer, entry->stack);
    for (size_t i = 0; i < RECORDER_MAX_DETAILS; i++)
        entry->details[i] = transfer_text(transfer, entry->details[i]);
}

static void write_sample(struct storing *storing, struct entry *entry, uint64_t time)
{
    uint64_t weights[1 + RECORDER_MAX_WEIGHTS] = {[WEIGHT_SAMPLES] = entry->samples};

    memcpy(weights + 1, entry->weights, sizeof entry->weights);
    struct sample sample = {.time = time,
                            .stack = entry->stack,
                            .thread = entry->thread,
                            .cpu = entry->cpu,
                            .label = entry->label,
                            .region = entry->region,
                            .data_address = entry->data_address};
    /* A failure sticks, and the next tick reports it. */
    writer_sample(storing->writer, &sample, weights, entry->details);
    storing->stored++;
}

static void write_span(struct storing *storing, const struct entry *entry, uint64_t end)
{
    struct time_span span = {.from = end > entry->length ? end - entry->length : 0,
                             .to = end,
                             .kind = entry->details[0],
                             .thread = entry->thread,
                             .name = entry->label,
                             .depth = entry->details[1]};

    writer_span(storing->writer, &span);
}

static void write_entry(void *context, struct entry *entry)
{
    struct storing *storing = context;
    struct writer *writer = storing->writer;
    /* In the file, a sample's time is the end of what it stands for. */
    uint64_t end = entry_end(entry);
    uint64_t time = end > storing->origin ? end - storing->origin : 0;

    if (uses_scratch(storing))
        storing_translate(&storing->to_file, entry);
    if (entry->kind == ENTRY_SAMPLE)
        write_sample(storing, entry, time);
    else if (entry->kind == ENTRY_SPAN)
        write_span(storing, entry, time);
    else if (entry->kind == ENTRY_MARK)
        writer_thread_mark(writer, time, entry->thread,
                           catalog_text(writer_catalog(writer), entry->label));
    else
        writer_point(writer, entry->details[0], time, entry->weights[0]);
}

static void keep(void *context, struct entry *entry)
{
    struct storing *storing = context;

    if (storing->window.length)
        window_add(&storing->window, entry);
    else
        write_entry(storing, entry);
}

static struct catalog *new_catalog(void)
{
    struct catalog *catalog = must(malloc(sizeof *catalog));

    catalog_init(catalog);
    return catalog;
}

static void start_scratch(struct storing *storing)
{
    storing->catalog = new_catalog();
    transfer_init(&storing->to_file, storing->catalog, writer_catalog(storing->writer));
}

void storing_init(struct storing *storing, struct writer *writer, uint64_t window_length,
                  uint64_t hang_limit)
{
    *storing = (struct storing){
        .writer = writer,
        .catalog = writer_catalog(writer),
        .hangs = {.limit = hang_limit, .writer = writer, .keep = keep, .context = storing},
        .window.length = window_length,
        .next_renewal = SMALLEST_TO_RENEW,
    };
    if (hang_limit || window_length)
        start_scratch(storing);
}

void storing_keep_scratch(struct storing *storing)
{
    if (!uses_scratch(storing))
        start_scratch(storing);
    storing->next_renewal = SIZE_MAX;
}

static void free_scratch(struct storing *storing)
{
    transfer_free(&storing->to_file);
    catalog_free(storing->catalog);
    free(storing->catalog);
}

void storing_free(struct storing *storing)
{
    if (uses_scratch(storing))
        free_scratch(storing);
    hangs_free(&storing->hangs);
    window_free(&storing->window);
}

void storing_add_sample(struct storing *storing, int32_t tid, struct entry *sample)
{
    if (storing->hangs.limit)
        hangs_add(&storing->hangs, tid, sample);
    else
        keep(storing, sample);
}

void storing_add_other(struct storing *storing, struct entry *entry)
{
    keep(storing, entry);
}

/* The recording begins with its first window, so that charts do not open with hours of nothing. */
void storing_stop(struct storing *storing, uint64_t time)
{
    uint64_t length = storing->window.length;

    if (!length || storing->is_live)
        return;
    if (!storing->origin_fixed && time - storing->origin > length)
        storing->origin = time - length;
    storing->origin_fixed = true;
    window_close(&storing->window, time, write_entry, storing);
}

static size_t size_of(const struct catalog *catalog)
{
    return (size_t)catalog->stacks.count + catalog->threads.count + catalog->texts.count;
}

bool storing_wants_renewal(const struct storing *storing)
{
    return uses_scratch(storing) && size_of(storing->catalog) >= storing->next_renewal;
}

void storing_begin_renewal(struct storing *storing, struct transfer *renewal)
{
    transfer_init(renewal, storing->catalog, new_catalog());
    HPCI_EACH(entry, &storing->window.entries)
        storing_translate(renewal, entry);
    hangs_visit(&storing->hangs, storing_translate, renewal);
}

void storing_end_renewal(struct storing *storing, struct transfer *renewal)
{
    struct catalog *fresh = renewal->to;

    transfer_used_code(renewal);
    transfer_free(renewal);
    free_scratch(storing);
    storing->catalog = fresh;
    storing->next_renewal = 2 * size_of(fresh) + SMALLEST_TO_RENEW;
    transfer_init(&storing->to_file, fresh, writer_catalog(storing->writer));
}
