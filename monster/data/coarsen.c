#include "monster/data/coarsen.h"

#include <string.h>

#include "cli/exit.h"

struct coarsen {
    struct merge merge;
    uint64_t interval_ns;
    row_handler *handler;
    void *context;
    struct hpc_value *values;
    char *label;        /* of the span in hand; NULL between spans */
    uint64_t origin_ns; /* the span's start, from which the windows are laid out */
    uint64_t window;
    uint64_t time_ns; /* of the latest row */
    bool ends_span;
};

struct coarsen *coarsen_new(const struct run *run, uint64_t interval_ns, row_handler *handler,
                            void *context)
{
    struct coarsen *coarsen = must(malloc(sizeof *coarsen));

    *coarsen = (struct coarsen){.merge = {.run = run},
                                .interval_ns = interval_ns,
                                .handler = handler,
                                .context = context,
                                .values = run_new_values(run)};
    return coarsen;
}

static void emit(struct coarsen *coarsen)
{
    for (size_t i = 0; i < coarsen->merge.parts.count; i++) {
        const struct row row = {.time_ns = coarsen->time_ns,
                                .length_ns = coarsen->merge.parts.items[i].length_ns,
                                .label = coarsen->label,
                                .part = merge_part_name(&coarsen->merge, i),
                                .values = coarsen->values,
                                .missed = coarsen->merge.parts.items[i].missed,
                                .ends_span = coarsen->ends_span};

        merge_part_values(&coarsen->merge, i, LEVEL_LAST, coarsen->values);
        coarsen->handler(coarsen->context, &row);
    }
    merge_clear(&coarsen->merge);
}

static void end_span(struct coarsen *coarsen)
{
    emit(coarsen);
    free(coarsen->label);
    coarsen->label = NULL;
    coarsen->ends_span = false;
}

/* A row belongs where its middle lies, since its end is always a little past its deadline. */
static uint64_t window_of(const struct coarsen *coarsen, const struct row *row)
{
    const uint64_t middle_ns = row_middle_ns(row);

    if (coarsen->interval_ns == 0 || middle_ns < coarsen->origin_ns)
        return 0;
    return (middle_ns - coarsen->origin_ns) / coarsen->interval_ns;
}

void coarsen_add(void *context, const struct row *row)
{
    struct coarsen *coarsen = context;
    const bool is_later = row->time_ns > coarsen->time_ns;

    if (coarsen->ends_span && is_later)
        end_span(coarsen);
    if (!row->values) {
        coarsen->handler(coarsen->context, row);
        return;
    }
    if (coarsen->label && strcmp(coarsen->label, row->label) != 0)
        end_span(coarsen);
    if (!coarsen->label) {
        coarsen->label = must(strdup(row->label));
        coarsen->origin_ns = row_start_ns(row);
        coarsen->window = window_of(coarsen, row);
    } else if (is_later && window_of(coarsen, row) > coarsen->window) {
        emit(coarsen);
        coarsen->window = window_of(coarsen, row);
    }
    merge_add(&coarsen->merge, row);
    if (is_later)
        coarsen->time_ns = row->time_ns;
    coarsen->ends_span |= row->ends_span;
}

void coarsen_flush(struct coarsen *coarsen, bool finished)
{
    if (finished || coarsen->ends_span)
        end_span(coarsen);
}

void coarsen_free(struct coarsen *coarsen)
{
    if (!coarsen)
        return;
    merge_clear(&coarsen->merge);
    free(coarsen->label);
    free(coarsen->values);
    free(coarsen);
}
