#include "shikari/commands/commands.h"

#include "base/array.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/read/analyze/accesses.h"
#include "shikari/read/analyze/thread_timelines.h"
#include "shikari/read/export/formats.h"
#include "shikari/read/export/html.h"
#include "shikari/read/export/pictures.h"
#include "shikari/read/views/reading.h"

#include <fnmatch.h>
#include <hpc/common.h>
#include <string.h>
#include <unistd.h>

#define FORMAT_NAMES "folded, pprof, firefox, perfetto, callgrind, svg or html"

static const char help[] =
    "  shikari export -o report.html                 a page to explore\n"
    "  shikari export -o flame.svg --focus main      a flame graph\n"
    "  shikari export -o heap.svg --chart heap       the size of the heap over time\n"
    "  shikari export --format folded | grep malloc\n"
    "\n"
    "Usage: shikari export [FILE] [--format FORMAT] [-o FILE] [OPTIONS]\n"
    "  --format FORMAT       folded, pprof, firefox, perfetto, callgrind, svg, html;\n"
    "                        by default, what the name after -o suggests\n"
    "  --chart NAME          what svg draws: flame (the default), stacks, addresses,\n"
    "                        or a series\n"
    "  --by object           end each stack with the data that it accessed\n"
    "  --source-map OLD=NEW  where html finds sources that have moved\n"
    "  -s LIST               more weights, shortcuts or NAME=FORMULA, as in report\n";

enum export_format {
    EXPORT_FOLDED,
    EXPORT_PPROF,
    EXPORT_FIREFOX,
    EXPORT_PERFETTO,
    EXPORT_CALLGRIND,
    EXPORT_SVG,
    EXPORT_HTML,
    EXPORT_UNKNOWN
};

static const struct {
    const char *name;
    const char *files; /* an extended shell pattern */
    void (*write)(const struct mined *mined, FILE *out);
} formats[] = {
    [EXPORT_FOLDED] = {"folded", "*.folded", folded_write},
    [EXPORT_PPROF] = {"pprof", "*.@(pprof|pb.gz)", pprof_write},
    [EXPORT_FIREFOX] = {"firefox", "*.json", firefox_write},
    [EXPORT_PERFETTO] = {"perfetto", "*.@(pftrace|perfetto-trace|perfetto)", perfetto_write},
    [EXPORT_CALLGRIND] = {"callgrind", "@(callgrind.out*|*.callgrind)", callgrind_write},
    [EXPORT_SVG] = {"svg", "*.svg", NULL},
    [EXPORT_HTML] = {"html", "*.htm?(l)", NULL},
};

struct request {
    enum export_format format;
    const char *chart;
    uint32_t series; /* where the chart is one */
    HPCI_ARRAY(const char *) source_maps;
};

static int take_format(struct request *request, const char *name)
{
    for (request->format = 0; request->format < EXPORT_UNKNOWN; request->format++) {
        if (hpci_same_name(name, formats[request->format].name))
            return 0;
    }
    return hpci_fail(EINVAL, "there is no format '%s'; use " FORMAT_NAMES, name);
}

static int take_option(void *context, int code, const char *argument)
{
    struct request *request = context;

    if (code == 'f')
        return take_format(request, argument);
    if (code == 'm')
        return HPCI_PUSH(&request->source_maps, argument);
    request->chart = argument;
    return 0;
}

static enum export_format format_of_file(const char *path)
{
    enum export_format format = 0;

    while (format < EXPORT_UNKNOWN &&
           fnmatch(formats[format].files, hpci_base_name(path), FNM_EXTMATCH | FNM_CASEFOLD) != 0)
        format++;
    return format;
}

const char *export_format_name(const char *format, const char *output)
{
    struct request request = {.format = format_of_file(output ? output : "")};

    if (format)
        take_format(&request, format);
    return request.format == EXPORT_UNKNOWN ? NULL : formats[request.format].name;
}

static int settle_format(struct request *request, const char *output)
{
    bool to_stdout = !output || strcmp(output, "-") == 0;

    if (request->format == EXPORT_UNKNOWN && !to_stdout)
        request->format = format_of_file(output);
    if (request->format == EXPORT_UNKNOWN && request->chart)
        request->format = EXPORT_SVG;
    if (request->format == EXPORT_UNKNOWN)
        return hpci_fail(EINVAL, "no format was chosen; add --format with " FORMAT_NAMES
                                 ", or a name such as -o report.html");
    if (request->chart && request->format != EXPORT_SVG)
        return hpci_fail(EINVAL, "--chart chooses an SVG picture; use it with --format svg");
    if (request->format == EXPORT_PPROF && to_stdout && isatty(STDOUT_FILENO))
        return hpci_fail(EINVAL, "pprof's format is not text; add -o profile.pb.gz");
    if (request->format == EXPORT_PERFETTO && to_stdout && isatty(STDOUT_FILENO))
        return hpci_fail(EINVAL, "Perfetto's format is not text; add -o timeline.pftrace");
    return 0;
}

