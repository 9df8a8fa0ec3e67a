#include "shikari/record/sampled_fields.h"

#include "base/number.h"
#include "base/text.h"
#include "cli/exit.h"

#include <stdio.h>

enum {
    MOST_VALUES = 100000, /* of one detail: the recorder keeps each in memory */
    DETAILS_OF_ADDRESSES = 3,
};

/* The groups of --by, the other columns of a report, and the details that readers interpret. */
static bool is_taken(const char *name)
{
    static const char *const names[] = {
        "access", "address", "at",      "class",    "cpu",   "file",    "function", "host",
        "label",  "level",   "library", "line",     "lock",  "object",  "mnemonic", "page",
        "pid",    "process", "rank",    "region",   "self",  "samples", "thread",   "tid",
        "time",   "total",   "latency", "relation", "waker",
    };

    for (size_t i = 0; i < HPCI_COUNT_OF(names); i++)
        if (hpci_same_name(name, names[i]))
            return true;
    return false;
}

/* Returns false if the field needs a detail of its own, and there are `room` already. */
static bool keep(struct sampled_fields *fields, struct kept_field kept, size_t room)
{
    char name[sizeof fields->details->name];

    snprintf(name, sizeof name, "%s%s", is_taken(kept.field.name) ? "field-" : "", kept.field.name);
    while (kept.detail < fields->detail_count &&
           !hpci_same_name(name, fields->details[kept.detail].name))
        kept.detail++;
    if (kept.detail == room)
        return false;
    if (kept.detail == fields->detail_count)
        snprintf(fields->details[fields->detail_count++].name, sizeof name, "%s", name);
    or_die(HPCI_PUSH(&fields->kept, kept));
    return true;
}

/* Adds the names of the fields that have no room to `left_out`. */
static void keep_each(struct sampled_fields *fields, const struct sampling *sampling,
                      const tracepoint_fields *lists, bool (*is_wanted)(enum field_form),
                      struct hpci_buffer *left_out)
{
    const size_t room =
        RECORDER_MAX_DETAILS - (sampling->request->addresses ? DETAILS_OF_ADDRESSES : 0);

    for (size_t event = 0; event < sampling->events.count; event++)
        HPCI_EACH(field, &lists[event])
            if (is_wanted(field->form) &&
                !keep(fields, (struct kept_field){*field, event, 0}, room))
                hpci_buffer_printf(left_out, "%s%s", left_out->size ? ", " : "", field->name);
}

static bool is_pointer(enum field_form form)
{
    return form == FORM_POINTER;
}

static bool is_no_pointer(enum field_form form)
{
    return form != FORM_POINTER;
}

/* Pointers say the least, so they come last. */
static void choose(struct sampled_fields *fields, const struct sampling *sampling,
                   const tracepoint_fields *lists)
{
    struct hpci_buffer left_out = {0};

    keep_each(fields, sampling, lists, is_no_pointer, &left_out);
    keep_each(fields, sampling, lists, is_pointer, &left_out);
    if (left_out.size)
        recorder_note(sampling->recorder,
                      "A recording has room for %d details, so these fields are left out: %s.",
                      RECORDER_MAX_DETAILS, hpci_buffer_string(&left_out));
    hpci_buffer_free(&left_out);
}

void sampled_fields_declare(struct sampled_fields *fields, const struct sampling *sampling)
{
    tracepoint_fields lists[RECORDER_MAX_WEIGHTS] = {0};

    for (size_t i = 0; i < sampling->events.count; i++) {
        const struct hpc_sampler_info *info = &sampling->events.items[i].info;
        if (info->format && tracepoint_read_fields(info, false, &lists[i]) < 0)
            recorder_note(sampling->recorder, "The fields of %s are left out: %s.", info->event,
                          hpc_last_error());
    }
    choose(fields, sampling, lists);
    for (size_t i = 0; i < fields->detail_count; i++)
        recorder_add_detail(sampling->recorder, fields->details[i].name);
    for (size_t i = 0; i < sampling->events.count; i++)
        HPCI_ARRAY_FREE(&lists[i]);
}

static bool admits_value(struct field_detail *detail, struct recorder *recorder)
{
    const uint64_t hash = hpci_hash_bytes(hpci_buffer_string(&detail->value), detail->value.size);

    if (detail->seen.count < MOST_VALUES)
        or_die(hpci_map_put(&detail->seen, hash, 1));
    if (hpci_map_find(&detail->seen, hash))
        return true;
    if (!detail->is_full)
        recorder_note(recorder, "%s has more than %s values, and the later ones show as [other].",
                      detail->name, hpci_format_grouped(MOST_VALUES).text);
    detail->is_full = true;
    return false;
}

void sampled_fields_fill(struct sampled_fields *fields, const struct sampling *sampling,
                         const struct hpc_sample *sample, const char **details)
{
    HPCI_EACH(kept, &fields->kept) {
        struct field_detail *detail = &fields->details[kept->detail];
        if (kept->event != sampling->current)
            continue;
        hpci_buffer_truncate(&detail->value, 0);
        tracepoint_print(&detail->value, &kept->field, sample);
        details[kept->detail] = admits_value(detail, sampling->recorder)
                                    ? hpci_buffer_string(&detail->value)
                                    : "[other]";
    }
}

void sampled_fields_free(struct sampled_fields *fields)
{
    for (size_t i = 0; i < fields->detail_count; i++) {
        hpci_buffer_free(&fields->details[i].value);
        hpci_map_free(&fields->details[i].seen);
    }
    HPCI_ARRAY_FREE(&fields->kept);
}
