#include "monster/windows/tables.h"

#include <inttypes.h>

#include "base/clock.h"
#include "monster/output/results.h"

enum {
    MAX_LINES_OF_KIND = 20
};

#define ROW_LAYOUT "%8s  %9s  %13s  %11s  %9s\n"

static const char *const kind_names[] = {[DRAWABLE_WINDOW] = "window",
                                         [DRAWABLE_SUBWINDOW] = "subwindow",
                                         [DRAWABLE_PIXMAP] = "pixmap",
                                         [DRAWABLE_OTHER] = "other"};
static const char *const state_names[] = {
    [WINDOW_HIDDEN] = "hidden", [WINDOW_SHOWN] = "shown", [WINDOW_CLOSED] = "closed"};

void tables_begin_rows(struct row_writer *writer, struct stream *stream, enum format format)
{
    static const struct row_column columns[] = {{.key = "time"},        {.key = "seconds"},
                                                {.key = "redraws"},     {.key = "pixels"},
                                                {.key = "server-time"}, {.key = "memory"}};

    if (format != FORMAT_TABLE) {
        results_begin(writer, stream, format, "monster-redraws", columns, HPCI_COUNT_OF(columns));
        return;
    }
    *writer = (struct row_writer){.format = format, .text = &stream->text};
    stream_style(stream, STYLE_BOLD);
    hpci_buffer_printf(writer->text, ROW_LAYOUT, "time", "redraws", "pixels", "server-time",
                       "memory");
    stream_style(stream, STYLE_PLAIN);
}

void tables_add_row(struct row_writer *writer, const struct redraw_row *row)
{
    if (writer->format == FORMAT_TABLE) {
        char time[32];

        hpci_snprintf(time, sizeof time, "%.3f", (double)row->time_ns / HPCI_SECOND);
        hpci_buffer_printf(writer->text, ROW_LAYOUT, time, hpci_format_grouped(row->redraws).text,
                           hpci_format_grouped(row->pixels).text,
                           hpci_format_duration(row->server_ns).text,
                           hpci_format_bytes((double)row->bytes).text);
        return;
    }
    results_number(writer, (double)row->time_ns / HPCI_SECOND, "");
    results_number(writer, (double)row->length_ns / HPCI_SECOND, "");
    row_writer_unsigned(writer, row->redraws);
    row_writer_unsigned(writer, row->pixels);
    results_number(writer, row->server_ns, "");
    row_writer_unsigned(writer, row->bytes);
}

static int by_weight(const void *left, const void *right)
{
    const struct drawable *a = left, *b = right;
    const int orders[] = {HPCI_COMPARE(a->kind, b->kind), HPCI_COMPARE(b->pixels, a->pixels),
                          HPCI_COMPARE(b->bytes, a->bytes),
                          HPCI_COMPARE(b->state == WINDOW_SHOWN, a->state == WINDOW_SHOWN)};

    for (size_t i = 0; i < HPCI_COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return HPCI_COMPARE(a->id, b->id);
}

/* A table leaves blank what does not apply. */
static void write_count(struct row_writer *writer, bool applies, uint64_t value)
{
    if (applies)
        results_number(writer, (double)value, hpci_format_grouped(value).text);
    else
        row_writer_value(writer, "", "");
}

static void write_drawable(struct row_writer *writer, const struct drawable *drawable,
                           bool was_counted)
{
    const bool has_size = drawable->kind != DRAWABLE_OTHER;
    char id[16] = "", size[24] = "";

    if (has_size) {
        snprintf(id, sizeof id, "0x%" PRIx32, drawable->id);
        snprintf(size, sizeof size, "%dx%dx%d", drawable->width, drawable->height, drawable->depth);
    }
    row_writer_text(writer, kind_names[drawable->kind]);
    row_writer_text(writer, id);
    row_writer_integer(writer, drawable->pid);
    row_writer_text(writer, size);
    write_count(writer, has_size, drawable->width);
    write_count(writer, has_size, drawable->height);
    write_count(writer, has_size, drawable->depth);
    row_writer_text(writer,
                    drawable->kind <= DRAWABLE_SUBWINDOW ? state_names[drawable->state] : "");
    results_number(writer, (double)drawable->bytes,
                   hpci_format_bytes((double)drawable->bytes).text);
    write_count(writer, was_counted && drawable->kind == DRAWABLE_WINDOW, drawable->redraws);
    write_count(writer, was_counted && drawable->kind == DRAWABLE_WINDOW, drawable->pixels);
    row_writer_text(writer, drawable->title);
}

static void write_totals(struct stream *stream, const inventory *found, const size_t *counts,
                         const struct redraw_row *whole)
{
    hpci_buffer_char(&stream->text, '\n');
    for (enum drawable_kind kind = DRAWABLE_WINDOW; kind <= DRAWABLE_OTHER; kind++)
        if (counts[kind] > MAX_LINES_OF_KIND)
            stream_paragraph(stream, "Of %zu %ss, %d are shown; --format csv has them all.",
                             counts[kind], kind_names[kind], MAX_LINES_OF_KIND);
    stream_paragraph(stream, "Memory in the X server: %s.",
                     hpci_format_bytes((double)inventory_bytes(found)).text);
    if (whole)
        stream_paragraph(stream, "In %s: redraws %s, pixels %s, server-time %s (for all programs).",
                         hpci_format_duration((double)whole->length_ns).text,
                         hpci_format_grouped(whole->redraws).text,
                         hpci_format_grouped(whole->pixels).text,
                         hpci_format_duration(whole->server_ns).text);
}

void tables_write_list(struct stream *stream, enum format format, inventory *found,
                       const struct redraw_row *whole)
{
    const struct row_column columns[] = {{"kind", "kind", HPCI_LEFT},
                                         {"id", "id", HPCI_LEFT},
                                         {"pid", "pid", HPCI_RIGHT},
                                         {"size", NULL, HPCI_RIGHT},
                                         {.key = "width"},
                                         {.key = "height"},
                                         {.key = "depth"},
                                         {"state", "state", HPCI_LEFT},
                                         {"memory", "memory", HPCI_RIGHT},
                                         {whole ? "redraws" : NULL, "redraws", HPCI_RIGHT},
                                         {whole ? "pixels" : NULL, "pixels", HPCI_RIGHT},
                                         {"title", "title", HPCI_LEFT_CUT}};
    size_t counts[DRAWABLE_OTHER + 1] = {0};
    struct row_writer writer;

    if (format == FORMAT_TABLE && !found->count)
        return;
    hpci_sort(found->items, found->count, sizeof *found->items, by_weight);
    results_begin(&writer, stream, format, "monster-windows", columns, HPCI_COUNT_OF(columns));
    HPCI_EACH(drawable, found)
        if (++counts[drawable->kind] <= MAX_LINES_OF_KIND || format != FORMAT_TABLE)
            write_drawable(&writer, drawable, whole);
    row_writer_end(&writer);
    if (format == FORMAT_TABLE)
        write_totals(stream, found, counts, whole);
}
