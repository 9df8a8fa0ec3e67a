#include "shikari/symbols/go_table.h"

#include "base/leb128.h"

#include <string.h>

#define MAGIC_1_18 UINT32_C(0xfffffff0)
#define MAGIC_1_20 UINT32_C(0xfffffff1)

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

struct go_description {
    uint32_t start, name, arguments, defer_return, sizes;
};

struct go_table {
    const Elf_Data *data;
    struct go_header header;
};

static bool read_at(const Elf_Data *data, uint64_t offset, void *value, size_t size)
{
    if (offset > data->d_size || size > data->d_size - offset)
        return false;
    memcpy(value, (const char *)data->d_buf + offset, size);
    return true;
}

static const char *name_at(const Elf_Data *data, uint64_t offset)
{
    if (offset >= data->d_size)
        return NULL;
    const char *name = (const char *)data->d_buf + offset;
    return *name && memchr(name, '\0', data->d_size - offset) ? name : NULL;
}

static bool open_table(const struct elf_file *file, struct go_table *table)
{
    Elf_Scn *section = elf_file_section(file, ".gopclntab", NULL);
    if (!section)
        section = elf_file_section(file, ".data.rel.ro.gopclntab", NULL);
    table->data = section ? elf_rawdata(section, NULL) : NULL;
    const struct go_header *header = &table->header;
    /* Some linkers leave text_start for the loader to fill in. */
    return table->data && table->data->d_buf &&
           read_at(table->data, 0, &table->header, sizeof table->header) &&
           (header->magic == MAGIC_1_18 || header->magic == MAGIC_1_20) &&
           header->pointer_size == 8 && header->text_start;
}

bool go_table_exists(const struct elf_file *file)
{
    struct go_table table;
    return open_table(file, &table);
}

static bool read_function(const struct go_table *table, uint64_t index, struct symbol *symbol,
                          struct go_description *description)
{
    const struct go_header *header = &table->header;
    struct go_entry entry;
    if (index >= header->function_count ||
        !read_at(table->data, header->functions + 8 * index, &entry, sizeof entry) ||
        !read_at(table->data, header->functions + entry.description, description,
                 sizeof *description))
        return false;
    *symbol = (struct symbol){.start = header->text_start + entry.start,
                              .end = header->text_start + entry.next_start,
                              .name = name_at(table->data, header->names + description->name),
                              .rank = RANK_SIZED};
    return symbol->name;
}

void go_table_read(const struct elf_file *file, struct symbol_table *table)
{
    struct go_table go;
    struct symbol symbol;
    struct go_description description;
    if (open_table(file, &go))
        for (uint64_t i = 0; read_function(&go, i, &symbol, &description); i++)
            symbol_table_add(table, symbol);
}

static uint32_t take_varint(const Elf_Data *data, uint64_t *offset)
{
    uint64_t value = 0;
    if (*offset < data->d_size)
        *offset +=
            hpci_leb128_get((const uint8_t *)data->d_buf + *offset, data->d_size - *offset, &value);
    return (uint32_t)value;
}

/* Pairs of a zigzag change of the size, which starts at -1, and the instructions that it holds
 * for. No change ends the list. */
static bool find_size(const struct go_table *table, uint32_t sizes, uint64_t distance,
                      uint64_t *size)
{
    uint64_t offset = table->header.value_tables + sizes;
    uint64_t covered = 0;
    uint32_t value = UINT32_MAX;
    for (uint32_t change; sizes && (change = take_varint(table->data, &offset));) {
        value += change & 1 ? ~(change >> 1) : change >> 1;
        covered += (uint64_t)take_varint(table->data, &offset) * table->header.instruction_size;
        if (covered > distance) {
            *size = value;
            return value <= INT32_MAX;
        }
    }
    return false;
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

bool go_table_frame(const struct elf_file *file, uint64_t address, struct go_frame *frame)
{
    struct go_table table;
    struct symbol symbol;
    struct go_description description;
    if (!open_table(file, &table))
        return false;
    for (uint64_t low = 0, high = table.header.function_count; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (!read_function(&table, middle, &symbol, &description))
            return false;
        if (address < symbol.start) {
            high = middle;
        } else if (address >= symbol.end) {
            low = middle + 1;
        } else {
            frame->is_bottom = is_bottom(symbol.name);
            return find_size(&table, description.sizes, address - symbol.start, &frame->size);
        }
    }
    return false;
}
