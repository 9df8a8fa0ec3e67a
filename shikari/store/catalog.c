#include "shikari/store/catalog.h"

#include "base/map.h"
#include "cli/exit.h"
#include "shikari/store/index.h"
#include "shikari/store/memory.h"

#include <stdlib.h>
#include <string.h>

struct catalog_indexes {
    struct index texts, binaries, frames, stacks, threads, functions, codes;
};

#define INDEX_ON(type, size) ((struct index){.entry_size = sizeof(type), .key_size = (size)})

static void add_built_ins(struct catalog *catalog)
{
    static const char *const names[BUILT_IN_FRAMES] = {"[truncated]", "[no stack]", "[other]"};
    catalog_add_text(catalog, "");
    catalog_add_binary(catalog, &(struct image){.kind = IMAGE_UNKNOWN});
    catalog_append_call(catalog, STACK_EMPTY, FRAME_NO_STACK);
    for (uint32_t i = 0; i < BUILT_IN_FRAMES; i++) {
        /* At the top of the address space, where no code lies. */
        uint32_t frame = catalog_add_frame(catalog, BINARY_NONE, UINT64_MAX - 4095 + i);
        struct function function = {.name = catalog_add_text(catalog, names[i])};
        struct site site = {.frame = frame, .function = catalog_add_function(catalog, &function)};
        or_die(HPCI_PUSH(&catalog->sites, site));
        catalog->frames.items[frame].first_site = i;
        catalog->frames.items[frame].site_count = 1;
    }
}

void catalog_init(struct catalog *catalog)
{
    struct catalog_indexes indexes = {
        .texts = INDEX_ON(char *, INDEX_STRING_KEY),
        .binaries = INDEX_ON(struct image, sizeof(struct image)),
        .frames = INDEX_ON(struct frame, offsetof(struct frame, first_site)),
        .stacks = INDEX_ON(struct stack, sizeof(struct stack)),
        .threads = INDEX_ON(struct thread, sizeof(struct thread)),
        .functions = INDEX_ON(struct function, offsetof(struct function, line)),
        .codes = INDEX_ON(struct code, offsetof(struct code, size)),
    };
    *catalog = (struct catalog){.indexes = new_copy(&indexes, 1, sizeof indexes)};
    add_built_ins(catalog);
}

static void free_indexes(struct catalog_indexes *indexes)
{
    if (!indexes)
        return;
    index_free(&indexes->texts);
    index_free(&indexes->binaries);
    index_free(&indexes->frames);
    index_free(&indexes->stacks);
    index_free(&indexes->threads);
    index_free(&indexes->functions);
    index_free(&indexes->codes);
    free(indexes);
}

void catalog_free(struct catalog *catalog)
{
    for (uint32_t i = 0; i < catalog->texts.count; i++)
        free((void *)catalog->texts.items[i]);
    for (uint32_t i = 0; i < catalog->codes.count; i++) {
        free((void *)catalog->codes.items[i].bytes);
        free((void *)catalog->codes.items[i].lines);
        free((void *)catalog->codes.items[i].references);
    }
    free((void *)catalog->texts.items);
    free(catalog->binaries.items);
    free(catalog->frames.items);
    free(catalog->stacks.items);
    free(catalog->threads.items);
    free(catalog->functions.items);
    free(catalog->sites.items);
    free(catalog->codes.items);
    free(catalog->replacements.items);
    free_indexes(catalog->indexes);
    *catalog = (struct catalog){0};
}

uint32_t catalog_add_text(struct catalog *catalog, const char *text)
{
    if (!text)
        text = "";
    size_t length = strnlen(text, CATALOG_MAX_TEXT);
    char *cut = text[length] ? memcpy(NEW_ARRAY(char, length + 1), text, length) : NULL;
    const char *key = cut ? cut : text;
    uint32_t id =
        index_find(&catalog->indexes->texts, catalog->texts.items, catalog->texts.count, &key);
    if (id == catalog->texts.count)
        or_die(HPCI_PUSH(&catalog->texts, new_copy(key, length + 1, 1)));
    free(cut);
    return id;
}

uint32_t catalog_add_binary(struct catalog *catalog, const struct image *binary)
{
    uint32_t id = index_find(&catalog->indexes->binaries, catalog->binaries.items,
                             catalog->binaries.count, binary);
    if (id == catalog->binaries.count)
        or_die(HPCI_PUSH(&catalog->binaries, *binary));
    return id;
}

uint32_t catalog_add_frame(struct catalog *catalog, uint32_t binary, uint64_t address)
{
    struct frame frame = {.address = address, .binary = binary};
    uint32_t id =
        index_find(&catalog->indexes->frames, catalog->frames.items, catalog->frames.count, &frame);
    if (id == catalog->frames.count)
        or_die(HPCI_PUSH(&catalog->frames, frame));
    return id;
}

