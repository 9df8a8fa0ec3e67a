#include "shikari/record/timeline.h"

#include "base/number.h"

#include <limits.h>
#include <stdio.h>

void timeline_init(struct timeline *timeline, struct storing *storing, struct threads *threads)
{
    *timeline = (struct timeline){
        .store = {.storing = storing, .threads = threads, .is_on = true},
        .watch = {.on_change = region_spans_change, .context = &timeline->regions},
        .regions = {.store = &timeline->store, .paths = &timeline->watch.paths},
        .states = {.store = &timeline->store},
        .label = "",
        .poll_ms = INT_MAX,
    };
}

void timeline_free(struct timeline *timeline)
{
    thread_states_free(&timeline->states);
    region_spans_free(&timeline->regions);
    cli_region_watch_free(&timeline->watch);
}

void timeline_poll(struct timeline *timeline, uint64_t now)
{
    timeline->poll_ms = cli_region_watch_poll(&timeline->watch);
    thread_states_review(&timeline->states, now);
}

static uint32_t add_text(const struct timeline *timeline, const char *text)
{
    return catalog_add_text(writer_catalog(timeline->store.storing->writer), text);
}

void timeline_resume(struct timeline *timeline, uint64_t time, const char *label)
{
    timeline->store.from = time;
    timeline->store.until = UINT64_MAX;
    timeline->label =
        catalog_text(writer_catalog(timeline->store.storing->writer), add_text(timeline, label));
}

void timeline_begin_stop(struct timeline *timeline, uint64_t time)
{
    if (timeline->store.until)
        timeline->store.until = time;
}

void timeline_end_stop(struct timeline *timeline)
{
    struct new_span label = {.kind = SPAN_LABEL, .to = UINT64_MAX, .name = timeline->label};

    if (!timeline->store.until)
        return;
    region_spans_stop(&timeline->regions);
    thread_states_stop(&timeline->states);
    if (*label.name && span_store_cut(&timeline->store, &label) &&
        span_budget_allows(&timeline->label_budget, &label))
        span_store_add(&timeline->store, &label);
    timeline->store.from = timeline->store.until = 0;
}

uint32_t timeline_region_of(struct timeline *timeline, const struct recorder_sample *sample)
{
    struct cli_region_watch *watch = &timeline->watch;
    uint32_t path = cli_region_watch_path(watch, sample->pid, sample->tid, sample->time);

    if (sample->summed && !sample->length && watch->history.threads.count) {
        timeline->has_summed = true;
        path = HPCI_PATH_UNKNOWN;
    }
    return path ? add_text(timeline, cli_region_path(&watch->paths, path)->text) : TEXT_EMPTY;
}

void timeline_notes(const struct timeline *timeline,
                    void (*note)(void *context, const char *message), void *context)
{
    uint64_t left_out = timeline->regions.budget.refused + timeline->label_budget.refused;
    char text[200];

    cli_region_watch_notes(&timeline->watch, note, context);
    snprintf(text, sizeof text,
             "the timeline leaves out %s short regions or labels, though their samples have "
             "them; to see all, record a shorter stretch",
             hpci_format_grouped(left_out).text);
    if (left_out)
        note(context, text);
    if (timeline->has_summed)
        note(context, "this preset adds up its samples over time, so their regions are unknown; "
                      "name the parts with hpc_remote_start() instead");
}
