/* The formats for programs: CSV and JSON. */
#include "base/json.h"
#include "base/number.h"
#include "cli/exit.h"
#include "shikari/read/annotate/print.h"
#include "shikari/read/annotate/remarks.h"
#include "shikari/read/annotate/side_columns.h"
#include "shikari/store/generation.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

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

static struct hex hex_of(uint64_t address)
{
    struct hex hex;
    snprintf(hex.text, sizeof hex.text, "0x%" PRIx64, untagged(address));
    return hex;
}

/* Empty for a row that is no instruction. */
static struct hex address_of(const struct annotation *annotation, uint32_t row)
{
    if (row != ANNOTATION_NONE && annotation->rows.items[row].kind == ANNOTATION_INSTRUCTION)
        return hex_of(annotation->rows.items[row].address);
    return (struct hex){""};
}

static const char *callee_of(const struct catalog *catalog, const struct annotation_row *row)
{
    return row->callee == ANNOTATION_NONE ? "" : catalog_function_name(catalog, row->callee);
}

static const char *const usual_keys[] = {"kind",       "self", "in_calls", "address", "target",
                                         "loop_depth", "line", "file",     "callee",  "function",
                                         "library",    "text", NULL};
static const char *const count_keys[] = {"branch_taken", "iterations", "entries", NULL};
static const char *const pipeline_keys[] = {"loop",  "marks", "loop_cycles", "bottleneck",
                                            "ports", "model", NULL};

static bool is_among(const char *const *keys, const char *key)
{
    while (*keys && strcmp(*keys, key) != 0)
        keys++;
    return *keys;
}

static bool is_taken(const struct annotation_data *data, const char *key)
{
    HPCI_EACH(other, &data->keys)
        if (strcmp(*other, key) == 0)
            return true;
    return is_among(usual_keys, key) || is_among(count_keys, key) || is_among(pipeline_keys, key);
}

static void add_key(struct annotation_data *data, const char *name, const char *suffix)
{
    struct hpci_buffer key = {0};
    hpci_buffer_printf(&key, "%s%s", name, suffix);
    while (!key.failed && is_taken(data, hpci_buffer_string(&key)))
        hpci_buffer_char(&key, '_');
    char *kept = must(hpci_buffer_take(&key));
    or_die(HPCI_PUSH(&data->keys, kept));
}

void annotation_data_init(struct annotation_data *data, const struct mined *mined,
                          bool with_pipeline)
{
    *data = (struct annotation_data){.with_pipeline = with_pipeline};
    side_columns_init(&data->sides, mined, NULL);
    for (uint32_t i = 0; i < data->sides.count; i++) {
        add_key(data, data->sides.items[i].name, "");
        if (data->sides.items[i].formula)
            add_key(data, data->sides.items[i].name, "_few_samples");
    }
}

void annotation_data_free(struct annotation_data *data)
{
    HPCI_EACH(key, &data->keys)
        free(*key);
    HPCI_ARRAY_FREE(&data->keys);
}

static void add_columns(struct row_writer *writer, const char *const *keys)
{
    for (; *keys; keys++)
        row_writer_column(writer, *keys, HPCI_LEFT);
}

void annotation_columns(const struct annotation_data *data, struct row_writer *writer)
{
    add_columns(writer, usual_keys);
    if (annotation_has_counts(data->sides.mined))
        add_columns(writer, count_keys);
    if (data->with_pipeline)
        add_columns(writer, pipeline_keys);
    HPCI_EACH(key, &data->keys)
        row_writer_column(writer, *key, HPCI_LEFT);
}

static void add_count(struct row_writer *writer, bool is_known, uint64_t count)
{
    if (is_known)
        row_writer_unsigned(writer, count);
    else
        row_writer_absent(writer);
}

static void add_real(struct row_writer *writer, double value)
{
    row_writer_value(writer, hpci_format_exact(value).text, "");
}

static double to_hundredths(double cycles)
{
    return round(100 * cycles) / 100;
}

static const struct annotation_loop *loop_numbered(const struct annotation *annotation,
                                                   uint32_t number)
{
    static const struct annotation_loop none;
    return number ? &annotation->loops.items[number - 1] : &none;
}

