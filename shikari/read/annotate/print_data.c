/* The formats for programs: CSV and JSON. */
#include "base/json.h"
#include "shikari/read/annotate/print.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const kind_names[] = {
    [ANNOTATION_SOURCE] = "source",
    [ANNOTATION_INSTRUCTION] = "instruction",
};

static bool is_data(const struct annotation_row *row)
{
    return row->kind == ANNOTATION_SOURCE || row->kind == ANNOTATION_INSTRUCTION;
}

struct hex {
    char text[20];
};

/* Empty for a row that is no instruction. */
static struct hex address_of(const struct annotation *annotation, uint32_t row)
{
    struct hex hex = {""};
    if (row != ANNOTATION_NONE && annotation->rows.items[row].kind == ANNOTATION_INSTRUCTION)
        snprintf(hex.text, sizeof hex.text, "0x%" PRIx64, annotation->rows.items[row].address);
    return hex;
}

static const char *callee_of(const struct catalog *catalog, const struct annotation_row *row)
{
    return row->callee == ANNOTATION_NONE ? "" : catalog_function_name(catalog, row->callee);
}

void annotation_columns(struct row_writer *writer)
{
    static const char *const names[] = {"kind",   "self",       "in_calls", "address",
                                        "target", "loop_depth", "line",     "file",
                                        "callee", "function",   "library",  "text"};
    for (size_t i = 0; i < HPCI_COUNT_OF(names); i++)
        row_writer_column(writer, names[i], HPCI_LEFT);
}

static void add_row(const struct catalog *catalog, const struct annotation *annotation,
                    uint32_t index, struct row_writer *writer)
{
    const struct annotation_row *row = &annotation->rows.items[index];
    row_writer_text(writer, kind_names[row->kind]);
    row_writer_unsigned(writer, row->self);
    row_writer_unsigned(writer, row->calls);
    row_writer_text(writer, address_of(annotation, index).text);
    row_writer_text(writer, address_of(annotation, row->target_row).text);
    row_writer_unsigned(writer, row->loop_depth);
    if (row->line)
        row_writer_unsigned(writer, row->line);
    else
        row_writer_absent(writer);
    row_writer_text(writer, row->file);
    row_writer_text(writer, callee_of(catalog, row));
    row_writer_text(writer, catalog_function_name(catalog, annotation->function));
    row_writer_text(writer, catalog_function_library(catalog, annotation->function));
    row_writer_text(writer, row->text);
}

void annotation_rows(const struct mined *mined, const struct annotation *annotation,
                     struct row_writer *writer)
{
    for (uint32_t i = 0; i < annotation->rows.count; i++)
        if (is_data(&annotation->rows.items[i]))
            add_row(mined->catalog, annotation, i, writer);
}

static void add_unless_empty(struct hpci_buffer *out, const char *key, const char *text)
{
    if (*text)
        hpci_json_string(out, key, text);
}

static void add_json_row(const struct catalog *catalog, const struct annotation *annotation,
                         uint32_t index, struct hpci_buffer *out)
{
    const struct annotation_row *row = &annotation->rows.items[index];
    hpci_json_object(out, NULL);
    hpci_json_string(out, "kind", kind_names[row->kind]);
    hpci_json_unsigned(out, "self", row->self);
    hpci_json_unsigned(out, "in_calls", row->calls);
    add_unless_empty(out, "address", address_of(annotation, index).text);
    add_unless_empty(out, "target", address_of(annotation, row->target_row).text);
    hpci_json_unsigned(out, "loop_depth", row->loop_depth);
    if (row->line)
        hpci_json_unsigned(out, "line", row->line);
    add_unless_empty(out, "file", row->file);
    add_unless_empty(out, "callee", callee_of(catalog, row));
    hpci_json_string(out, "text", row->text);
    hpci_json_object_end(out);
}

void annotation_json(const struct mined *mined, const struct annotation *annotation,
                     struct hpci_buffer *out)
{
    const struct catalog *catalog = mined->catalog;
    hpci_json_object(out, NULL);
    hpci_json_string(out, "function", catalog_function_name(catalog, annotation->function));
    hpci_json_string(out, "library", catalog_function_library(catalog, annotation->function));
    hpci_json_unsigned(out, "self", annotation->self);
    hpci_json_unsigned(out, "total", annotation->total);
    hpci_json_array(out, "notes");
    for (uint32_t i = 0; i < annotation->warning_count; i++)
        hpci_json_string(out, NULL, annotation->warnings[i]);
    hpci_json_array_end(out);
    hpci_json_array(out, "rows");
    for (uint32_t i = 0; i < annotation->rows.count; i++)
        if (is_data(&annotation->rows.items[i]))
            add_json_row(catalog, annotation, i, out);
    hpci_json_array_end(out);
    hpci_json_object_end(out);
    hpci_buffer_char(out, '\n');
}