static bool is_series(const char *chart)
{
    return chart && !hpci_same_name(chart, "flame") && !hpci_same_name(chart, "stacks") &&
           !hpci_same_name(chart, "addresses");
}

static int find_series(const struct recording *recording, const char *wanted, uint32_t *series)
{
    struct hpci_buffer names = {0};

    for (*series = 0; *series < recording->series.count; ++*series) {
        const char *name = catalog_text(&recording->catalog, recording->series.items[*series].name);

        if (hpci_same_name(name, wanted)) {
            hpci_buffer_free(&names);
            return 0;
        }
        hpci_buffer_printf(&names, ", %s", name);
    }
    hpci_buffer_text(&names, recording->has_data_addresses ? ", addresses" : "");
    int error = hpci_fail(ENOENT, "this recording has no chart '%s'; it has flame, stacks%s",
                          wanted, hpci_buffer_string(&names));
    hpci_buffer_free(&names);
    return error;
}

static bool holds_several_weights(const struct request *request)
{
    if (request->format == EXPORT_FIREFOX)
        return true;
    if (request->format == EXPORT_SVG)
        return !request->chart || hpci_same_name(request->chart, "flame");
    return request->format == EXPORT_PPROF || request->format == EXPORT_CALLGRIND ||
           request->format == EXPORT_HTML;
}

/* The output is opened last, so that a mistyped chart leaves an earlier file alone. */
static int open_files(struct request *request, struct reading *reading)
{
    const char *output = reading->output;

    reading->mining.side_by_side = holds_several_weights(request);
    reading->mining.keeps_all_weights =
        request->format == EXPORT_HTML || request->format == EXPORT_PERFETTO;
    if (reading->mining.formula_count && request->format == EXPORT_PERFETTO)
        return hpci_fail(EINVAL, "Perfetto's timeline has a track for every weight already, and "
                                 "holds no formula; leave out -s");
    if (reading->mining.formula_count && !reading->mining.side_by_side)
        return hpci_fail(
            EINVAL,
            "this export holds one weight and no formula; leave out -s, and choose the weight with --weight");
    if (reading->ending && request->format == EXPORT_HTML)
        return hpci_fail(EINVAL,
                         "a page groups by itself; leave out --by, and use its \"Group by\"");
    reading->uses_jit_names |= request->format == EXPORT_SVG || request->format == EXPORT_HTML;
    reading->output = NULL;
    reading->names.without_code = request->format != EXPORT_HTML;
    int error = reading_open(reading);
    reading->output = output;
    if (!error && is_series(request->chart))
        error = find_series(&reading->recording, request->chart, &request->series);
    if (!error && request->chart)
        error = accesses_refuse(&reading->recording, request->chart);
    return error ? error : reading_open_output(reading);
}

static void write_picture(const struct request *request, const struct mined *mined, FILE *out)
{
    struct canvas canvas;

    if (is_series(request->chart)) {
        series_chart_write(mined->recording, request->series,
                           recording_fact(mined->recording, FACT_COMMAND), out);
        return;
    }
    canvas_init(&canvas, mined, out);
    if (request->chart && hpci_same_name(request->chart, "stacks"))
        stack_chart_write(&canvas);
    else if (request->chart && hpci_same_name(request->chart, "addresses"))
        address_chart_write(&canvas);
    else
        flame_graph_write(&canvas);
    canvas_free(&canvas);
}

static void write_export(const struct request *request, const struct reading *reading)
{
    const struct html_report report = {
        .sides = {&reading->mined},
        .paths = {reading->input},
        .side_count = 1,
        .mining = &reading->mining,
        .annotation_options = {.source_maps = request->source_maps.items,
                               .source_map_count = request->source_maps.count}};

    reading_warn(reading);
    if (request->format == EXPORT_FOLDED && !reading->mining.weight &&
        recording_event_count(&reading->recording) > 1)
        say("folded stacks hold one weight, here %s; --weight chooses another",
            reading->mined.weight_name);
    if (request->format == EXPORT_PERFETTO && thread_states_advice(&reading->recording))
        say("%s", thread_states_advice(&reading->recording));
    if (request->format == EXPORT_SVG)
        write_picture(request, &reading->mined, reading->out);
    else if (request->format == EXPORT_HTML)
        html_write(&report, reading->out);
    else
        formats[request->format].write(&reading->mined, reading->out);
}

int shikari_export(int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"chart", required_argument, NULL, 'c'},
        {"source-map", required_argument, NULL, 'm'},
        {0},
    };
    struct request request = {.format = EXPORT_UNKNOWN};
    const struct reading_command command = {.name = "export",
                                            .help = help,
                                            .options = options,
                                            .take_option = take_option,
                                            .context = &request,
                                            .shows_formulas = true,
                                            .shows_objects = true};
    struct reading reading;
    int status = reading_parse(&reading, &command, argc, argv);

    if (status == READING_GO_ON) {
        int error = settle_format(&request, reading.output);

        if (!error)
            error = open_files(&request, &reading);
        if (!error)
            write_export(&request, &reading);
        status = reading_close(&reading, error);
    }
    HPCI_ARRAY_FREE(&request.source_maps);
    return status;
}
