/* The records that fill a catalog. A numbered entry that repeats an earlier one is bad. */
#include "shikari/store/memory.h"
#include "shikari/store/records.h"

#include <stdlib.h>
#include <string.h>

void text_record(struct codec *codec, struct recording *recording, uint32_t entry)
{
    const char *text = codec->writing ? catalog_text(&recording->catalog, entry) : NULL;
    codec_string(codec, &text);
    codec_limit(codec, strlen(text) <= CATALOG_MAX_TEXT, "a text of more than 65535 bytes");
    if (codec_has_read(codec))
        codec_expect(codec, catalog_add_text(&recording->catalog, text) == entry);
}

void binary_record(struct codec *codec, struct recording *recording, uint32_t entry)
{
    struct catalog *catalog = &recording->catalog;
    struct image binary = codec->writing ? catalog->binaries.items[entry] : (struct image){0};
    codec_id(codec, &binary.kind, IMAGE_UNKNOWN + 1);
    codec_text(codec, recording, &binary.path);
    codec_text(codec, recording, &binary.build_id);
    codec_u32(codec, &binary.machine);
    codec_u32(codec, &binary.pid);
    codec_u32(codec, &binary.uid);
    codec_u64(codec, &binary.size);
    codec_u64(codec, &binary.mtime_ns);
    if (codec_has_read(codec))
        codec_expect(codec, catalog_add_binary(catalog, &binary) == entry);
}

void frame_record(struct codec *codec, struct recording *recording, uint32_t entry)
{
    struct catalog *catalog = &recording->catalog;
    struct frame frame = codec->writing ? catalog->frames.items[entry] : (struct frame){0};
    codec_id(codec, &frame.binary, catalog->binaries.count);
    codec_u64(codec, &frame.address);
    if (codec_has_read(codec))
        codec_expect(codec, catalog_add_frame(catalog, frame.binary, frame.address) == entry);
}

void stack_record(struct codec *codec, struct recording *recording, uint32_t entry)
{
    struct catalog *catalog = &recording->catalog;
    struct stack stack = codec->writing ? catalog->stacks.items[entry] : (struct stack){0};
    /* Most stacks extend the one just before them, so this is mostly 0. */
    uint32_t back = entry - 1 - stack.caller;
    codec_id(codec, &back, entry);
    codec_id(codec, &stack.frame, catalog->frames.count);
    if (codec_has_read(codec))
        catalog_append_call(catalog, entry - 1 - back, stack.frame);
}

void thread_record(struct codec *codec, struct recording *recording, uint32_t entry)
{
    struct catalog *catalog = &recording->catalog;
    struct thread thread = codec->writing ? catalog->threads.items[entry] : (struct thread){0};
    codec_id(codec, &thread.origin, recording->origins.count);
    codec_u32(codec, &thread.pid);
    codec_u32(codec, &thread.tid);
    codec_text(codec, recording, &thread.process);
    codec_text(codec, recording, &thread.name);
    if (codec_has_read(codec))
        codec_expect(codec, catalog_add_thread(catalog, &thread) == entry);
}

void function_record(struct codec *codec, struct recording *recording, uint32_t entry)
{
    struct catalog *catalog = &recording->catalog;
    struct function function =
        codec->writing ? catalog->functions.items[entry] : (struct function){0};
    codec_id(codec, &function.binary, catalog->binaries.count);
    codec_text(codec, recording, &function.name);
    codec_text(codec, recording, &function.file);
    codec_u32(codec, &function.line);
    codec_u32(codec, &function.flags);
    if (codec_has_read(codec))
        codec_expect(codec, catalog_add_function(catalog, &function) == entry);
}

/* The entries are sites; a frame's record goes out with its first. */
void name_record(struct codec *codec, struct recording *recording, uint32_t entry)
{
    struct catalog *catalog = &recording->catalog;
    if (codec->writing && catalog_site_is_inlined(catalog, entry))
        return;
    struct site sites[CATALOG_MAX_INLINES];
    uint64_t frame = codec->writing ? catalog->sites.items[entry].frame : 0;
    uint32_t count = codec->writing ? catalog->frames.items[frame].site_count : 0;
    codec_delta(codec, &frame, &codec->previous[0]);
    codec_count(codec, &count, CATALOG_MAX_INLINES, "more than 255 functions in a frame");
    codec_expect(codec, count && frame >= BUILT_IN_FRAMES && frame < catalog->frames.count);
    for (uint32_t i = 0; i < count; i++) {
        sites[i] = codec->writing ? catalog->sites.items[entry + i] : (struct site){0};
        codec_id(codec, &sites[i].function, catalog->functions.count);
        codec_text(codec, recording, &sites[i].file);
        codec_u32(codec, &sites[i].line);
    }
    if (codec_has_read(codec))
        catalog_name_frame(catalog, (uint32_t)frame, sites, count);
}

static void line_number(struct codec *codec, uint32_t *number, uint64_t *previous)
{
    uint64_t wide = *number;
    codec_delta(codec, &wide, previous);
    codec_expect(codec, wide <= UINT32_MAX);
    *number = (uint32_t)wide;
}

/* The count of a list whose items take a byte or more each. */
static void list_length(struct codec *codec, uint32_t *count)
{
    codec_count(codec, count, CATALOG_MAX_CODE_ROWS, "more than 2^18 rows for a piece of code");
    codec_expect(codec, codec->writing || *count <= codec->size - codec->at);
    if (codec->bad)
        *count = 0;
}

static struct line_row *code_lines(struct codec *codec, const struct recording *recording,
                                   struct code *code)
{
    list_length(codec, &code->line_count);
    struct line_row *rows = codec->writing ? new_copy(code->lines, code->line_count, sizeof *rows)
                                           : NEW_ARRAY(struct line_row, code->line_count);
    uint64_t offset = 0, line = 0, outer_line = 0;
    for (struct line_row *row = rows; row < rows + code->line_count; row++) {
        line_number(codec, &row->offset, &offset);
        codec_text(codec, recording, &row->file);
        line_number(codec, &row->line, &line);
        codec_text(codec, recording, &row->inlined);
        codec_text(codec, recording, &row->outer_file);
        line_number(codec, &row->outer_line, &outer_line);
    }
    return rows;
}

static struct reference *code_references(struct codec *codec, const struct recording *recording,
                                         struct code *code)
{
    list_length(codec, &code->reference_count);
    struct reference *rows = codec->writing
                                 ? new_copy(code->references, code->reference_count, sizeof *rows)
                                 : NEW_ARRAY(struct reference, code->reference_count);
    uint64_t address = 0;
    for (struct reference *row = rows; row < rows + code->reference_count; row++) {
        codec_delta(codec, &row->address, &address);
        codec_text(codec, recording, &row->name);
    }
    return rows;
}

void code_record(struct codec *codec, struct recording *recording, uint32_t entry)
{
    struct catalog *catalog = &recording->catalog;
    struct code code = codec->writing ? catalog->codes.items[entry] : (struct code){0};
    codec_id(codec, &code.function, catalog->functions.count);
    codec_u64(codec, &code.address);
    codec_count(codec, &code.size, CATALOG_MAX_CODE, "more than 1 MiB in a piece of code");
    codec_bytes(codec, &code.bytes, code.size);
    struct line_row *lines = code_lines(codec, recording, &code);
    struct reference *references = code_references(codec, recording, &code);
    code.lines = lines;
    code.references = references;
    if (codec_has_read(codec))
        catalog_add_code(catalog, &code);
    free(lines);
    free(references);
}
