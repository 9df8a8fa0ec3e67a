#include "shikari/symbols/go_table.h"

#include <string.h>

#define MAGIC_1_18 UINT32_C(0xfffffff0)
#define MAGIC_1_20 UINT32_C(0xfffffff1)

/* The last five fields are offsets from the header. */
struct go_header {
    uint32_t magic;
    uint8_t padding[2], instruction_size, pointer_size;
    uint64_t function_count, file_count, text_start;
    uint64_t names, units, files, line_tables, functions;
};

struct go_entry {
    uint32_t start;       /* from text_start */
    uint32_t description; /* from `functions`; its second word is the name's offset */
    uint32_t next_start;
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

void go_table_read(const struct elf_file *file, struct symbol_table *table)
{
    Elf_Scn *section = elf_file_section(file, ".gopclntab", NULL);
    if (!section)
        section = elf_file_section(file, ".data.rel.ro.gopclntab", NULL);
    const Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
    struct go_header header;
    /* Some linkers leave text_start for the loader to fill in. */
    if (!data || !data->d_buf || !read_at(data, 0, &header, sizeof header) ||
        (header.magic != MAGIC_1_18 && header.magic != MAGIC_1_20) || header.pointer_size != 8 ||
        !header.text_start)
        return;
    for (uint64_t i = 0; i < header.function_count; i++) {
        struct go_entry entry;
        uint32_t name;
        if (!read_at(data, header.functions + 8 * i, &entry, sizeof entry) ||
            !read_at(data, header.functions + entry.description + 4, &name, sizeof name))
            return;
        struct symbol symbol = {.start = header.text_start + entry.start,
                                .end = header.text_start + entry.next_start,
                                .name = name_at(data, header.names + name),
                                .rank = RANK_SIZED};
        if (symbol.name)
            symbol_table_add(table, symbol);
    }
}
