#include "shikari/commands/commands.h"

#include "base/array.h"
#include "base/intern.h"
#include "base/json.h"
#include "base/table.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/read/analyze/flat.h"
#include "shikari/read/analyze/match.h"
#include "shikari/read/annotate/pipeline.h"
#include "shikari/read/annotate/print.h"
#include "shikari/read/views/cells.h"
#include "shikari/read/views/output.h"
#include "shikari/read/views/reading.h"

#include <string.h>
#include <sys/stat.h>

static const char help[] =
    "  shikari annotate                          the costliest function\n"
    "  shikari annotate --mode source main       where main's time goes, by line\n"
    "  shikari annotate --pipeline               what limits each of its hot loops\n"
    "  shikari annotate --source-map /build=. f  with sources that have moved\n"
    "\n"
    "Usage: shikari annotate [FILE] [FUNCTION] [-o FILE] [OPTIONS]\n"
    "Shows a function's source and instructions, with the cost of each.\n"
    "  --mode both|source|assembly  what to show; both, interleaved, by default\n"
    "  --all                        do not fold the cold parts of a long function\n"
    "  --source-map OLD=NEW|DIR     replace the start of source paths, or search DIR\n"
    "  --pipeline                   cycles and bottleneck of hot loops, by llvm-mca\n"
    "  --mcpu CPU                   the same on another CPU, such as neoverse-v2\n"
    "  -s SHORTCUT|NAME=FORMULA     add a column, computed for each row\n"
    "  --format table|csv|json\n"
    "  --color auto|always|never\n";

enum option_code {
    OPTION_MODE = 256,
    OPTION_ALL,
    OPTION_SOURCE_MAP,
    OPTION_FORMAT,
    OPTION_COLOR,
    OPTION_PIPELINE,
    OPTION_MCPU,
};

enum colour {
    COLOUR_AUTO,
    COLOUR_ALWAYS,
    COLOUR_NEVER,
};

struct request {
    int mode, colour;
    const char *format_name;
    enum format format;
    bool whole, pipeline;
    const char *cpu;
    HPCI_ARRAY32(const char *) source_maps;
};

static int choose(const char *option, const char *given, const char *const names[3], int *choice)
{
    for (int i = 0; i < 3; i++) {
        if (hpci_same_name(given, names[i])) {
            *choice = i;
            return 0;
        }
    }
    return hpci_fail(EINVAL, "%s cannot be '%s'; give %s, %s or %s", option, given, names[0],
                     names[1], names[2]);
}

static int add_source_map(struct request *request, const char *map)
{
    const char *equals = strchr(map, '=');
    const char *directory = equals ? equals + 1 : map;
    struct stat status;
    if (stat(directory, &status) != 0 || !S_ISDIR(status.st_mode))
        return hpci_fail(ENOENT, "--source-map: '%s' is not a directory; give OLD=NEW or DIR",
                         directory);
    or_die(HPCI_PUSH(&request->source_maps, map));
    return 0;
}

static int take_option(void *context, int code, const char *argument)
{
    static const char *const modes[] = {"both", "source", "assembly"};
    static const char *const colours[] = {"auto", "always", "never"};
    struct request *request = context;
    switch (code) {
    case OPTION_MODE:
        return choose("--mode", argument, modes, &request->mode);
    case OPTION_FORMAT:
        request->format_name = argument;
        return 0;
    case OPTION_COLOR:
        return choose("--color", argument, colours, &request->colour);
    case OPTION_SOURCE_MAP:
        return add_source_map(request, argument);
    case OPTION_PIPELINE:
    case OPTION_MCPU:
        request->pipeline = true;
        request->cpu = argument ? argument : request->cpu;
        return 0;
    default:
        request->whole = true;
        return 0;
    }
}

typedef HPCI_ARRAY(uint32_t) function_list;

/* Lists the functions that match and have weight, costliest first; with no pattern, the costliest
 * of all. */
static int choose_functions(const struct mined *mined, const char *pattern,
                            function_list *functions)
{
    bool *matches = pattern ? match_functions(mined->catalog, pattern) : NULL;
    if (pattern && !matches)
        return -ENOENT;
    struct flat flat;
    flat_build(mined, GROUP_FUNCTION, &flat);
    for (uint32_t i = 0; i < flat.rows.count; i++) {
        uint32_t function = mined->catalog->sites.items[flat.rows.items[i].example].function;
        if (function >= BUILT_IN_FRAMES && (matches ? matches[function] : functions->count == 0))
            or_die(HPCI_PUSH(functions, function));
    }
    flat_free(&flat);
    free(matches);
    if (functions->count)
        return 0;
    if (pattern)
        return hpci_fail(ENOENT,
                         "'%s' has no weight in the samples that are left; drop a filter, "
                         "or try another --weight",
                         pattern);
    return hpci_fail(ENOENT, "there are no samples in any function; record for longer");
}

static void say_once(struct hpci_intern *said, const char *warning)
{
    size_t count = said->all.count;
    if (hpci_intern_text(said, warning) == (int64_t)count)
        say("%s", warning);
}

