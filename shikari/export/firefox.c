/* The Firefox Profiler's "processed" format. Version 60 is the first whose threads share their
 * tables; the profiler upgrades it on loading. A table is an object with one array a column. */
#include "shikari/export/formats.h"

#include "base/json.h"
#include "base/number.h"
#include "cli/exit.h"
#include "shikari/export/lanes.h"
#include "shikari/export/numbering.h"
#include "shikari/export/output.h"
#include "shikari/export/palette.h"
#include "shikari/store/honesty.h"

#include <string.h>

enum {
    PROCESSED_VERSION = 60,
    GECKO_VERSION = 33,
    RESOURCE_LIBRARY = 1,
    MARKER_INSTANT = 0,
};

#define NULL_CELL INT64_MIN

struct firefox {
    const struct mined *mined;
    const struct catalog *catalog;
    FILE *out;
    struct hpci_buffer json, scratch;
    struct numbering sites, functions, binaries, files, texts;
};

typedef int64_t cell_reader(struct firefox *file, uint32_t row);

static void add_text(struct firefox *file, const char *key, const char *text)
{
    hpci_json_string(&file->json, key, output_printable(&file->scratch, text));
}

static void add_milliseconds(struct firefox *file, const char *key, uint64_t ns)
{
    hpci_json_number(&file->json, key, (double)ns / 1e6);
}

static void begin_table(struct firefox *file, const char *key, uint32_t rows)
{
    hpci_json_object(&file->json, key);
    hpci_json_unsigned(&file->json, "length", rows);
}

static void add_column(struct firefox *file, const char *key, uint32_t rows, cell_reader *read)
{
    hpci_json_array(&file->json, key);
    for (uint32_t row = 0; row < rows; row++) {
        int64_t cell = read(file, row);

        if (cell == NULL_CELL)
            hpci_json_string(&file->json, NULL, NULL);
        else
            hpci_json_integer(&file->json, NULL, cell);
        output_spill(&file->json, file->out);
    }
    hpci_json_array_end(&file->json);
}

/* A column with the same JSON value in every row. */
static void add_constant(struct firefox *file, const char *key, uint32_t rows, const char *value)
{
    hpci_json_array(&file->json, key);
    for (uint32_t row = 0; row < rows; row++) {
        hpci_buffer_text(&file->json, row ? "," : "");
        hpci_buffer_text(&file->json, value);
        output_spill(&file->json, file->out);
    }
    hpci_json_array_end(&file->json);
}

/* Stacks are the mined nodes but for the root. */

static int64_t stack_frame(struct firefox *file, uint32_t row)
{
    return numbering_of(&file->sites, file->mined->nodes[row + 1].site);
}

static int64_t stack_prefix(struct firefox *file, uint32_t row)
{
    uint32_t caller = file->mined->nodes[row + 1].caller;

    return caller ? (int64_t)caller - 1 : NULL_CELL;
}

static void add_stacks(struct firefox *file)
{
    uint32_t rows = file->mined->node_count - 1;

    begin_table(file, "stackTable", rows);
    add_column(file, "frame", rows, stack_frame);
    add_column(file, "prefix", rows, stack_prefix);
    hpci_json_object_end(&file->json);
}

static const struct site *site_at(const struct firefox *file, uint32_t row)
{
    return &file->catalog->sites[file->sites.ids[row]];
}

static int64_t frame_function(struct firefox *file, uint32_t row)
{
    return numbering_of(&file->functions, file->mined->function_of_site[file->sites.ids[row]]);
}

static int64_t frame_line(struct firefox *file, uint32_t row)
{
    return site_at(file, row)->line ? (int64_t)site_at(file, row)->line : NULL_CELL;
}

static int64_t frame_inline_depth(struct firefox *file, uint32_t row)
{
    return (int64_t)file->sites.ids[row] -
           file->catalog->frames[site_at(file, row)->frame].first_site;
}

static int64_t frame_category(struct firefox *file, uint32_t row)
{
    return code_kind_of(file->catalog,
                        file->catalog->functions[site_at(file, row)->function].binary);
}

