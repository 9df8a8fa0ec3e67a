#include "shikari/record/trace/heap_samples.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "shikari/record/trace/process_heap.h"
#include "shikari/store/heap_names.h"

enum {
    BYTES,
    ALLOCATIONS,
    PEAK_BYTES,
    PEAK_BLOCKS,
    LIVE_BYTES,
    LIVE_BLOCKS,
    LEAKED_BYTES,
    LEAKED_BLOCKS
};

enum {
    SIZE,
    LEAK,
    CONTENTS /* only under --leak-contents */
};

static const struct tracer_weight weights[] = {
    [BYTES] = {WEIGHT_BYTES, "bytes"},
    [ALLOCATIONS] = {WEIGHT_ALLOCATIONS, "count"},
    [PEAK_BYTES] = {WEIGHT_PEAK_BYTES, "bytes"},
    [PEAK_BLOCKS] = {WEIGHT_PEAK_BLOCKS, "count"},
    [LIVE_BYTES] = {WEIGHT_LIVE_BYTES, "bytes"},
    [LIVE_BLOCKS] = {WEIGHT_LIVE_BLOCKS, "count"},
    [LEAKED_BYTES] = {WEIGHT_LEAKED_BYTES, "bytes"},
    [LEAKED_BLOCKS] = {WEIGHT_LEAKED_BLOCKS, "count"},
};

int heap_samples_declare(struct tracer *tracer)
{
    tracer_check(tracer, recorder_add_detail(tracer->recorder, "size"));
    tracer_check(tracer, recorder_add_detail(tracer->recorder, DETAIL_LEAK));
    if (tracer->request->leak_contents)
        tracer_check(tracer, recorder_add_detail(tracer->recorder, DETAIL_CONTENTS));
    return tracer_add_weights(tracer, weights, HPCI_COUNT_OF(weights));
}

struct size_class_name size_class_name(uint32_t size_class)
{
    struct size_class_name name;

    if (size_class <= LARGEST_EXACT_SIZE) {
        snprintf(name.text, sizeof name.text, "%" PRIu32, size_class);
    } else {
        const uint64_t below = UINT64_C(1) << (size_class - LARGEST_EXACT_SIZE - 1);
        snprintf(name.text, sizeof name.text, "%" PRIu64 "-%" PRIu64, below + 1, below * 2);
    }
    return name;
}

static void emit(struct tracer *tracer, const struct traced_process *process,
                 const struct heap_site *site, struct recorder_sample *sample)
{
    const struct size_class_name size = size_class_name(site->key.size_class);

    /* Under --jit the next detail is `type`. */
    if (recorder_jvms(tracer->recorder))
        sample->details[CONTENTS + (tracer->request->leak_contents != 0)] = "[malloc]";
    sample->pid = process->pid;
    sample->tid = site->key.tid;
    sample->cpu = RECORDER_NO_CPU;
    sample->stack = site->key.stack;
    sample->details[SIZE] = size.text;
    if (!sample->data.address)
        sample->data.address = site->key.address;
    sample->summed = true;
    tracer_check(tracer, recorder_emit(tracer->recorder, sample));
    sample->details[SIZE] = NULL;
}

static void emit_fresh(struct tracer *tracer, const struct traced_process *process,
                       struct heap_site *site)
{
    if (!site->has_sample)
        site->sample = recorder_next_sample(tracer->recorder);
    site->has_sample = true;
    emit(tracer, process, site,
         &(struct recorder_sample){
             .time = site->fresh_time,
             .samples = site->fresh.blocks,
             .weights = {[BYTES] = site->fresh.bytes, [ALLOCATIONS] = site->fresh.blocks}});
    site->fresh = (struct amount){0};
}

void heap_samples_emit_fresh(struct tracer *tracer, const struct traced_process *process)
{
    struct heap *const heap = process->data;

    HPCI_EACH(index, &heap->fresh_sites)
        if (heap->sites.items[*index].fresh.blocks)
            emit_fresh(tracer, process, &heap->sites.items[*index]);
    heap->fresh_sites.count = 0;
}

/* It names the site's first sample, whose time lets --since MARK select it. */
static void emit_holding(struct tracer *tracer, const struct traced_process *process,
                         struct heap_site *site, struct amount held)
{
    if (held.bytes == site->holding.bytes && held.blocks == site->holding.blocks)
        return;
    if (!site->has_sample)
        emit_fresh(tracer, process, site);
    recorder_holding(tracer->recorder, &(struct holding){site->sample, held.bytes, held.blocks});
    site->holding = held;
}

