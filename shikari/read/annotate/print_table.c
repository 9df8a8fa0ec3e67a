/* The format for people. */
#include "base/escape.h"
#include "base/text.h"
#include "shikari/read/analyze/short_name.h"
#include "shikari/read/annotate/print.h"
#include "shikari/read/annotate/remarks.h"
#include "shikari/read/annotate/side_columns.h"
#include "shikari/read/decode/mix.h"
#include "shikari/read/views/amount.h"
#include "shikari/store/generation.h"
#include "shikari/store/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONG_FUNCTION = 200, /* rows; in a longer one, the cold stretches are folded */
    CONTEXT_ROWS = 4,
    WARM_DIVISOR = 200, /* a row is warm from the function's total divided by this */
    MAX_LOOP_COLUMNS = 6,
    AMOUNT_WIDTH = 9,
    REMARK_COLUMN = 36, /* after the address */
};

struct printer {
    const struct mined *mined;
    const struct annotation *annotation;
    const struct annotation_style *style;
    struct hpci_buffer *out;
    struct hpci_buffer line;
    struct side_columns columns;
    int self_width, place_width, label_width;
    int calls_width; /* with the gap before it; 0 if the recording has no callers */
    uint32_t loop_columns;
};

/* Blue through green and yellow to red, in the 256-colour palette. */
static int heat_colour(double heat)
{
    static const uint8_t ramp[] = {33, 37, 35, 106, 178, 208, 202, 196};
    size_t step = (size_t)(heat * sizeof ramp);
    return ramp[step < sizeof ramp ? step : sizeof ramp - 1];
}

/* `colour` is in the palette, or 0 for none. */
static void end_line(struct printer *printer, int colour, bool bold)
{
    struct hpci_buffer *line = &printer->line;
    while (line->size && line->data[line->size - 1] == ' ')
        hpci_buffer_truncate(line, line->size - 1);
    bool is_styled = printer->style->colour && (colour || bold);
    if (is_styled && bold)
        hpci_buffer_text(printer->out, "\033[1m");
    if (is_styled && colour)
        hpci_buffer_printf(printer->out, "\033[38;5;%dm", colour);
    hpci_text_fit(printer->out, hpci_buffer_string(line),
                  printer->style->width ? printer->style->width : SIZE_MAX);
    hpci_buffer_text(printer->out, is_styled ? "\033[0m\n" : "\n");
    hpci_buffer_truncate(line, 0);
}

static void widen(int *width, int wanted)
{
    if (wanted > *width)
        *width = wanted;
}

struct place_text {
    char text[24];
};

static struct place_text place_of(const struct annotation_row *row)
{
    struct place_text place = {""};
    if (row->kind == ANNOTATION_INSTRUCTION)
        snprintf(place.text, sizeof place.text, "%" PRIx64, untagged(row->address));
    else if (row->line)
        snprintf(place.text, sizeof place.text, "%u:", row->line);
    return place;
}

static void measure(struct printer *printer)
{
    const struct annotation *annotation = printer->annotation;
    const char *unit = printer->mined->weight_unit;
    printer->self_width = printer->calls_width = AMOUNT_WIDTH;
    widen(&printer->self_width, (int)strlen(amount_of(annotation->self, unit).text));
    widen(&printer->calls_width,
          (int)strlen(amount_of(annotation->total - annotation->self, unit).text));
    printer->calls_width = mix_is_counted(printer->mined->recording) ? 0 : printer->calls_width + 1;
    side_columns_init(&printer->columns, printer->mined, annotation);
    for (uint32_t i = 0; i < printer->annotation->rows.count; i++) {
        const struct annotation_row *row = &printer->annotation->rows.items[i];
        widen(&printer->place_width, (int)strlen(place_of(row).text));
        if (row->label)
            widen(&printer->label_width, snprintf(NULL, 0, "L%u: ", row->label));
        if (row->loop_depth > printer->loop_columns && row->loop_depth <= MAX_LOOP_COLUMNS)
            printer->loop_columns = row->loop_depth;
    }
}