/* Frames have no addresses, which would only serve to ask a symbol server for names. */
static void add_frames(struct firefox *file)
{
    uint32_t rows = file->sites.count;

    begin_table(file, "frameTable", rows);
    add_column(file, "func", rows, frame_function);
    add_column(file, "line", rows, frame_line);
    add_column(file, "inlineDepth", rows, frame_inline_depth);
    add_column(file, "category", rows, frame_category);
    add_constant(file, "subcategory", rows, "0");
    add_constant(file, "address", rows, "-1");
    add_constant(file, "nativeSymbol", rows, "null");
    add_constant(file, "innerWindowID", rows, "0");
    add_constant(file, "column", rows, "null");
    hpci_json_object_end(&file->json);
}

static const struct function *function_at(const struct firefox *file, uint32_t row)
{
    return &file->catalog->functions[file->functions.ids[row]];
}

static int64_t function_name(struct firefox *file, uint32_t row)
{
    return numbering_of(&file->texts, function_at(file, row)->name);
}

static int64_t function_resource(struct firefox *file, uint32_t row)
{
    uint32_t binary = function_at(file, row)->binary;

    return binary == BINARY_NONE ? -1 : (int64_t)numbering_of(&file->binaries, binary);
}

static int64_t function_source(struct firefox *file, uint32_t row)
{
    uint32_t source = function_at(file, row)->file;

    return source == TEXT_EMPTY ? NULL_CELL : (int64_t)numbering_of(&file->files, source);
}

static int64_t function_line(struct firefox *file, uint32_t row)
{
    return function_at(file, row)->line ? (int64_t)function_at(file, row)->line : NULL_CELL;
}

static void add_functions(struct firefox *file)
{
    uint32_t rows = file->functions.count;

    begin_table(file, "funcTable", rows);
    add_column(file, "name", rows, function_name);
    add_column(file, "resource", rows, function_resource);
    add_column(file, "source", rows, function_source);
    add_column(file, "lineNumber", rows, function_line);
    add_constant(file, "columnNumber", rows, "null");
    add_constant(file, "isJS", rows, "false");
    add_constant(file, "relevantForJS", rows, "false");
    hpci_json_object_end(&file->json);
}

/* A binary's file name has no text id, so it stands among the texts under an id above them all. */
static int64_t resource_name(struct firefox *file, uint32_t row)
{
    return numbering_of(&file->texts, id_pair(1, (uint32_t)file->binaries.ids[row]));
}

static int64_t resource_library(struct firefox *file, uint32_t row)
{
    (void)file;
    return row;
}

static int64_t source_name(struct firefox *file, uint32_t row)
{
    return numbering_of(&file->texts, file->files.ids[row]);
}

static void add_resources(struct firefox *file)
{
    begin_table(file, "resourceTable", file->binaries.count);
    add_column(file, "name", file->binaries.count, resource_name);
    add_column(file, "lib", file->binaries.count, resource_library);
    add_constant(file, "host", file->binaries.count, "null");
    add_constant(file, "type", file->binaries.count, hpci_format_exact(RESOURCE_LIBRARY).text);
    hpci_json_object_end(&file->json);

    begin_table(file, "sources", file->files.count);
    add_column(file, "filename", file->files.count, source_name);
    add_constant(file, "uuid", file->files.count, "null");
    hpci_json_object_end(&file->json);

    hpci_buffer_text(&file->json, ",\"nativeSymbols\":{\"length\":0,\"libIndex\":[],"
                                  "\"address\":[],\"name\":[],\"functionSize\":[]}");
}

static void add_strings(struct firefox *file)
{
    hpci_json_array(&file->json, "stringArray");
    for (uint32_t i = 0; i < file->texts.count; i++) {
        uint64_t id = file->texts.ids[i];

        add_text(file, NULL,
                 id > UINT32_MAX ? catalog_library(file->catalog, (uint32_t)id)
                                 : catalog_text(file->catalog, (uint32_t)id));
        output_spill(&file->json, file->out);
    }
    hpci_json_array_end(&file->json);
}

/* Each table numbers the rows of the next. */
static void add_shared(struct firefox *file)
{
    hpci_json_object(&file->json, "shared");
    add_stacks(file);
    add_frames(file);
    add_functions(file);
    add_resources(file);
    add_strings(file);
    hpci_json_object_end(&file->json);
}

