#include "shikari/symbols/go_table.h"

#include "base/leb128.h"
#include "shikari/store/memory.h"
#include "shikari/symbols/go_module.h"

#include <stddef.h>
#include <string.h>

enum {
    INLINED_CALL_VALUES = 2, /* among a function's further value tables */
    INLINED_CALL_DATA = 3,   /* among its data */
    CALLS_TO_CHECK = 16,
    MAX_INLINED_CALLS = 1024, /* at one address; they may form a loop */
};

/* The last five fields are offsets from the header. */
struct go_header {
    uint32_t magic;
    uint8_t padding[2], instruction_size, pointer_size;
    uint64_t function_count, file_count, text_start;
    uint64_t names, units, files, value_tables, functions;
};

struct go_entry {
    uint32_t start;       /* from text_start */
    uint32_t description; /* from `functions` */
    uint32_t next_start;
};

/* `sizes`, `files` and `lines` are value tables. A word of flags follows, whose last byte counts
 * the function's data, and then an offset for each further value table and for each datum. */
struct go_description {
    uint32_t start, name, arguments, defer_return, sizes, files, lines, value_table_count, unit;
    uint32_t first_line; /* from 1.20 on */
};

struct go_table {
    const Elf_Data *data;
    struct go_header header;
    const struct elf_file *file;
    uint64_t function_data; /* its offset in the file, or 0; it holds the inlined calls */
};

struct go_function {
    struct symbol symbol;
    struct go_description description;
    uint32_t call_values; /* the value table that gives the index of an inlined call, or 0 */
    uint32_t calls;       /* where they are in `function_data`, or UINT32_MAX */
};

struct go_inlined_call {
    uint32_t name;
    uint32_t place; /* from the function's start: an instruction that has the line of the call */
    uint32_t first_line;
};

static bool read_at(const Elf_Data *data, uint64_t offset, void *value, size_t size)
{
    if (!data || offset > data->d_size || size > data->d_size - offset)
        return false;
    memcpy(value, (const char *)data->d_buf + offset, size);
    return true;
}

static uint32_t word_at(const struct go_table *go, uint64_t offset)
{
    uint32_t word = UINT32_MAX;
    read_at(go->data, offset, &word, sizeof word);
    return word;
}

static void read_further_tables(const struct go_table *go, uint64_t at,
                                struct go_function *function)
{
    struct go_description *description = &function->description;
    bool is_old = go->header.magic == GO_MAGIC_1_18;
    uint64_t flags =
        at + (is_old ? offsetof(struct go_description, first_line) : sizeof *description);
    uint64_t data = flags + 4 + 4 * (uint64_t)description->value_table_count;
    if (is_old)
        description->first_line = 0;
    function->call_values = description->value_table_count > INLINED_CALL_VALUES
                                ? word_at(go, flags + 4 + sizeof(uint32_t) * INLINED_CALL_VALUES)
                                : 0;
    function->calls = word_at(go, flags) >> 24 > INLINED_CALL_DATA
                          ? word_at(go, data + sizeof(uint32_t) * INLINED_CALL_DATA)
                          : UINT32_MAX;
}

static bool read_function(const struct go_table *go, uint64_t index, struct go_function *function)
{
    const struct go_header *header = &go->header;
    struct go_entry entry;
    if (index >= header->function_count ||
        !read_at(go->data, header->functions + 8 * index, &entry, sizeof entry) ||
        !read_at(go->data, header->functions + entry.description, &function->description,
                 sizeof function->description))
        return false;
    read_further_tables(go, header->functions + entry.description, function);
    function->symbol =
        (struct symbol){.start = header->text_start + entry.start,
                        .end = header->text_start + entry.next_start,
                        .name = elf_data_text(go->data, header->names + function->description.name),
                        .rank = RANK_SIZED};
    return function->symbol.name && *function->symbol.name;
}

static bool find_function(const struct go_table *go, uint64_t address, struct go_function *function)
{
    uint64_t low = 0;
    for (uint64_t count = go->header.function_count, half; (half = count / 2); count -= half)
        if (go->header.text_start + word_at(go, go->header.functions + 8 * (low + half)) <= address)
            low += half;
    return read_function(go, low, function) && address >= function->symbol.start &&
           address < function->symbol.end;
}

/* A call takes five words in 1.18, and four from 1.20 on. */
static bool read_call(const struct go_table *go, const struct go_function *function, uint32_t index,
                      struct go_inlined_call *call)
{
    uint32_t words[5];
    bool is_old = go->header.magic == GO_MAGIC_1_18;
    size_t size = is_old ? 20 : 16;
    if (function->calls == UINT32_MAX || index > INT32_MAX || !go->function_data ||
        !elf_file_read(go->file, go->function_data + function->calls + size * index, words, size))
        return false;
    *call = is_old ? (struct go_inlined_call){words[3], words[4], 0}
                   : (struct go_inlined_call){words[1], words[2], words[3]};
    return call->place < function->symbol.end - function->symbol.start;
}

/* Whether the first few inlined calls lie within their functions, and name the start of a name. */
static bool calls_make_sense(const struct go_table *go)
{
    struct go_function function;
    struct go_inlined_call call;
    for (uint64_t i = 0, checked = 0; checked < CALLS_TO_CHECK && read_function(go, i, &function);
         i++) {
        if (function.calls == UINT32_MAX)
            continue;
        if (!read_call(go, &function, 0, &call) || !call.name ||
            (word_at(go, go->header.names + call.name - 1) & 0xff) != 0)
            return false;
        checked++;
    }
    return true;
}

/* Releases add fields to the module record without saying so. From 1.18 on, the address of the
 * functions' data is no earlier than the sixteenth of its later fields. */
