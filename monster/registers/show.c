#include "monster/registers/show.h"

#include <inttypes.h>
#include <string.h>

#include "cli/exit.h"
#include "monster/output/results.h"
#include "monster/registers/cpus.h"

static struct hpci_number format_value(uint64_t value, enum field_kind kind)
{
    struct hpci_number shown;

    snprintf(shown.text, sizeof shown.text,
             kind == FIELD_CODE || kind == FIELD_FAMILY ? "0x%" PRIx64 : "%" PRIu64, value);
    return shown;
}

/* `field` has no name if the register has none that is known. */
static void write_record(struct row_writer *writer, const struct reading *reading,
                         const struct register_field *field)
{
    row_writer_integer(writer, reading->cpu);
    row_writer_text(writer, reading->name);
    if (reading->cause)
        row_writer_absent(writer);
    else
        row_writer_text(writer, format_value(reading->value, FIELD_CODE).text);
    row_writer_text(writer, field->name ? field->name : "");
    if (reading->cause)
        row_writer_absent(writer);
    else
        row_writer_unsigned(writer, reading_field(reading, field));
    row_writer_text(writer, reading->cause ? reading->cause : "");
}

static void write_records(struct stream *stream, enum format format,
                          const struct readings *readings)
{
    static const struct row_column columns[] = {{.key = "cpu"},   {.key = "register"},
                                                {.key = "raw"},   {.key = "field"},
                                                {.key = "value"}, {.key = "cause"}};
    struct row_writer writer;

    results_begin(&writer, stream, format, "monster-registers", columns, HPCI_COUNT_OF(columns));
    HPCI_EACH(reading, &readings->all) {
        const struct register_field *field = reading->definition->fields;

        do
            write_record(&writer, reading, field);
        while (field->name && (++field)->name);
    }
    row_writer_end(&writer);
}

static int compare_content(const struct reading *a, const struct reading *b)
{
    if (a->definition != b->definition)
        return HPCI_COMPARE(a->definition, b->definition);
    if (a->number != b->number)
        return HPCI_COMPARE(a->number, b->number);
    if (a->cause || b->cause)
        return strcmp(a->cause ? a->cause : "", b->cause ? b->cause : "");
    return HPCI_COMPARE(a->value, b->value);
}

static int compare_model(const struct reading *a, const struct reading *b)
{
    return strcmp(a->model, b->model);
}

static int by_content(const void *left, const void *right)
{
    const struct reading *a = left, *b = right;
    const int order = compare_content(a, b);

    return order ? order : HPCI_COMPARE(a->cpu, b->cpu);
}

static int by_model(const void *left, const void *right)
{
    const struct reading *a = left, *b = right;
    const int order = compare_model(a, b);

    return order ? order : HPCI_COMPARE(a->cpu, b->cpu);
}

/* Writes the CPUs of the readings that agree with number `first`, and returns the next one. */
static size_t take_group(const struct readings *readings, size_t first,
                         int (*compare)(const struct reading *, const struct reading *),
                         struct hpci_buffer *text)
{
    const struct reading *all = readings->all.items;
    cli_id_list cpus = {0};
    size_t next = first;

    for (; next < readings->all.count && compare(&all[first], &all[next]) == 0; next++)
        if (next == first || all[next].cpu != all[next - 1].cpu)
            or_die(HPCI_PUSH(&cpus, all[next].cpu));
    hpci_buffer_truncate(text, 0);
    cpus_format(text, &cpus);
    HPCI_ARRAY_FREE(&cpus);
    return next;
}

static void write_line(struct row_writer *writer, const char *name, const char *cpus,
                       const char *value, const char *meaning)
{
    row_writer_text(writer, name);
    row_writer_text(writer, cpus);
    row_writer_text(writer, value);
    row_writer_text(writer, meaning);
}

