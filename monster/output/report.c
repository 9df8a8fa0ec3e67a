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
    struct stream aside;          /* stderr, for what people should see beside the main output */
    struct display *aside_display;
    bool has_aside;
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

static struct display *open_display(struct report *report, struct stream *stream, bool is_aside)
{
    static const struct choice none;
    const struct view *view = &report->view;
    /* What was asked of the SVG belongs there alone. */
    const bool draws = !is_aside || view->format != FORMAT_SVG;
    const struct display_opts opts = {
        .stream = stream,
        .digest = report->digest,
        .graphs = draws ? &report->graphs : &none,
        .histograms = draws ? &report->histograms : &none,
        .is_live = view->is_measuring && stream->is_terminal && (is_aside || !view->path),
        .no_rows = view->no_rows || (is_aside && !stream->is_terminal),
        .rows_saved = is_aside && view->format != FORMAT_SVG,
    };

    if (opts.is_live)
        stream_detach(stream);
    return display_new(&opts);
}

/* A machine format on stderr shares it with nothing but errors, unless people are reading it. */
static void open_aside(struct report *report)
{
    const struct view *view = &report->view;

    if (view->is_measuring && !view->path)
        report->has_aside = view->format != FORMAT_TABLE && report->main.is_terminal;
    else
        report->has_aside = view->is_measuring || view->format != FORMAT_TABLE;
    if (!report->has_aside)
        return;
    or_die(stream_open(&report->aside, NULL, STDERR_FILENO));
    if (view->is_measuring && goes_to_file(view))
        report->aside_display = open_display(report, &report->aside, true);
}

/* Whether stderr hears the notes before a live run, while they can still be acted on. */
static bool says_notes_first(const struct report *report)
{
    return report->view.is_measuring && (report->has_aside || report->main_display);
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
    display_free(report->aside_display);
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
    open_aside(report);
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
    if (report->aside_display)
        display_add(report->aside_display, row);
    if (report->main.text.size >= FLUSH_SIZE)
        report_flush(report);
}

int report_flush(void *context)
{
    struct report *report = context;

    if (report->aside_display) {
        display_refresh(report->aside_display);
        stream_flush(&report->aside);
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
    if (report->aside_display)
        display_finish(report->aside_display, ending, unsaid);
    else if (report->has_aside && !report->main_display)
        caveats_of_run(&report->aside, report->digest, ending, unsaid);
}

int report_close(struct report *report, const struct ending *ending)
{
    if (ending)
        write_end(report, ending);
    else if (!report->main.owns_fd || report->main.holds_earlier)
        hpci_buffer_truncate(&report->main.text, 0);
    /* The file first, since a stopped terminal may take for ever; its error last, to be kept. */
    stream_flush(&report->main);
    if (report->has_aside)
        stream_close(&report->aside);

    const int status = stream_close(&report->main);

    report_free(report);
    return status;
}