static void find_function_data(struct go_table *go, const struct go_module *module)
{
    for (size_t i = 15; i < HPCI_COUNT_OF(module->later); i++) {
        go->function_data = elf_file_offset_of(go->file, module->later[i]);
        if (go->function_data && calls_make_sense(go))
            return;
    }
    go->function_data = 0;
}

struct go_table *go_table_open(const struct elf_file *file)
{
    struct go_module module;
    if (!go_module_find(file, &module))
        return NULL;
    struct go_table go = {.file = file,
                          .data = elf_file_data_at(file, module.table, UINT64_MAX, ELF_T_BYTE)};
    if (!read_at(go.data, 0, &go.header, sizeof go.header))
        return NULL;
    /* Newer releases leave the header's own field empty. */
    go.header.text_start = module.text;
    find_function_data(&go, &module);
    return new_copy(&go, 1, sizeof go);
}

void go_table_read(const struct go_table *go, struct symbol_table *table)
{
    struct go_function function;
    for (uint64_t i = 0; read_function(go, i, &function); i++)
        symbol_table_add(table, function.symbol);
}

bool go_table_covers(const struct go_table *go, uint64_t address)
{
    struct go_function function;
    return find_function(go, address, &function);
}

static uint32_t take_varint(const Elf_Data *data, uint64_t *offset)
{
    uint64_t value = 0;
    if (*offset < data->d_size)
        *offset +=
            hpci_leb128_get((const uint8_t *)data->d_buf + *offset, data->d_size - *offset, &value);
    return (uint32_t)value;
}

struct go_value {
    uint32_t value; /* UINT32_MAX for none */
    uint64_t end;   /* the address up to which it holds */
};

/* A value table has pairs of a zigzag change of the value, which starts at -1, and the instructions
 * that it holds for. No change ends the list, except in the first pair. */
static struct go_value value_at(const struct go_table *go, const struct go_function *function,
                                uint32_t table, uint64_t address)
{
    const uint64_t first = go->header.value_tables + table;
    struct go_value found = {UINT32_MAX, function->symbol.start};
    for (uint64_t offset = first; table;) {
        bool is_first = offset == first;
        uint32_t change = take_varint(go->data, &offset);
        if (!change && (!is_first || offset == first))
            break;
        found.value += change & 1 ? ~(change >> 1) : change >> 1;
        found.end += (uint64_t)take_varint(go->data, &offset) * go->header.instruction_size;
        if (found.end > address)
            return found;
    }
    return (struct go_value){UINT32_MAX, UINT64_MAX};
}

static bool is_bottom(const char *function)
{
    static const char *const bottoms[] = {
        "runtime.goexit",      "runtime.mstart",     "runtime.rt0_go",
        "runtime.clone",       "runtime.mcall",      "runtime.morestack",
        "runtime.systemstack", "runtime.asmcgocall", "runtime.cgocallback"};
    for (size_t i = 0; i < sizeof bottoms / sizeof *bottoms; i++)
        if (strcmp(function, bottoms[i]) == 0)
            return true;
    return false;
}

bool go_table_frame(const struct go_table *go, uint64_t address, struct go_frame *frame)
{
    struct go_function function;
    if (!find_function(go, address, &function))
        return false;
    frame->is_bottom = is_bottom(function.symbol.name);
    frame->size = value_at(go, &function, function.description.sizes, address).value;
    return frame->size <= INT32_MAX;
}

/* A file's number counts within the function's compilation unit. Go has no function that spans
 * files, so that is also where the function is defined. */
static struct line_frame line_at(const struct go_table *go, const struct go_function *function,
                                 uint64_t address)
{
    const struct go_description *description = &function->description;
    uint32_t number = value_at(go, function, description->files, address).value;
    uint32_t line = value_at(go, function, description->lines, address).value;
    if (number > INT32_MAX || line > INT32_MAX)
        return (struct line_frame){0};
    uint32_t offset = word_at(go, go->header.units + 4 * ((uint64_t)description->unit + number));
    const char *file = elf_data_text(go->data, go->header.files + offset);
    return (struct line_frame){.file = file, .definition_file = file, .line = line};
}

uint32_t go_table_lines(const struct go_table *go, uint64_t address, struct line_frame *frames)
{
    struct go_function function;
    if (!find_function(go, address, &function))
        return 0;
    uint32_t depth = 0;
    struct go_inlined_call call;
    for (int i = 0; i < MAX_INLINED_CALLS &&
                    read_call(go, &function,
                              value_at(go, &function, function.call_values, address).value, &call);
         i++) {
        frames[depth] = line_at(go, &function, address);
        frames[depth].function = elf_data_text(go->data, go->header.names + call.name);
        frames[depth].definition_line = call.first_line;
        depth += depth < INLINE_DEPTH_MAX - 1;
        address = function.symbol.start + call.place;
    }
    /* Assembly code takes lines from the files that it includes. */
    frames[depth] = line_at(go, &function, address);
    frames[depth].definition_file = line_at(go, &function, function.symbol.start).file;
    frames[depth].function = function.symbol.name;
    frames[depth].definition_line = function.description.first_line;
    return depth + 1;
}

uint64_t go_table_next_change(const struct go_table *go, uint64_t address)
{
    struct go_function function;
    if (!find_function(go, address, &function))
        return UINT64_MAX;
    const uint32_t tables[] = {function.description.files, function.description.lines,
                               function.call_values};
    uint64_t next = function.symbol.end;
    for (size_t i = 0; i < HPCI_COUNT_OF(tables); i++) {
        uint64_t end = value_at(go, &function, tables[i], address).end;
        next = end < next ? end : next;
    }
    return next;
}