static void print_title(struct printer *printer)
{
    const struct mined *mined = printer->mined;
    const struct annotation *annotation = printer->annotation;
    const struct catalog *catalog = mined->catalog;
    const char *file = catalog_text(catalog, catalog->functions.items[annotation->function].file);
    struct hpci_buffer *out = printer->out;
    struct hpci_buffer name = {0};
    short_name(&name, catalog_function_name(catalog, annotation->function), 2 * SHORT_NAME_WIDTH);
    hpci_escape_terminal(out, hpci_buffer_string(&name));
    hpci_buffer_free(&name);
    hpci_buffer_text(out, " in ");
    hpci_escape_terminal(out, catalog_function_library(catalog, annotation->function));
    hpci_buffer_text(out, *file ? ", from " : "");
    hpci_escape_terminal(out, file);
    hpci_buffer_printf(out, "\n%s of all ", amount_share(annotation->total, mined->total).text);
    hpci_escape_terminal(out, mined->weight_name);
    hpci_buffer_printf(out, ": %s in its own code",
                       amount_of(annotation->self, mined->weight_unit).text);
    if (printer->calls_width)
        hpci_buffer_printf(
            out, ", %s in calls",
            amount_of(annotation->total - annotation->self, mined->weight_unit).text);
    hpci_buffer_char(out, '\n');
    for (uint32_t i = 0; i < annotation->warning_count; i++) {
        hpci_buffer_text(out, "note: ");
        hpci_escape_terminal(out, annotation->warnings[i]);
        hpci_buffer_char(out, '\n');
    }
}

/* On a terminal, the lines are broken between words. */
static void print_paragraph(struct printer *printer, char *rest)
{
    size_t indent = strspn(rest, " "), width = printer->style->width;
    hpci_buffer_repeat(&printer->line, " ", indent);
    rest += indent;
    for (const char *word; (word = strsep(&rest, " "));) {
        if (width && printer->line.size + strlen(word) > width) {
            end_line(printer, 0, false);
            hpci_buffer_text(&printer->line, "  ");
        }
        hpci_escape_terminal(&printer->line, word);
        hpci_buffer_char(&printer->line, ' ');
    }
    end_line(printer, 0, false);
}

static void print_loops(struct printer *printer)
{
    struct hpci_buffer text = {0};
    remark_on_loops(printer->annotation, &text);
    hpci_buffer_text(printer->out, text.size ? "\n" : "");
    for (char *rest = text.data; rest && *rest;)
        print_paragraph(printer, strsep(&rest, "\n"));
    hpci_buffer_free(&text);
}

static void print_column_titles(struct printer *printer)
{
    hpci_buffer_printf(&printer->line, "%6s %*s%*s", "share", printer->self_width, "self",
                       printer->calls_width, printer->calls_width ? "calls" : "");
    for (uint32_t i = 0; i < printer->columns.count; i++) {
        const struct side_column *column = &printer->columns.items[i];
        hpci_buffer_repeat(&printer->line, " ",
                           2 + (size_t)column->width - hpci_text_width(column->name));
        hpci_escape_terminal(&printer->line, column->name);
    }
    hpci_buffer_char(printer->out, '\n');
    end_line(printer, 0, true);
}

static void add_weights(struct printer *printer, const struct annotation_row *row)
{
    const char *unit = printer->mined->weight_unit;
    uint64_t total = printer->annotation->total;
    /* A recursive call's weight holds the call instruction's own as well. */
    uint64_t weight = row->self + row->calls < total ? row->self + row->calls : total;
    hpci_buffer_printf(&printer->line, "%6s %*s%*s ",
                       weight ? amount_share(weight, total).text : "", printer->self_width,
                       row->self ? amount_of(row->self, unit).text : "", printer->calls_width,
                       row->calls ? amount_of(row->calls, unit).text : "");
    for (uint32_t i = 0; i < printer->columns.count; i++) {
        const struct side_column *column = &printer->columns.items[i];
        hpci_buffer_printf(&printer->line, " %*s ", column->width,
                           side_column_text(&printer->columns, column, row->sums).text);
    }
}

static void add_loops(struct printer *printer, const struct annotation_row *row)
{
    for (uint32_t level = 1; level <= printer->loop_columns; level++) {
        bool begins = level + row->loops_begun > row->loop_depth;
        bool ends = level + row->loops_ended > row->loop_depth;
        const char *mark = begins ? (ends ? "o" : "/") : (ends ? "\\" : "|");
        hpci_buffer_text(&printer->line, level <= row->loop_depth ? mark : " ");
    }
}

/* On a terminal, the text gives way to the remark. It began at the byte `start`. */
static void add_remark(struct printer *printer, const struct annotation_row *row, size_t start)
{
    struct hpci_buffer remark = {0}, text = {0}, *line = &printer->line;
    remark_on_row(printer->annotation, row, &remark);
    if (remark.size) {
        size_t others = start + strlen(" <- ") + remark.size, width = printer->style->width;
        size_t room = !width                           ? SIZE_MAX
                      : width > others + REMARK_COLUMN ? width - others
                                                       : REMARK_COLUMN;
        size_t used = hpci_text_fit(&text, hpci_buffer_string(line) + start, room);
        hpci_buffer_truncate(line, start);
        hpci_buffer_printf(line, "%s%*s <- %s", hpci_buffer_string(&text),
                           used < REMARK_COLUMN ? (int)(REMARK_COLUMN - used) : 0, "", remark.data);
    }
    hpci_buffer_free(&remark);
    hpci_buffer_free(&text);
}