static void add_libraries(struct firefox *file)
{
    hpci_json_array(&file->json, "libs");
    for (uint32_t i = 0; i < file->binaries.count; i++) {
        uint32_t binary = (uint32_t)file->binaries.ids[i];
        const struct image *image = &file->catalog->binaries[binary];

        hpci_json_object(&file->json, NULL);
        add_text(file, "name", catalog_library(file->catalog, binary));
        add_text(file, "debugName", catalog_library(file->catalog, binary));
        add_text(file, "path", catalog_text(file->catalog, image->path));
        add_text(file, "debugPath", catalog_text(file->catalog, image->path));
        add_text(file, "codeId", catalog_text(file->catalog, image->build_id));
        add_text(file, "breakpadId", "");
        add_text(file, "arch", "");
        hpci_json_object_end(&file->json);
    }
    hpci_json_array_end(&file->json);
}

static int64_t mark_name(struct firefox *file, uint32_t row)
{
    return numbering_of(&file->texts, file->mined->recording->marks[row].name);
}

static void add_markers(struct firefox *file, uint32_t rows)
{
    begin_table(file, "markers", rows);
    add_column(file, "name", rows, mark_name);
    hpci_json_array(&file->json, "startTime");
    for (uint32_t row = 0; row < rows; row++)
        add_milliseconds(file, NULL, file->mined->recording->marks[row].time);
    hpci_json_array_end(&file->json);
    add_constant(file, "endTime", rows, "null");
    add_constant(file, "phase", rows, hpci_format_exact(MARKER_INSTANT).text);
    add_constant(file, "category", rows, hpci_format_exact(CODE_OTHER).text);
    add_constant(file, "data", rows, "null");
    hpci_json_object_end(&file->json);
}

static void add_samples(struct firefox *file, const struct lane *lane)
{
    const struct mined *mined = file->mined;
    bool is_time = strcmp(mined->weight_unit, "ns") == 0;
    bool is_bytes = strcmp(mined->weight_unit, "bytes") == 0;

    begin_table(file, "samples", lane->count);
    add_text(file, "weightType", is_time ? "tracing-ms" : is_bytes ? "bytes" : "samples");
    hpci_json_array(&file->json, "stack");
    for (uint32_t i = 0; i < lane->count; i++, output_spill(&file->json, file->out))
        hpci_json_unsigned(&file->json, NULL, mined_node_of(mined, lane->samples[i]) - 1);
    hpci_json_array_end(&file->json);
    hpci_json_array(&file->json, "time");
    for (uint32_t i = 0; i < lane->count; i++, output_spill(&file->json, file->out))
        add_milliseconds(file, NULL, mined->recording->samples[lane->samples[i]].time);
    hpci_json_array_end(&file->json);
    hpci_json_array(&file->json, "weight");
    for (uint32_t i = 0; i < lane->count; i++, output_spill(&file->json, file->out)) {
        if (is_time)
            add_milliseconds(file, NULL, mined_weight_of(mined, lane->samples[i]));
        else
            hpci_json_unsigned(&file->json, NULL, mined_weight_of(mined, lane->samples[i]));
    }
    hpci_json_array_end(&file->json);
    hpci_json_object_end(&file->json);
}

/* Ids repeat across merged recordings and after an exec, and the profiler needs them unique. */
static void add_id(struct firefox *file, const char *key, uint32_t id, uint32_t repeat)
{
    char text[32];

    snprintf(text, sizeof text, repeat ? "%u.%u" : "%u", id, repeat);
    add_text(file, key, text);
}

static void add_thread(struct firefox *file, const struct lane *lane, uint32_t repeat, bool first)
{
    const struct thread *thread = lane->thread;

    hpci_json_object(&file->json, NULL);
    add_text(file, "name", lane_name(file->mined, lane));
    add_text(file, "processName", catalog_text(file->catalog, thread->process));
    add_id(file, "pid", thread->pid, thread->origin);
    add_id(file, "tid", thread->tid, repeat);
    hpci_json_bool(&file->json, "isMainThread", thread->pid == thread->tid && !repeat);
    hpci_buffer_text(&file->json, ",\"processType\":\"default\",\"processStartupTime\":0,"
                                  "\"processShutdownTime\":null,\"registerTime\":0,"
                                  "\"unregisterTime\":null,\"pausedRanges\":[]");
    add_samples(file, lane);
    add_markers(file, first ? file->mined->recording->mark_count : 0);
    hpci_json_object_end(&file->json);
}