uint32_t catalog_add_thread(struct catalog *catalog, const struct thread *thread)
{
    uint32_t id = index_find(&catalog->indexes->threads, catalog->threads.items,
                             catalog->threads.count, thread);
    if (id == catalog->threads.count)
        or_die(HPCI_PUSH(&catalog->threads, *thread));
    return id;
}

uint32_t catalog_add_function(struct catalog *catalog, const struct function *function)
{
    uint32_t id = index_find(&catalog->indexes->functions, catalog->functions.items,
                             catalog->functions.count, function);
    if (id == catalog->functions.count)
        or_die(HPCI_PUSH(&catalog->functions, *function));
    return id;
}

uint32_t catalog_append_call(struct catalog *catalog, uint32_t caller, uint32_t frame)
{
    or_die(HPCI_PUSH(&catalog->stacks, (struct stack){caller, frame}));
    return catalog->stacks.count - 1;
}

uint32_t catalog_add_call(struct catalog *catalog, uint32_t caller, uint32_t frame)
{
    struct stack stack = {caller, frame};
    uint32_t id =
        index_find(&catalog->indexes->stacks, catalog->stacks.items, catalog->stacks.count, &stack);
    return id == catalog->stacks.count ? catalog_append_call(catalog, caller, frame) : id;
}

uint32_t catalog_add_stack(struct catalog *catalog, const uint32_t *frames, size_t count,
                           bool truncated)
{
    if (count >= CATALOG_MAX_DEPTH) {
        count = CATALOG_MAX_DEPTH - 1;
        truncated = true;
    }
    uint32_t stack = STACK_EMPTY;
    if (truncated)
        stack = catalog_add_call(catalog, stack, FRAME_TRUNCATED);
    while (count--)
        stack = catalog_add_call(catalog, stack, frames[count]);
    return stack;
}

void catalog_name_frame(struct catalog *catalog, uint32_t frame, const struct site *sites,
                        size_t count)
{
    if (frame < BUILT_IN_FRAMES || !count)
        return;
    size_t dropped = count > CATALOG_MAX_INLINES ? count - CATALOG_MAX_INLINES : 0;
    catalog->frames.items[frame].first_site = catalog->sites.count;
    catalog->frames.items[frame].site_count = (uint32_t)(count - dropped);
    for (size_t i = 0; i < count; i += i ? 1 : 1 + dropped) {
        struct site site = sites[i];
        site.frame = frame;
        or_die(HPCI_PUSH(&catalog->sites, site));
    }
}

void catalog_replace_functions(struct catalog *catalog, const uint32_t *replacements,
                               uint32_t count)
{
    HPCI_EACH(site, &catalog->sites)
        site->function = replacements[site->function];
    HPCI_EACH(code, &catalog->codes)
        code->function = replacements[code->function];
    catalog->replacements.count = 0;
    for (uint32_t i = 0; i < count; i++)
        or_die(HPCI_PUSH(&catalog->replacements, replacements[i]));
}

static uint32_t at_most(uint32_t value, uint32_t limit)
{
    return value < limit ? value : limit;
}

void catalog_add_code(struct catalog *catalog, const struct code *code)
{
    if (index_find(&catalog->indexes->codes, catalog->codes.items, catalog->codes.count, code) <
        catalog->codes.count)
        return;
    struct code copy = *code;
    copy.size = at_most(code->size, CATALOG_MAX_CODE);
    copy.line_count = at_most(code->line_count, CATALOG_MAX_CODE_ROWS);
    copy.reference_count = at_most(code->reference_count, CATALOG_MAX_CODE_ROWS);
    copy.bytes = new_copy(code->bytes, copy.size, 1);
    copy.lines = new_copy(code->lines, copy.line_count, sizeof *code->lines);
    copy.references = new_copy(code->references, copy.reference_count, sizeof *code->references);
    or_die(HPCI_PUSH(&catalog->codes, copy));
}

const char *catalog_library(const struct catalog *catalog, uint32_t binary)
{
    const char *path = catalog_text(catalog, catalog->binaries.items[binary].path);
    const char *slash = strrchr(path, '/');
    if (slash && slash[1])
        return slash + 1;
    return *path ? path : "[unknown]";
}

uint32_t catalog_add_placeholder(struct catalog *catalog, const char *name)
{
    /* The frame needs an address of its own, and no code has one with the top bits 10. */
    uint64_t address = hpci_hash_bytes(name, strlen(name)) >> 2 | UINT64_C(1) << 63;
    uint32_t frame = catalog_add_frame(catalog, BINARY_NONE, address);
    if (catalog->frames.items[frame].site_count == 0) {
        struct function function = {.binary = BINARY_NONE, .name = catalog_add_text(catalog, name)};
        struct site site = {.function = catalog_add_function(catalog, &function)};
        catalog_name_frame(catalog, frame, &site, 1);
    }
    return frame;
}
