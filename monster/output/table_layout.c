#include "monster/output/table_layout.h"

#include <string.h>

#include "base/clock.h"
#include "base/escape.h"
#include "base/text.h"
#include "monster/output/quantity.h"

enum {
    NARROWEST = 7,
    WIDEST = 40,
    NAME_LINES = 4,
    LABEL_WIDTH = 12,
};

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* The room that any value needs, such as "~1.23M", "~1.23 ms" or "~1.23 GB/s". */
static size_t value_width(const struct column *column)
{
    if (!quantity_shows_unit(column->unit))
        return NARROWEST;
    return strchr(column->unit, '/') ? 10 : 8;
}

/* What stands under a name: the unit, unless each value shows it, and what qualifies them all. */
static void add_subtitle(struct hpci_buffer *out, const struct column *column)
{
    const char *scope = column->flags & HPC_VALUE_SIMULATED      ? "simulated"
                        : column->flags & HPC_VALUE_MACHINE_WIDE ? "machine"
                        : column->flags & HPC_VALUE_USER_ONLY    ? "user"
                                                                 : "";

    if (!quantity_shows_unit(column->unit))
        hpci_escape_terminal(out, column->unit);
    if (out->size && *scope)
        hpci_buffer_char(out, ' ');
    hpci_buffer_text(out, scope);
}

static size_t title_width(const struct column *column)
{
    struct hpci_buffer name = {0}, subtitle = {0};

    hpci_escape_terminal(&name, column->name);
    add_subtitle(&subtitle, column);

    const size_t width = larger(hpci_text_width(hpci_buffer_string(&name)),
                                hpci_text_width(hpci_buffer_string(&subtitle)));

    hpci_buffer_free(&name);
    hpci_buffer_free(&subtitle);
    return width;
}

static size_t field_room(size_t width)
{
    return width ? TABLE_GAP + width : 0;
}

/* Gives no title more than `limit`, and takes as many columns as then fit. */
static void fit_columns(struct table_layout *layout, const struct run *run, size_t limit,
                        size_t width)
{
    size_t used = layout->time + field_room(layout->length) + field_room(layout->part) +
                  field_room(layout->label);

    for (layout->count = 0; layout->count < run->shown.count; layout->count++) {
        const struct column *column = run_shown(run, layout->count);
        const size_t title = title_width(column);
        const size_t wanted = larger(value_width(column), title < limit ? title : limit);

        if (width && used + field_room(wanted) > width && layout->count > 0)
            break;
        layout->widths[layout->count] = (uint8_t)wanted;
        used += field_room(wanted);
    }
}

void table_layout_fit(struct table_layout *layout, const struct run *run, uint64_t interval_ns,
                      bool has_labels, size_t width)
{
    const bool is_fine = *run->every || (interval_ns && interval_ns < 10 * HPCI_MILLISECOND);
    const bool is_tasks = strcmp(run->split, "thread") == 0 || strcmp(run->split, "process") == 0;

    layout->time_decimals = is_fine ? 6 : 3;
    layout->time = 5 + (size_t)layout->time_decimals;
    layout->length = interval_ns ? 0 : 8;
    layout->part = !*run->split ? 0 : is_tasks || strcmp(run->split, "channel") == 0 ? 23 : 8;
    layout->label = has_labels ? LABEL_WIDTH : 0;
    for (size_t limit = WIDEST; limit >= NARROWEST; limit--) {
        fit_columns(layout, run, limit, width);
        if (layout->count == run->shown.count)
            break;
    }
}

void table_add_right(struct hpci_buffer *out, const char *text, size_t width)
{
    const size_t used = hpci_text_width(text);

    hpci_buffer_repeat(out, " ", used < width ? width - used : 0);
    hpci_buffer_text(out, text);
}