static void add_threads(struct firefox *file, const struct lanes *lanes)
{
    struct hpci_map repeats = {0};

    hpci_json_array(&file->json, "threads");
    for (uint32_t i = 0; i < lanes->count; i++) {
        uint64_t *repeat = must(hpci_map_slot(&repeats, lanes->items[i].thread->tid));

        add_thread(file, &lanes->items[i], (uint32_t)(*repeat)++, i == 0);
    }
    hpci_json_array_end(&file->json);
    hpci_map_free(&repeats);
}

static void add_categories(struct firefox *file)
{
    static const char *const categories[CODE_KIND_COUNT][2] = {
        [CODE_OTHER] = {"Other", "grey"},     [CODE_PROGRAM] = {"Program", "orange"},
        [CODE_KERNEL] = {"Kernel", "purple"}, [CODE_JIT] = {"JIT", "green"},
        [CODE_LIBRARY] = {"Library", "blue"},
    };

    hpci_json_array(&file->json, "categories");
    for (size_t kind = 0; kind < CODE_KIND_COUNT; kind++) {
        hpci_json_object(&file->json, NULL);
        add_text(file, "name", categories[kind][0]);
        add_text(file, "color", categories[kind][1]);
        add_constant(file, "subcategories", 1, "\"Other\"");
        hpci_json_object_end(&file->json);
    }
    hpci_json_array_end(&file->json);
}

static void add_entry(struct firefox *file, const char *label, const char *value)
{
    hpci_json_object(&file->json, NULL);
    add_text(file, "label", label);
    add_text(file, "format", "string");
    add_text(file, "value", value);
    hpci_json_object_end(&file->json);
}

static void add_warning(void *file, const char *text)
{
    add_entry(file, "Warning", text);
}

static void add_meta(struct firefox *file, uint64_t interval)
{
    const struct recording *recording = file->mined->recording;

    hpci_json_object(&file->json, "meta");
    hpci_json_unsigned(&file->json, "version", GECKO_VERSION);
    hpci_json_unsigned(&file->json, "preprocessedProfileVersion", PROCESSED_VERSION);
    hpci_json_unsigned(&file->json, "startTime",
                       recording_figure(recording, FIGURE_STARTED) * 1000);
    add_milliseconds(file, "interval", interval ? interval : 1000000);
    add_text(file, "product", recording_fact(recording, FACT_COMMAND));
    add_categories(file);
    hpci_buffer_text(&file->json,
                     ",\"importedFrom\":\"shikari\",\"processType\":0,\"stackwalk\":1,"
                     "\"symbolicated\":true,\"symbolicationNotSupported\":true,"
                     "\"usesOnlyOneStackType\":true,\"sourceCodeIsNotOnSearchfox\":true,"
                     "\"markerSchema\":[],\"extra\":[{\"label\":\"shikari\",\"entries\":[");
    add_entry(file, "Event", recording_fact(recording, FACT_EVENT));
    add_entry(file, "Weight", file->mined->weight_name);
    honesty_each(recording, add_warning, file);
    hpci_buffer_text(&file->json, "]}]}");
}

void firefox_write(const struct mined *mined, FILE *out)
{
    struct firefox file = {.mined = mined, .catalog = mined->catalog, .out = out};
    struct lanes lanes;

    lanes_build(mined, &lanes);
    hpci_json_object(&file.json, NULL);
    add_meta(&file, lanes.count ? lane_interval(mined, &lanes.items[0]) : 0);
    add_threads(&file, &lanes);
    add_shared(&file);
    add_libraries(&file);
    hpci_buffer_text(&file.json, "}\n");
    output_finish(&file.json, out);

    lanes_free(&lanes);
    hpci_buffer_free(&file.scratch);
    numbering_free(&file.sites);
    numbering_free(&file.functions);
    numbering_free(&file.binaries);
    numbering_free(&file.files);
    numbering_free(&file.texts);
}
