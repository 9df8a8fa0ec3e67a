/* The parts of a binary that shikari decodes itself: unwind entries, PLT stubs, symbols and code.
 */
#include "shikari/read/annotate/loops.h"
#include "shikari/record/unwind/program.h"
#include "shikari/store/memory.h"
#include "shikari/symbols/eh_frame.h"
#include "shikari/symbols/elf_symbols.h"
#include "shikari/symbols/go_table.h"
#include "shikari/symbols/plt.h"
#include "shikari/symbols/portions.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void make_rules(const struct elf_file *file, const struct symbol_table *bounds)
{
    struct eh_table table;
    eh_table_open(file, &table);
    for (uint32_t i = 0; i < bounds->symbols.count; i++) {
        struct eh_entry entry;
        struct rule rule;
        uint64_t address = bounds->symbols.items[i].end - 1;
        if (eh_table_find(&table, address, &entry) && program_run(&entry, address, &rule) &&
            rule.cfa_register >= UNWIND_REGISTERS)
            abort();
    }
    eh_table_free(&table);
}

static void read_go_table(const struct elf_file *file, struct symbol_table *symbols)
{
    struct go_table *go = go_table_open(file);
    struct line_frame frames[INLINE_DEPTH_MAX];
    if (!go)
        return;
    go_table_read(go, symbols);
    go_table_frame(go, file->entry, &(struct go_frame){0});
    go_table_lines(go, file->entry, frames);
    go_table_next_change(go, file->entry);
    free(go);
}

static void read_tables(struct elf_file *file)
{
    enum {
        SYMBOLS,
        BOUNDS,
        SLOTS,
        STUBS,
        TABLE_COUNT
    };
    struct symbol_table tables[TABLE_COUNT] = {{0}};
    elf_symbols_read(file, &tables[SYMBOLS]);
    read_go_table(file, &tables[SYMBOLS]);
    eh_frame_read_bounds(file, &tables[BOUNDS]);
    elf_symbols_finish(&tables[SYMBOLS], &tables[BOUNDS]);
    plt_read_slots(file, &tables[SYMBOLS], &tables[SLOTS]);
    plt_read_stubs(file, &tables[SLOTS], &tables[BOUNDS], &tables[STUBS]);
    make_rules(file, &tables[BOUNDS]);
    for (int i = 0; i < TABLE_COUNT; i++)
        symbol_table_free(&tables[i]);
}

static void take_portion(void *left, const struct portion *portion)
{
    *(uint64_t *)left -= portion->size;
}

/* Takes over the file. The portions must add up to the sections. */
static void divide_sections(const struct elf_file *file)
{
    struct binaries *binaries = binaries_new(NULL);
    struct binary *binary = binaries_adopt(binaries, "input", file);
    struct sections sections;
    uint64_t left = 0;
    if (sections_of_file(file, "input", &sections) == 0) {
        HPCI_EACH(section, &sections.all)
            left += section->size;
        portions_each(binary, &sections, take_portion, &left);
    }
    if (left)
        abort();
    HPCI_ARRAY_FREE(&sections.all);
    binaries_free(binaries);
}

/* Each hottest path goes from its loop's head. */
static void walk_loops(const struct listing *listing)
{
    struct loops loops;
    loops_find(listing, &loops);
    HPCI_EACH(loop, &loops.all) {
        instruction_list path = loop_hottest_path(&loops, loop);
        if (!path.count || path.items[0] != loop->body.items[0] || loop_trips(&loops, loop).entries)
            abort();
        free(path.items);
    }
    loops_free(&loops);
}

static void disassemble(uint32_t machine, const uint8_t *data, size_t size)
{
    struct decoder *decoder = decoder_new(machine);
    if (!decoder)
        return;
    struct code code = {.address = 0x1000, .size = size < 256 ? (uint32_t)size : 256};
    code.bytes = data + size - code.size;
    struct listing listing;
    struct hpci_buffer text = {0};
    uint32_t labels = 0;
    listing_build(decoder, &code, &labels, &listing);
    for (uint32_t i = 0; i < listing.instructions.count; i++) {
        if (listing_find(&listing, listing.instructions.items[i].address) != i)
            abort();
        listing_format(&listing, i, NULL, NULL, SIZE_MAX, &text);
    }
    walk_loops(&listing);
    hpci_buffer_free(&text);
    listing_free(&listing);
    decoder_free(decoder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct elf_file file;
    if (elf_file_open_image(&file, new_copy(data, size, 1), size))
        read_tables(&file);
    elf_file_close(&file);
    if (elf_file_open_image(&file, new_copy(data, size, 1), size))
        divide_sections(&file);
    disassemble(EM_X86_64, data, size);
    disassemble(EM_AARCH64, data, size);
    return 0;
}