/* The end of the first line of a name: after its last separator that fits, if there is one. */
static const char *line_end(const char *name, size_t width)
{
    const char *end = name, *separator = NULL;

    for (size_t used = 0; *end; used++) {
        const char *next = end;

        if (hpci_utf8_next(&next) >= 0x1100)
            used++;
        if (used >= width)
            return separator ? separator : end;
        if (used > 1 && strchr("-_./:,", *end))
            separator = next;
        end = next;
    }
    return end;
}

/* Appends the line of a name that stands `above` lines over its last. Returns its line count. */
static size_t add_name_line(struct hpci_buffer *out, const char *name, size_t width, size_t above)
{
    struct hpci_buffer safe = {0};
    const char *starts[NAME_LINES + 1];
    size_t count = 0;

    hpci_escape_terminal(&safe, name);
    starts[0] = hpci_buffer_string(&safe);
    for (; count < NAME_LINES && *starts[count]; count++)
        starts[count + 1] = line_end(starts[count], width);
    if (above == 0 && count > 0)
        hpci_text_fit(out, starts[count - 1], width);
    else if (above < count)
        hpci_buffer_add(out, starts[count - 1 - above],
                        (size_t)(starts[count - above] - starts[count - 1 - above]));
    hpci_buffer_free(&safe);
    return count;
}

static void add_leading_titles(const struct table_layout *layout, const struct run *run,
                               struct hpci_buffer *out, bool named)
{
    table_add_right(out, named ? "time" : "", layout->time);
    if (layout->length)
        table_add_right(out, named ? "length" : "", TABLE_GAP + layout->length);
    if (layout->part)
        hpci_buffer_printf(
            out, "  %-*.*s", (int)layout->part, (int)layout->part,
            named && run->split[strspn(run->split, "abcdefghijklmnopqrstuvwxyz")] == 0 ? run->split
                                                                                       : "");
}

static void add_names(const struct table_layout *layout, const struct run *run,
                      struct hpci_buffer *out, size_t above)
{
    struct hpci_buffer cell = {0};
    const size_t start = out->size;
    bool is_needed = above == 0;

    add_leading_titles(layout, run, out, above == 0);
    for (size_t i = 0; i < layout->count; i++) {
        hpci_buffer_truncate(&cell, 0);
        is_needed |=
            add_name_line(&cell, run_shown(run, i)->name, layout->widths[i], above) > above;
        table_add_right(out, hpci_buffer_string(&cell), TABLE_GAP + layout->widths[i]);
    }
    hpci_buffer_text(out, above == 0 && layout->label ? "  label\n" : "\n");
    if (!is_needed)
        hpci_buffer_truncate(out, start);
    hpci_buffer_free(&cell);
}

static void add_subtitles(const struct table_layout *layout, const struct run *run,
                          struct hpci_buffer *out)
{
    struct hpci_buffer whole = {0}, cell = {0};
    size_t needed = out->size;
    const size_t start = out->size;

    add_leading_titles(layout, run, out, false);
    for (size_t i = 0; i < layout->count; i++) {
        hpci_buffer_truncate(&whole, 0);
        hpci_buffer_truncate(&cell, 0);
        add_subtitle(&whole, run_shown(run, i));
        hpci_text_fit(&cell, hpci_buffer_string(&whole), layout->widths[i] + 1U);
        table_add_right(out, hpci_buffer_string(&cell), TABLE_GAP + layout->widths[i]);
        if (whole.size)
            needed = out->size;
    }
    hpci_buffer_truncate(out, needed);
    if (needed > start)
        hpci_buffer_char(out, '\n');
    hpci_buffer_free(&whole);
    hpci_buffer_free(&cell);
}

void table_layout_heading(const struct table_layout *layout, const struct run *run,
                          struct stream *stream)
{
    stream_style(stream, STYLE_BOLD);
    for (size_t above = NAME_LINES; above-- > 0;)
        add_names(layout, run, &stream->text, above);
    stream_style(stream, STYLE_PLAIN);
    add_subtitles(layout, run, &stream->text);
}