static void write_csv(const struct reading *reading, const function_list *functions,
                      const struct annotation_options *options)
{
    struct row_writer writer = {.format = FORMAT_CSV, .file = reading->out};
    struct hpci_intern said = {0};
    struct annotation_data data;
    annotation_data_init(&data, &reading->mined, options->asks_pipeline_model);
    annotation_columns(&data, &writer);
    HPCI_EACH(function, functions) {
        struct annotation annotation;
        annotation_build(&reading->mined, *function, options, &annotation);
        for (uint32_t i = 0; i < annotation.warning_count; i++)
            say_once(&said, annotation.warnings[i]);
        HPCI_EACH(loop, &annotation.loops)
            if (loop->problem)
                say("loop %u cannot be modelled: %s", loop->number, loop->problem);
        annotation_rows(&data, &annotation, &writer);
        annotation_free(&annotation);
    }
    row_writer_end(&writer);
    annotation_data_free(&data);
    hpci_intern_free(&said);
}

static void add_table(const struct reading *reading, const struct request *request,
                      const struct annotation *annotation, struct hpci_buffer *out)
{
    int fd = fileno(reading->out);
    struct annotation_style style = {
        .colour = request->colour == COLOUR_AUTO ? hpci_terminal_has_colour(fd)
                                                 : request->colour == COLOUR_ALWAYS,
        .whole = request->whole,
        .width = hpci_terminal_width(fd),
    };
    hpci_buffer_text(out, out->size ? "\n" : "");
    annotation_table(&reading->mined, annotation, &style, out);
}

static void begin_json(const struct mined *mined, struct hpci_buffer *out)
{
    hpci_json_object(out, NULL);
    hpci_json_string(out, "format", "shikari-annotation");
    hpci_json_unsigned(out, "version", 1);
    hpci_json_string(out, "weight", mined->weight_name);
    hpci_json_string(out, "unit", mined->weight_unit);
    hpci_json_unsigned(out, "total", mined->total);
    hpci_json_object_end(out);
    hpci_buffer_char(out, '\n');
}

static void write_table_or_json(const struct reading *reading, const struct request *request,
                                const function_list *functions,
                                const struct annotation_options *options)
{
    struct hpci_buffer out = {0};
    struct annotation_data data;
    annotation_data_init(&data, &reading->mined, request->pipeline);
    if (request->format == FORMAT_JSON)
        begin_json(&reading->mined, &out);
    HPCI_EACH(function, functions) {
        struct annotation annotation;
        annotation_build(&reading->mined, *function, options, &annotation);
        if (request->format == FORMAT_JSON)
            annotation_json(&data, &annotation, &out);
        else
            add_table(reading, request, &annotation, &out);
        annotation_free(&annotation);
    }
    annotation_data_free(&data);
    output_finish(&out, reading->out);
}

static int check_pipeline(const struct catalog *catalog, uint32_t function, const char *cpu)
{
    uint32_t machine = catalog->binaries.items[catalog->functions.items[function].binary].machine;
    return pipeline_check((struct pipeline_target){machine, cpu});
}

static int show(const struct reading *reading, const struct request *request)
{
    function_list functions = {0};
    const char *pattern = reading->operand_count ? reading->operands[0] : NULL;
    int error = choose_functions(&reading->mined, pattern, &functions);
    if (functions.count && request->pipeline)
        error = check_pipeline(reading->mined.catalog, functions.items[0], request->cpu);
    if (error) {
        HPCI_ARRAY_FREE(&functions);
        return error;
    }
    const struct annotation_options options = {.mode = (enum annotation_mode)request->mode,
                                               .source_maps = request->source_maps.items,
                                               .source_map_count = request->source_maps.count,
                                               .shortens_names = request->format == FORMAT_TABLE,
                                               .asks_pipeline_model = request->pipeline,
                                               .cpu = request->cpu};
    if (request->format == FORMAT_CSV)
        write_csv(reading, &functions, &options);
    else
        write_table_or_json(reading, request, &functions, &options);
    HPCI_ARRAY_FREE(&functions);
    reading_warn(reading);
    return 0;
}

int shikari_annotate(int argc, char **argv)
{
    static const struct option options[] = {
        {"mode", required_argument, NULL, OPTION_MODE},
        {"all", no_argument, NULL, OPTION_ALL},
        {"source-map", required_argument, NULL, OPTION_SOURCE_MAP},
        {"format", required_argument, NULL, OPTION_FORMAT},
        {"color", required_argument, NULL, OPTION_COLOR},
        {"pipeline", no_argument, NULL, OPTION_PIPELINE},
        {"mcpu", required_argument, NULL, OPTION_MCPU},
        {0},
    };
    struct request request = {0};
    const struct reading_command command = {.name = "annotate",
                                            .help = help,
                                            .options = options,
                                            .take_option = take_option,
                                            .context = &request,
                                            .max_operands = 1,
                                            .shows_formulas = true};
    struct reading reading;
    int status = reading_parse(&reading, &command, argc, argv);
    if (status == READING_GO_ON) {
        int error = cells_choose_format(request.format_name, reading.output, &request.format);
        reading.uses_jit_names |= request.format == FORMAT_TABLE;
        if (!error)
            error = reading_open(&reading);
        status = reading_close(&reading, error ? error : show(&reading, &request));
    }
    free(request.source_maps.items);
    return status;
}
