#include "monster/output/display.h"

#include <string.h>

#include "base/clock.h"
#include "base/number.h"
#include "cli/exit.h"
#include "monster/data/coarsen.h"
#include "monster/output/caveats.h"
#include "monster/output/graph.h"
#include "monster/output/histogram.h"
#include "monster/output/summary.h"
#include "monster/output/table.h"

#define FASTEST_READABLE_NS (100 * HPCI_MILLISECOND)
#define MERGED_NS (250 * HPCI_MILLISECOND)
#define FRAME_NS (100 * HPCI_MILLISECOND)

enum {
    MAX_BACKLOG = 1 << 20
};

struct display {
    struct display_opts opts;
    struct table table;
    bool shows_rows;
    struct coarsen *coarsen; /* while rows come too fast to read */
    uint64_t burst_start_ns; /* for rows that events end: when the latest burst began */
    uint64_t burst_rows;
    uint64_t skipped_rows;
    bool redraws; /* the graphs, in place */
    uint64_t drawn_ns, drawn_rows;
};

static void add_to_table(void *context, const struct row *row)
{
    struct display *display = context;

    if (stream_backlog(display->opts.stream) > MAX_BACKLOG)
        display->skipped_rows++;
    else
        table_add(&display->table, row);
}

static void start_merging(struct display *display)
{
    display->coarsen = coarsen_new(display->table.run, MERGED_NS, add_to_table, display);
}

static bool can_move_cursor(void)
{
    const char *terminal = getenv("TERM");

    return terminal && *terminal && strcmp(terminal, "dumb") != 0;
}

struct display *display_new(const struct display_opts *opts)
{
    const struct run *run = opts->digest->run;
    struct display *display = must(calloc(1, sizeof *display));

    display->opts = *opts;
    display->shows_rows = !opts->no_rows && !opts->graphs->count && !opts->histograms->count;
    display->redraws = opts->is_live && !opts->no_rows && opts->graphs->count && can_move_cursor();
    display->table.run = run;
    display->table.stream = opts->stream;
    display->table.interval_ns = run->interval_ns;
    if (opts->is_live && display->shows_rows && run->interval_ns &&
        run->interval_ns < FASTEST_READABLE_NS) {
        display->table.interval_ns = MERGED_NS;
        start_merging(display);
    }
    return display;
}

/* How fast events will end rows cannot be known beforehand: merging starts after a burst. */
static void watch_for_burst(struct display *display, const struct row *row)
{
    if (row->time_ns > display->burst_start_ns + HPCI_SECOND) {
        display->burst_start_ns = row->time_ns;
        display->burst_rows = 0;
    }
    if (++display->burst_rows > 50)
        start_merging(display);
}

void display_add(struct display *display, const struct row *row)
{
    if (!display->shows_rows)
        return;
    if (display->opts.is_live && *display->table.run->every && !display->coarsen)
        watch_for_burst(display, row);
    if (display->coarsen)
        coarsen_add(display->coarsen, row);
    else
        add_to_table(display, row);
}

/* The graphs stand below the cursor, which goes back to where it was. What the measured command
 * prints meanwhile therefore stays on the screen, and pushes the next frame down. */
static void draw_frame(struct display *display)
{
    struct stream *stream = display->opts.stream;
    const size_t start = stream->text.size;
    size_t lines = 1;

    graph_write(stream, display->opts.digest, display->opts.graphs,
                stream->height > 3 ? stream->height - 2 : 1);

    char *frame = must(strdup(hpci_buffer_string(&stream->text) + start));

    hpci_buffer_truncate(&stream->text, start);
    for (const char *at = frame; *at; at++)
        lines += *at == '\n';
    /* Erase below; scroll to make room, keeping the column; save the cursor; draw; restore. */
    hpci_buffer_text(&stream->text, "\033[J");
    hpci_buffer_repeat(&stream->text, "\033D", lines);
    hpci_buffer_printf(&stream->text, "\033[%zuA\0337\n%s\0338", lines, frame);
    free(frame);
}

void display_refresh(struct display *display)
{
    if (display->coarsen)
        coarsen_flush(display->coarsen, false);
    if (!display->redraws || display->drawn_rows == display->opts.digest->rows ||
        hpci_now() < display->drawn_ns + FRAME_NS * 9 / 10 || stream_backlog(display->opts.stream))
        return;
    draw_frame(display);
    display->drawn_ns = hpci_now();
    display->drawn_rows = display->opts.digest->rows;
}

static void write_charts(struct display *display)
{
    struct stream *stream = display->opts.stream;

    if (display->drawn_ns)
        hpci_buffer_text(&stream->text, "\033[J");
    graph_write(stream, display->opts.digest, display->opts.graphs, 0);
    if (display->table.rows || display->opts.graphs->count)
        hpci_buffer_char(&stream->text, '\n');
    for (size_t i = 0; i < display->opts.histograms->count; i++) {
        histogram_write(stream, display->opts.digest, display->opts.histograms->columns[i]);
        hpci_buffer_char(&stream->text, '\n');
    }
}

static void write_omissions(const struct display *display)
{
    struct stream *stream = display->opts.stream;
    const char *cure = display->opts.rows_saved ? "the file has them all" : "-o FILE gets them all";

    if (display->coarsen && display->table.rows)
        stream_paragraph(stream, "Fast rows were shown merged to %s; %s",
                         hpci_format_duration((double)MERGED_NS).text, cure);
    if (display->skipped_rows)
        stream_paragraph(stream, "The terminal was too slow for %s rows; %s",
                         hpci_format_grouped(display->skipped_rows).text, cure);
    if (display->table.left_out_columns)
        stream_paragraph(stream, "The terminal was too narrow for some columns of the rows; %s",
                         cure);
}

void display_finish(struct display *display, const struct ending *ending, size_t first_note)
{
    struct stream *stream = display->opts.stream;

    if (display->coarsen)
        coarsen_flush(display->coarsen, true);
    write_charts(display);
    /* The rows of a single interval are each part's totals already. */
    if (*display->table.run->split && display->opts.digest->rows > (display->table.rows ? 1 : 0))
        summary_write_parts(stream, display->opts.digest);
    summary_write(stream, FORMAT_TABLE, display->opts.digest);
    caveats_of_values(stream, display->opts.digest);
    write_omissions(display);
    caveats_of_run(stream, display->opts.digest, ending, first_note);
}

void display_free(struct display *display)
{
    if (display)
        coarsen_free(display->coarsen);
    free(display);
}