static void add_count_cells(const struct annotation *annotation, const struct annotation_row *row,
                            struct row_writer *writer)
{
    const struct annotation_loop *loop = loop_numbered(annotation, row->head_of);
    add_count(writer, row->is_counted_branch, row->taken);
    add_count(writer, loop->entries, loop->iterations);
    add_count(writer, loop->entries, loop->entries);
}

static void add_pipeline_cells(const struct annotation *annotation,
                               const struct annotation_row *row, struct row_writer *writer)
{
    const struct annotation_loop *loop =
        loop_numbered(annotation, row->path_of ? row->path_of : row->head_of);
    struct hpci_buffer marks = {0};
    mark_names(row->marks | (row->head_of ? loop->marks & (MARK_MEMORY_CHAIN | MARK_SCALAR) : 0),
               &marks);
    add_count(writer, loop->number, loop->number);
    row_writer_text(writer, hpci_buffer_string(&marks));
    add_real(writer, loop->pipeline.bottleneck ? to_hundredths(loop->pipeline.cycles) : NAN);
    row_writer_text(writer, bottleneck_name(loop->pipeline.bottleneck));
    row_writer_text(writer, loop->pipeline.ports);
    row_writer_text(writer, loop->pipeline.model);
    hpci_buffer_free(&marks);
}

static struct formula_value formula_of(const struct side_columns *columns,
                                       const struct formula *formula,
                                       const struct annotation_row *row)
{
    return row->sums ? formula_evaluate(&columns->mined->formulas, formula, row->sums)
                     : (struct formula_value){NAN, formula->sampled != 0};
}

static void add_side_cells(const struct side_columns *columns, const struct annotation_row *row,
                           struct row_writer *writer)
{
    for (const struct side_column *at = columns->items; at < columns->items + columns->count;
         at++) {
        if (at->formula) {
            struct formula_value value = formula_of(columns, at->formula, row);
            add_real(writer, value.value);
            row_writer_bool(writer, value.few_samples);
        } else {
            row_writer_unsigned(writer, row->sums ? row->sums[at->weight].weight : 0);
        }
    }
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
    add_count(writer, row->line, row->line);
    row_writer_text(writer, row->file);
    row_writer_text(writer, callee_of(catalog, row));
    row_writer_text(writer, catalog_function_name(catalog, annotation->function));
    row_writer_text(writer, catalog_function_library(catalog, annotation->function));
    row_writer_text(writer, row->text);
}