/* A counter's control takes one line, which names the fields that are not 0. */
static void write_counter(struct row_writer *writer, const struct reading *reading,
                          const char *cpus)
{
    struct hpci_buffer text = {0};

    for (const struct register_field *field = reading->definition->fields; field->name; field++) {
        const uint64_t value = reading_field(reading, field);

        if (value)
            hpci_buffer_printf(&text, "%s%s", text.size ? " " : "", field->name);
        if (value && __builtin_popcountll(field->mask) > 1)
            hpci_buffer_printf(&text, "=%s", format_value(value, field->kind).text);
    }
    write_line(writer, reading->name, cpus, format_value(reading->value, FIELD_CODE).text,
               hpci_buffer_string(&text));
    hpci_buffer_free(&text);
}

static void write_fields(struct row_writer *writer, const struct reading *reading, const char *cpus)
{
    write_line(writer, reading->name, cpus, format_value(reading->value, FIELD_CODE).text, "");
    for (const struct register_field *field = reading->definition->fields; field->name; field++) {
        char name[64];

        snprintf(name, sizeof name, "  %s", field->name);
        write_line(writer, name, "", format_value(reading_field(reading, field), field->kind).text,
                   field->meaning);
    }
}

typedef HPCI_ARRAY(const char *) cause_list;

static void write_absent(struct row_writer *writer, const struct reading *reading, const char *cpus,
                         cause_list *causes)
{
    char note[32];
    size_t at = 0;

    while (at < causes->count && strcmp(causes->items[at], reading->cause) != 0)
        at++;
    if (at == causes->count)
        or_die(HPCI_PUSH(causes, reading->cause));
    snprintf(note, sizeof note, "see (%zu)", at + 1);
    write_line(writer, reading->name, cpus, "-", note);
}

static void write_table(struct stream *stream, struct readings *readings)
{
    static const struct row_column columns[] = {{"register", NULL, HPCI_LEFT},
                                                {"CPUs", NULL, HPCI_LEFT},
                                                {"value", NULL, HPCI_RIGHT},
                                                {"meaning", NULL, HPCI_LEFT}};
    struct reading *all = readings->all.items;
    struct hpci_buffer cpus = {0};
    cause_list causes = {0};
    struct row_writer writer;

    hpci_sort(all, readings->all.count, sizeof *all, by_content);
    results_begin(&writer, stream, FORMAT_TABLE, "", columns, HPCI_COUNT_OF(columns));
    for (size_t i = 0; i < readings->all.count;) {
        const struct reading *reading = &all[i];

        i = take_group(readings, i, compare_content, &cpus);
        if (reading->cause)
            write_absent(&writer, reading, hpci_buffer_string(&cpus), &causes);
        else if (reading->definition->counters)
            write_counter(&writer, reading, hpci_buffer_string(&cpus));
        else
            write_fields(&writer, reading, hpci_buffer_string(&cpus));
    }
    row_writer_end(&writer);
    if (causes.count || readings->is_virtual)
        hpci_buffer_char(&stream->text, '\n');
    for (size_t i = 0; i < causes.count; i++)
        stream_paragraph(stream, "(%zu) %s", i + 1, causes.items[i]);
    if (readings->is_virtual)
        stream_paragraph(stream, "In a virtual machine these are the values that the hypervisor "
                                 "presents, which may not be the processor's.");
    HPCI_ARRAY_FREE(&causes);
    hpci_buffer_free(&cpus);
}

static void write_models(struct stream *stream, struct readings *readings)
{
    struct hpci_buffer cpus = {0};

    hpci_sort(readings->all.items, readings->all.count, sizeof *readings->all.items, by_model);
    for (size_t i = 0; i < readings->all.count;) {
        const char *model = readings->all.items[i].model;

        i = take_group(readings, i, compare_model, &cpus);
        stream_paragraph(stream, "CPUs %s: %s", hpci_buffer_string(&cpus), model);
    }
    hpci_buffer_char(&stream->text, '\n');
    hpci_buffer_free(&cpus);
}

void registers_show(struct stream *stream, enum format format, struct readings *readings)
{
    if (format == FORMAT_TABLE) {
        write_models(stream, readings);
        write_table(stream, readings);
    } else {
        write_records(stream, format, readings);
    }
}
