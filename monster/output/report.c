#include "monster/output/report.h"

#include <string.h>
#include <unistd.h>

#include "cli/exit.h"
#include "monster/output/caveats.h"
#include "monster/output/csv.h"
#include "monster/output/display.h"
#include "monster/output/jsonl.h"
#include "monster/output/picture.h"
#include "monster/output/summary.h"

enum {
    FLUSH_SIZE = 1 << 16
};

struct report {
    const struct run *run;
    struct view view;
    struct digest *digest;
    struct choice graphs, histograms;
    size_t first_note; /* the notes before it were known at the start */

    struct stream main;
    struct display *main_display; /* if the format is a table */
    struct stream secondary;      /* stderr, for what people should see beside the main output */
    struct display *secondary_display;
    bool has_secondary;
};

static bool goes_to_file(const struct view *view)
{
    return view->path && strcmp(view->path, "-") != 0;
}

static int choose_charts(struct report *report)
{
    const struct view *view = &report->view;
    const bool has_charts = view->graph || view->histogram;
    const bool can_draw = view->format == FORMAT_TABLE || view->format == FORMAT_SVG ||
                          (view->is_measuring && goes_to_file(view));
    const char *graph = view->format == FORMAT_SVG && !has_charts ? "all" : view->graph;

    if (has_charts && !can_draw)
        return hpci_fail(EINVAL, "CSV and JSON hold no graph or histogram; %s",
                         view->is_measuring ? "send them to a file with -o to have both"
                                            : "choose --format table or svg");
    if (choice_parse(&report->graphs, report->run, graph) < 0)
        return hpci_fail_context(-EINVAL, "--graph");
    if (choice_parse(&report->histograms, report->run, view->histogram) < 0)
        return hpci_fail_context(-EINVAL, "--histogram");
    for (size_t i = 0; i < report->graphs.count; i++)
        digest_follow(report->digest, report->graphs.columns[i]);
    return 0;
}

static struct display *open_display(struct report *report, struct stream *stream, bool is_secondary)
{
    static const struct choice none;
    const struct view *view = &report->view;
    /* Charts that were asked for go into the SVG file, and not to stderr as well. */
    const bool draws = !is_secondary || view->format != FORMAT_SVG;
    const struct display_opts opts = {
        .stream = stream,
        .digest = report->digest,
        .graphs = draws ? &report->graphs : &none,
        .histograms = draws ? &report->histograms : &none,
        .is_live = view->is_measuring && stream->is_terminal && (is_secondary || !view->path),
        .no_rows = view->no_rows || (is_secondary && !stream->is_terminal),
        .rows_saved = is_secondary && view->format != FORMAT_SVG,
    };

    if (opts.is_live)
        stream_detach(stream);
    return display_new(&opts);
}

/* Opens stderr for a table or notes beside the main output. If CSV or JSON goes to stderr itself,
 * nothing is added to it unless it is a terminal. */
static void open_secondary(struct report *report)
{
    const struct view *view = &report->view;

    if (view->is_measuring && !view->path)
        report->has_secondary = view->format != FORMAT_TABLE && report->main.is_terminal;
    else
        report->has_secondary = view->is_measuring || view->format != FORMAT_TABLE;
    if (!report->has_secondary)
        return;
    or_die(stream_open(&report->secondary, NULL, STDERR_FILENO));
    if (view->is_measuring && goes_to_file(view))
        report->secondary_display = open_display(report, &report->secondary, true);
}

/* Whether stderr hears the notes before a live run, while they can still be acted on. */
static bool says_notes_first(const struct report *report)
{
    return report->view.is_measuring && (report->has_secondary || report->main_display);
}

static void write_header(struct report *report)
{
    if (report->view.format == FORMAT_TABLE)
        report->main_display = open_display(report, &report->main, false);
    else if (report->view.format == FORMAT_CSV && !report->view.summary_only)
        csv_write_header(&report->main.text, report->run, report->main.is_terminal);
    else if (report->view.format == FORMAT_JSON && !report->view.summary_only)
        jsonl_write_header(&report->main.text, report->run);
}

static void report_free(struct report *report)
{
    display_free(report->main_display);
    display_free(report->secondary_display);
    digest_free(report->digest);
    free(report);
}

struct report *report_open(const struct run *run, const struct view *view)
{
    struct report *report = must(calloc(1, sizeof *report));

    report->run = run;
    report->view = *view;
    report->view.format = format_choose(view->format, view->path);
    report->view.no_rows |= view->summary_only;
    report->digest = digest_new(run);
    report->first_note = run->notes.count;
    if (choose_charts(report) < 0 ||
        stream_open(&report->main, view->path, view->is_measuring ? STDERR_FILENO : STDOUT_FILENO) <
            0) {
        report_free(report);
        return NULL;
    }
    write_header(report);
    open_secondary(report);
    if (says_notes_first(report))
        HPCI_EACH(note, &run->notes)
            say("%s", *note);
    return report;
}

void report_add(void *context, const struct row *row)
{
    struct report *report = context;

    digest_add(report->digest, row);
    if (report->main_display)
        display_add(report->main_display, row);
    else if (report->view.format == FORMAT_CSV && !report->view.summary_only)
        csv_write_row(&report->main.text, report->run, row, report->main.is_terminal);
    else if (report->view.format == FORMAT_JSON && !report->view.summary_only)
        jsonl_write_row(&report->main.text, report->run, row);
    if (report->secondary_display)
        display_add(report->secondary_display, row);
    if (report->main.text.size >= FLUSH_SIZE)
        report_flush(report);
}

int report_flush(void *context)
{
    struct report *report = context;

    if (report->secondary_display) {
        display_refresh(report->secondary_display);
        stream_flush(&report->secondary);
    }
    if (report->main_display)
        display_refresh(report->main_display);
    return stream_flush(&report->main);
}

static void write_end(struct report *report, const struct ending *ending)
{
    const struct view *view = &report->view;
    const size_t unsaid = says_notes_first(report) ? report->first_note : 0;

    digest_finish(report->digest, ending);
    if (report->main_display)
        display_finish(report->main_display, ending, view->path ? 0 : unsaid);
    else if (view->format == FORMAT_SVG)
        picture_write(&report->main.text, report->digest, &report->graphs, &report->histograms);
    else if (view->summary_only)
        summary_write(&report->main, view->format, report->digest);
    else if (view->format == FORMAT_JSON && ending->complete)
        jsonl_write_end(&report->main.text, report->digest, ending, report->first_note);
    if (report->secondary_display)
        display_finish(report->secondary_display, ending, unsaid);
    else if (report->has_secondary && !report->main_display)
        caveats_of_run(&report->secondary, report->digest, ending, unsaid);
}

int report_close(struct report *report, const struct ending *ending)
{
    if (ending)
        write_end(report, ending);
    else if (!report->main.owns_fd || report->main.needs_truncation)
        hpci_buffer_truncate(&report->main.text, 0);
    /* The file first, since a stopped terminal may take for ever; its error last, to be kept. */
    stream_flush(&report->main);
    if (report->has_secondary)
        stream_close(&report->secondary);

    const int status = stream_close(&report->main);

    report_free(report);
    return status;
}
