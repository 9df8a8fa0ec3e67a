#include "shikari/read/export/firefox_tables.h"

#include "base/number.h"
#include "shikari/read/views/output.h"
#include "shikari/read/views/palette.h"

enum {
    RESOURCE_LIBRARY = 1
};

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

    firefox_begin_table(file, "stackTable", rows);
    firefox_column(file, "frame", rows, stack_frame);
    firefox_column(file, "prefix", rows, stack_prefix);
    hpci_json_object_end(&file->json);
}

static const struct site *site_at(const struct firefox *file, uint32_t row)
{
    return &file->catalog->sites.items[file->sites.ids.items[row]];
}

static int64_t frame_function(struct firefox *file, uint32_t row)
{
    return numbering_of(&file->functions,
                        file->mined->function_of_site[file->sites.ids.items[row]]);
}

/* A frame has no file of its own: its line counts in its function's. */
static int64_t frame_line(struct firefox *file, uint32_t row)
{
    const struct site *site = site_at(file, row);
    uint32_t function = file->mined->function_of_site[file->sites.ids.items[row]];

    return site->line && site->file == file->catalog->functions.items[function].file
               ? (int64_t)site->line
               : NULL_CELL;
}

static int64_t frame_inline_depth(struct firefox *file, uint32_t row)
{
    return (int64_t)file->sites.ids.items[row] -
           file->catalog->frames.items[site_at(file, row)->frame].first_site;
}

static int64_t frame_category(struct firefox *file, uint32_t row)
{
    return code_kind_of(file->catalog,
                        file->catalog->functions.items[site_at(file, row)->function].binary);
}

/* Frames have no addresses, which would only serve to ask a symbol server for names. */
static void add_frames(struct firefox *file)
{
    uint32_t rows = file->sites.ids.count;

    firefox_begin_table(file, "frameTable", rows);
    firefox_column(file, "func", rows, frame_function);
    firefox_column(file, "line", rows, frame_line);
    firefox_column(file, "inlineDepth", rows, frame_inline_depth);
    firefox_column(file, "category", rows, frame_category);
    firefox_constant(file, "subcategory", rows, "0");
    firefox_constant(file, "address", rows, "-1");
    firefox_constant(file, "nativeSymbol", rows, "null");
    firefox_constant(file, "innerWindowID", rows, "0");
    firefox_constant(file, "column", rows, "null");
    hpci_json_object_end(&file->json);
}

static const struct function *function_at(const struct firefox *file, uint32_t row)
{
    return &file->catalog->functions.items[file->functions.ids.items[row]];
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

static int64_t function_source_file(struct firefox *file, uint32_t row)
{
    uint32_t path = function_at(file, row)->file;

    return path == TEXT_EMPTY ? NULL_CELL : (int64_t)numbering_of(&file->files, path);
}

static int64_t function_line(struct firefox *file, uint32_t row)
{
    return function_at(file, row)->line ? (int64_t)function_at(file, row)->line : NULL_CELL;
}

static void add_functions(struct firefox *file)
{
    uint32_t rows = file->functions.ids.count;

    firefox_begin_table(file, "funcTable", rows);
    firefox_column(file, "name", rows, function_name);
    firefox_column(file, "resource", rows, function_resource);
    firefox_column(file, "source", rows, function_source_file);
    firefox_column(file, "lineNumber", rows, function_line);
    firefox_constant(file, "columnNumber", rows, "null");
    firefox_constant(file, "isJS", rows, "false");
    firefox_constant(file, "relevantForJS", rows, "false");
    hpci_json_object_end(&file->json);
}

/* A binary's file name has no text id, so it stands among the texts under an id above them all. */
static int64_t resource_name(struct firefox *file, uint32_t row)
{
    return numbering_of(&file->texts, id_pair(1, (uint32_t)file->binaries.ids.items[row]));
}

static int64_t resource_library(struct firefox *file, uint32_t row)
{
    (void)file;
    return row;
}

static int64_t source_name(struct firefox *file, uint32_t row)
{
    return numbering_of(&file->texts, file->files.ids.items[row]);
}

static void add_resources(struct firefox *file)
{
    firefox_begin_table(file, "resourceTable", file->binaries.ids.count);
    firefox_column(file, "name", file->binaries.ids.count, resource_name);
    firefox_column(file, "lib", file->binaries.ids.count, resource_library);
    firefox_constant(file, "host", file->binaries.ids.count, "null");
    firefox_constant(file, "type", file->binaries.ids.count,
                     hpci_format_exact(RESOURCE_LIBRARY).text);
    hpci_json_object_end(&file->json);

    firefox_begin_table(file, "sources", file->files.ids.count);
    firefox_column(file, "filename", file->files.ids.count, source_name);
    firefox_constant(file, "uuid", file->files.ids.count, "null");
    hpci_json_object_end(&file->json);

    hpci_buffer_text(&file->json, ",\"nativeSymbols\":{\"length\":0,\"libIndex\":[],"
                                  "\"address\":[],\"name\":[],\"functionSize\":[]}");
}

static void add_strings(struct firefox *file)
{
    hpci_json_array(&file->json, "stringArray");
    for (uint32_t i = 0; i < file->texts.ids.count; i++) {
        uint64_t id = file->texts.ids.items[i];

        firefox_text(file, NULL,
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
    for (uint32_t i = 0; i < file->binaries.ids.count; i++) {
        uint32_t binary = (uint32_t)file->binaries.ids.items[i];
        const struct image *image = &file->catalog->binaries.items[binary];

        hpci_json_object(&file->json, NULL);
        firefox_text(file, "name", catalog_library(file->catalog, binary));
        firefox_text(file, "debugName", catalog_library(file->catalog, binary));
        firefox_text(file, "path", catalog_text(file->catalog, image->path));
        firefox_text(file, "debugPath", catalog_text(file->catalog, image->path));
        firefox_text(file, "codeId", output_build_id(file->catalog, image));
        firefox_text(file, "breakpadId", "");
        firefox_text(file, "arch", "");
        hpci_json_object_end(&file->json);
    }
    hpci_json_array_end(&file->json);
}

void firefox_add_tables(struct firefox *file)
{
    add_shared(file);
    add_libraries(file);
}
