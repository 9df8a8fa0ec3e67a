#include "monster/import/write.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

enum {
    MAX_PROSE_BYTES = 400
};

/* One line with single spaces and no backslash, so that nothing in it is a comment or joins the
 * next line. A long text ends with its first sentence. */
static void write_prose(struct hpci_buffer *out, const char *text)
{
    const bool is_long = strlen(text) > MAX_PROSE_BYTES / 2;
    const size_t start = out->size;
    bool apart = true;

    while (*text && out->size - start < MAX_PROSE_BYTES) {
        const char *const from = text;
        const uint32_t character = hpci_utf8_next(&text);
        if (character <= ' ' || (character >= 0x7f && character <= 0xa0) || character == '\\' ||
            character >= 0x2000) {
            apart = true;
            continue;
        }
        hpci_buffer_text(out, apart ? " " : "");
        hpci_buffer_add(out, from, text - from);
        apart = false;
        if (is_long && character == '.' && text[0] == ' ' && out->size - start > 40 &&
            (text[1] == ' ' || (text[1] >= 'A' && text[1] <= 'Z')))
            break;
    }
    hpci_buffer_char(out, '\n');
}

static void write_field(struct hpci_buffer *out, const char *key, const char *text)
{
    if (!*text)
        return;
    hpci_buffer_printf(out, "    %s:", key);
    write_prose(out, text);
}

static void write_problem(struct hpci_buffer *out, const char *name, const char *problem)
{
    if (!import_is_plain(name, "_."))
        return;
    hpci_buffer_printf(out, "unavailable %s:", name);
    write_prose(out, problem);
}

/* Only a real constraint is written, because the files do not know a guest's counters. */
static bool is_constrained(const struct import *import, const struct import_event *event)
{
    HPCI_EACH(other, &import->events)
        if (event->counters && (other->counters & ~event->counters) &&
            strcmp(other->pmu, event->pmu) == 0)
            return true;
    return false;
}

static bool is_converted_before(const struct import *import, const struct import_event *event)
{
    for (const struct import_event *other = import->events.items; other < event; other++)
        if (!other->problem && hpci_same_name(other->name, event->name))
            return true;
    return false;
}

/* The core types that have an event of this name are joined. */
static void write_event(const struct import *import, const struct import_event *first,
                        struct hpci_buffer *out)
{
    size_t count = 0;

    hpci_buffer_printf(out, "event %s =", first->name);
    for (const struct import_event *event = first;
         event < import->events.items + import->events.count; event++) {
        if (event->problem || !hpci_same_name(event->name, first->name))
            continue;
        hpci_buffer_printf(out, "%s %s/%s", count++ ? " +" : "", event->pmu, event->terms);
        if (is_constrained(import, event))
            hpci_buffer_printf(out, ",counters=0x%" PRIx64, event->counters);
        hpci_buffer_char(out, '/');
    }
    hpci_buffer_text(out, "\n    description:");
    if (count == 1 && hpci_starts_with(first->pmu, "cpu_"))
        hpci_buffer_printf(out, " (%s only)", first->pmu);
    write_prose(out, first->description);
}

static void write_metric(const struct import_metric *metric, struct hpci_buffer *out)
{
    hpci_buffer_printf(out, "%s = %s\n", metric->name, metric->formula);
    write_field(out, "unit", metric->unit);
    write_field(out, "description", metric->description);
}

static void write_set(const struct import *import, const struct import_member *first,
                      struct hpci_buffer *out)
{
    size_t last = SIZE_MAX;

    for (const struct import_member *other = import->members.items; other < first; other++)
        if (hpci_same_name(other->set, first->set))
            return;
    hpci_buffer_printf(out, "set %s =", first->set);
    HPCI_EACH(member, &import->members) {
        if (member->metric == last || !hpci_same_name(member->set, first->set))
            continue;
        hpci_buffer_printf(out, "%s %s", last == SIZE_MAX ? "" : ",",
                           import->metrics.items[member->metric].name);
        last = member->metric;
    }
    hpci_buffer_text(out, "\n    description: A set of the vendor's metrics\n");
}

void import_write(const struct import *import, struct hpci_buffer *out)
{
    hpci_buffer_printf(out, IMPORT_FIRST_LINE "version 2\n[cpu %s]\n", import->cpu);
    HPCI_EACH(event, &import->events)
        if (!event->problem && !is_converted_before(import, event))
            write_event(import, event, out);
    HPCI_EACH(metric, &import->metrics)
        if (!metric->problem)
            write_metric(metric, out);
    HPCI_EACH(member, &import->members)
        write_set(import, member, out);
    HPCI_EACH(event, &import->events)
        if (event->problem)
            write_problem(out, event->name, event->problem);
    HPCI_EACH(metric, &import->metrics)
        if (metric->problem)
            write_problem(out, metric->name, metric->problem);
}