static void print_row(struct printer *printer, const struct annotation_row *row)
{
    struct hpci_buffer *line = &printer->line;
    bool is_mixed = printer->annotation->mode == ANNOTATE_BOTH;
    const char *text = row->text;
    add_weights(printer, row);
    add_loops(printer, row);
    hpci_buffer_printf(line, " %*s%s", printer->place_width, place_of(row).text,
                       path_sign(printer->annotation, row));
    const size_t start = line->size;
    if (row->kind == ANNOTATION_INSTRUCTION) {
        char label[16] = "";
        if (row->label)
            snprintf(label, sizeof label, "L%u:", row->label);
        hpci_buffer_printf(line, "%s%-*s", is_mixed ? "  " : " ", printer->label_width, label);
    } else if (row->kind == ANNOTATION_SOURCE && is_mixed) {
        text += strspn(text, " ");
    }
    hpci_escape_terminal(line, text);
    if (row->kind == ANNOTATION_SOURCE && !*text && row->line &&
        (is_mixed || row->self || row->calls))
        hpci_escape_terminal(line, hpci_base_name(row->file));
    add_remark(printer, row, start);
    double heat = annotation_heat(printer->annotation, row);
    end_line(printer, heat > 0 ? heat_colour(heat) : 0,
             row->kind == ANNOTATION_HEADING || (is_mixed && row->kind == ANNOTATION_SOURCE));
}

static bool is_remarkable(const struct annotation *annotation, const struct annotation_row *row)
{
    if (row->path_of && annotation->loops.items[row->path_of - 1].pipeline.bottleneck)
        return true;
    return row->marks || (row->head_of && annotation->loops.items[row->head_of - 1].is_hot);
}

static bool *choose_rows(const struct annotation *annotation, bool whole)
{
    bool *is_shown = NEW_ARRAY(bool, annotation->rows.count);
    for (uint32_t i = 0; i < annotation->rows.count; i++) {
        const struct annotation_row *row = &annotation->rows.items[i];
        uint64_t weight = row->self + row->calls;
        is_shown[i] |= whole || annotation->rows.count <= LONG_FUNCTION ||
                       row->kind == ANNOTATION_HEADING || is_remarkable(annotation, row);
        if (!weight || (weight < annotation->total / WARM_DIVISOR && weight < annotation->hottest))
            continue;
        uint32_t first = i > CONTEXT_ROWS ? i - CONTEXT_ROWS : 0;
        for (uint32_t near = first; near <= i + CONTEXT_ROWS && near < annotation->rows.count;
             near++)
            is_shown[near] = true;
    }
    return is_shown;
}

/* Prints one row in place of those that are folded from `first` on, and returns their end. */
static uint32_t print_fold(struct printer *printer, const bool *is_shown, uint32_t first)
{
    const struct annotation *annotation = printer->annotation;
    struct weight_sum sums[RECORDING_MAX_WEIGHTS] = {{0}};
    struct annotation_row sum = {0};
    uint32_t end = first;
    for (; end < annotation->rows.count && !is_shown[end]; end++) {
        const struct annotation_row *row = &annotation->rows.items[end];
        bool repeats = annotation->mode == ANNOTATE_BOTH && row->kind == ANNOTATION_SOURCE;
        sum.self += repeats ? 0 : row->self;
        sum.calls += repeats ? 0 : row->calls;
        if (row->sums && !repeats)
            weight_sums_add(sum.sums = sums, row->sums, printer->mined->recording->weight_count);
    }
    if (end == first + 1) {
        print_row(printer, &annotation->rows.items[first]);
        return end;
    }
    add_weights(printer, &sum);
    hpci_buffer_printf(&printer->line, "%*s... %u cold rows%s",
                       (int)printer->loop_columns + printer->place_width + 2, "", end - first,
                       end == annotation->rows.count ? "; --all shows them" : "");
    end_line(printer, 0, false);
    return end;
}

void annotation_table(const struct mined *mined, const struct annotation *annotation,
                      const struct annotation_style *style, struct hpci_buffer *out)
{
    struct printer printer = {.mined = mined, .annotation = annotation, .style = style, .out = out};
    bool *is_shown = choose_rows(annotation, style->whole);
    measure(&printer);
    print_title(&printer);
    print_loops(&printer);
    print_column_titles(&printer);
    for (uint32_t i = 0; i < annotation->rows.count;) {
        if (is_shown[i])
            print_row(&printer, &annotation->rows.items[i++]);
        else
            i = print_fold(&printer, is_shown, i);
    }
    if (printer.columns.has_few_samples)
        hpci_buffer_printf(out, "%s\n", formula_legend);
    hpci_buffer_free(&printer.line);
    free(is_shown);
}