void annotation_rows(const struct annotation_data *data, const struct annotation *annotation,
                     struct row_writer *writer)
{
    for (uint32_t i = 0; i < annotation->rows.count; i++) {
        const struct annotation_row *row = &annotation->rows.items[i];
        if (!is_data(row))
            continue;
        add_row(data->sides.mined->catalog, annotation, i, writer);
        if (annotation->has_counts)
            add_count_cells(annotation, row, writer);
        if (data->with_pipeline)
            add_pipeline_cells(annotation, row, writer);
        add_side_cells(&data->sides, row, writer);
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
}

static void add_json_marks(uint32_t set, struct hpci_buffer *out)
{
    struct hpci_buffer marks = {0};
    mark_names(set, &marks);
    add_unless_empty(out, "marks", hpci_buffer_string(&marks));
    hpci_buffer_free(&marks);
}

static void add_json_findings(const struct annotation_row *row, struct hpci_buffer *out)
{
    if (row->is_counted_branch)
        hpci_json_unsigned(out, "branch_taken", row->taken);
    if (row->path_of || row->head_of)
        hpci_json_unsigned(out, "loop", row->path_of ? row->path_of : row->head_of);
    add_json_marks(row->marks, out);
}

static void add_json_side_cells(const struct annotation_data *data,
                                const struct annotation_row *row, struct hpci_buffer *out)
{
    for (uint32_t i = 0, key = 0; i < data->sides.count; i++) {
        const struct side_column *column = &data->sides.items[i];
        if (column->formula) {
            struct formula_value value = formula_of(&data->sides, column->formula, row);
            hpci_json_number(out, data->keys.items[key++], value.value);
            hpci_json_bool(out, data->keys.items[key++], value.few_samples);
        } else {
            hpci_json_unsigned(out, data->keys.items[key++],
                               row->sums ? row->sums[column->weight].weight : 0);
        }
    }
}

static void add_json_estimate(const struct pipeline_estimate *estimate, struct hpci_buffer *out)
{
    hpci_json_number(out, "cycles", to_hundredths(estimate->cycles));
    hpci_json_string(out, "bottleneck", bottleneck_name(estimate->bottleneck));
    hpci_json_number(out, "chain_cycles", to_hundredths(estimate->chain_cycles));
    hpci_json_number(out, "port_cycles", to_hundredths(estimate->port_cycles));
    hpci_json_number(out, "dispatch_cycles", to_hundredths(estimate->dispatch_cycles));
    hpci_json_string(out, "ports", estimate->ports);
    hpci_json_string(out, "cpu", estimate->cpu);
    hpci_json_string(out, "model", estimate->model);
    hpci_json_unsigned(out, "llvm_version", estimate->llvm_version);
}

static void add_json_loop(const struct annotation_loop *loop, struct hpci_buffer *out)
{
    hpci_json_object(out, NULL);
    hpci_json_unsigned(out, "loop", loop->number);
    hpci_json_string(out, "address", hex_of(loop->address).text);
    if (loop->line)
        hpci_json_unsigned(out, "line", loop->line);
    hpci_json_unsigned(out, "self", loop->self);
    hpci_json_unsigned(out, "instructions", loop->instruction_count);
    if (loop->entries) {
        hpci_json_unsigned(out, "iterations", loop->iterations);
        hpci_json_unsigned(out, "entries", loop->entries);
    }
    if (loop->is_hot) {
        hpci_json_unsigned(out, "path_instructions", loop->path_count);
        hpci_json_bool(out, "has_call", loop->has_call);
        hpci_json_bool(out, "has_inner_loop", loop->has_inner_loop);
    }
    add_json_marks(loop->marks, out);
    if (loop->pipeline.bottleneck)
        add_json_estimate(&loop->pipeline, out);
    add_unless_empty(out, "problem", loop->problem ? loop->problem : "");
    hpci_json_object_end(out);
}

static void add_json_rows(const struct annotation_data *data, const struct annotation *annotation,
                          bool with_findings, struct hpci_buffer *out)
{
    hpci_json_array(out, "rows");
    for (uint32_t i = 0; i < annotation->rows.count; i++) {
        const struct annotation_row *row = &annotation->rows.items[i];
        if (!is_data(row))
            continue;
        hpci_json_object(out, NULL);
        add_json_row(data->sides.mined->catalog, annotation, i, out);
        if (with_findings)
            add_json_findings(row, out);
        add_json_side_cells(data, row, out);
        hpci_json_object_end(out);
    }
    hpci_json_array_end(out);
}

void annotation_json(const struct annotation_data *data, const struct annotation *annotation,
                     struct hpci_buffer *out)
{
    const struct catalog *catalog = data->sides.mined->catalog;
    const bool with_loops = data->with_pipeline || annotation->has_counts;
    hpci_json_object(out, NULL);
    hpci_json_string(out, "function", catalog_function_name(catalog, annotation->function));
    hpci_json_string(out, "library", catalog_function_library(catalog, annotation->function));
    hpci_json_unsigned(out, "self", annotation->self);
    hpci_json_unsigned(out, "total", annotation->total);
    hpci_json_array(out, "notes");
    for (uint32_t i = 0; i < annotation->warning_count; i++)
        hpci_json_string(out, NULL, annotation->warnings[i]);
    hpci_json_array_end(out);
    add_json_rows(data, annotation, with_loops, out);
    if (with_loops) {
        hpci_json_array(out, "loops");
        HPCI_EACH(loop, &annotation->loops)
            add_json_loop(loop, out);
        hpci_json_array_end(out);
    }
    hpci_json_object_end(out);
    hpci_buffer_char(out, '\n');
}