void heap_samples_emit_holdings(struct tracer *tracer, const struct traced_process *process)
{
    struct heap *const heap = process->data;

    HPCI_EACH(index, &heap->changed_sites) {
        struct heap_site *const site = &heap->sites.items[*index];
        emit_holding(tracer, process, site,
                     (struct amount){site->live.bytes + site->resizing.bytes,
                                     site->live.blocks + site->resizing.blocks});
        site->has_changed = false;
    }
    heap->changed_sites.count = 0;
}

/* Moves up to `wanted` from the site's live blocks to the sample. There may be fewer than leaked,
 * since threads run on after the search. */
static void move_live(struct heap_site *site, struct amount wanted, struct recorder_sample *sample)
{
    sample->weights[LIVE_BYTES] = MIN(wanted.bytes, site->live.bytes);
    sample->weights[LIVE_BLOCKS] = MIN(wanted.blocks, site->live.blocks);
    site->live.bytes -= sample->weights[LIVE_BYTES];
    site->live.blocks -= sample->weights[LIVE_BLOCKS];
}

static struct recorder_sample leak_sample(struct heap_site *site, enum leak_kind kind,
                                          struct amount leaked)
{
    struct recorder_sample sample = {
        .time = site->time,
        .details = {[LEAK] = kind == LEAK_DIRECT ? "direct" : "indirect"},
        .weights = {[LEAKED_BYTES] = leaked.bytes, [LEAKED_BLOCKS] = leaked.blocks}};

    move_live(site, leaked, &sample);
    return sample;
}

static void emit_single_leaks(struct tracer *tracer, const struct traced_process *process)
{
    struct process_heap *const owned = process->data;

    HPCI_EACH(single, &owned->single_leaks) {
        struct heap_site *const site = &owned->heap.sites.items[single->leak.site];
        struct recorder_sample sample =
            leak_sample(site, single->leak.kind, (struct amount){single->leak.size, 1});
        sample.details[CONTENTS] = single->contents;
        sample.data.address = tracer->request->addresses ? single->leak.address : 0;
        emit(tracer, process, site, &sample);
        hpci_map_remove(&owned->heap.blocks, single->leak.address);
    }
}

/* Under --addresses, for the live blocks that came too late for a site of their own. */
static void emit_single_blocks(struct tracer *tracer, const struct traced_process *process)
{
    const struct heap *const heap = process->data;
    size_t cursor = 0;

    for (const struct hpci_map_entry *block; (block = hpci_map_next(&heap->blocks, &cursor));) {
        struct heap_site *const site =
            block_site(block->value) ? &heap->sites.items[block_site(block->value)] : NULL;
        if (!site || site->key.address || !site->live.blocks)
            continue;
        struct recorder_sample sample = {.time = site->time, .data.address = block->key};
        move_live(site, (struct amount){block_size(block->value), 1}, &sample);
        emit(tracer, process, site, &sample);
    }
}

static void emit_rest_of_site(struct tracer *tracer, const struct traced_process *process,
                              struct heap_site *site)
{
    struct recorder_sample rest = {
        .time = site->time,
        .weights = {[PEAK_BYTES] = site->at_peak.bytes, [PEAK_BLOCKS] = site->at_peak.blocks}};

    for (enum leak_kind kind = 0; kind < LEAK_KIND_COUNT; kind++) {
        if (!site->leaked[kind].blocks)
            continue;
        struct recorder_sample sample = leak_sample(site, kind, site->leaked[kind]);
        emit(tracer, process, site, &sample);
    }
    move_live(site, site->live, &rest);
    if (site->at_peak.blocks || rest.weights[LIVE_BLOCKS] || rest.weights[LIVE_BYTES])
        emit(tracer, process, site, &rest);
}

/* They bear the time of the site's first block, so that --since MARK selects them too. */
void heap_samples_emit_levels(struct tracer *tracer, const struct traced_process *process)
{
    struct heap *const heap = process->data;

    HPCI_EACH(site, &heap->sites) {
        emit_holding(tracer, process, site, (struct amount){0});
        site->at_peak = heap_site_peak(heap, site);
        if (process->replaced)
            site->live = (struct amount){0};
    }
    emit_single_leaks(tracer, process);
    if (tracer->request->addresses)
        emit_single_blocks(tracer, process);
    HPCI_EACH(site, &heap->sites)
        emit_rest_of_site(tracer, process, site);
}
