/* The formats for programs: CSV and JSON. */
#include "base/escape.h"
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

void annotation_csv_header(struct hpci_buffer *out)
{
    hpci_buffer_text(
        out,
        "kind,self,in_calls,address,target,loop_depth,line,file,callee,function,library,text\n");
}

void annotation_csv(const struct mined *mined, const struct annotation *annotation,
                    struct hpci_buffer *out)
{
    const struct catalog *catalog = mined->catalog;
    for (uint32_t i = 0; i < annotation->rows.count; i++) {
        const struct annotation_row *row = &annotation->rows.items[i];
        if (!is_data(row))
            continue;
        hpci_buffer_printf(out, "%s,%" PRIu64 ",%" PRIu64 ",%s,%s,%u,", kind_names[row->kind],
                           row->self, row->calls, address_of(annotation, i).text,
                           address_of(annotation, row->target_row).text, row->loop_depth);
        if (row->line)
            hpci_buffer_printf(out, "%u", row->line);
        const char *texts[] = {row->file, callee_of(catalog, row),
                               catalog_function_name(catalog, annotation->function),
                               catalog_function_library(catalog, annotation->function), row->text};
        for (size_t field = 0; field < sizeof texts / sizeof *texts; field++) {
            hpci_buffer_char(out, ',');
            hpci_escape_csv(out, texts[field]);
        }
        hpci_buffer_char(out, '\n');
    }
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
