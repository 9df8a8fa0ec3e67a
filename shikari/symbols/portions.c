#include "shikari/symbols/portions.h"

#include "shikari/symbols/contents.h"
#include "shikari/symbols/demangle.h"
#include "shikari/symbols/elf_symbols.h"
#include "shikari/symbols/line_index.h"
#include "shikari/symbols/namer.h"
#include "shikari/symbols/section_symbols.h"

#include <string.h>
#include <sys/param.h>

struct division {
    struct binary *binary;
    portion_fn *take;
    void *context;
    struct symbol_table functions, variables; /* by address */
    struct section_symbols by_position;
    /* Of variables: by address, and by offset in the thread's block. */
    struct symbol_table definitions, tls_definitions;
    uint64_t tls_address;
    struct hpci_buffer name;
};

/* The lowest bit of a function's address marks Thumb code. */
static void add_functions(struct division *division, const struct symbol_table *from,
                          uint32_t bonus)
{
    HPCI_EACH(symbol, &from->symbols) {
        const uint64_t thumb = division->binary->file.machine == EM_ARM ? symbol->start & 1 : 0;
        if (symbol->name)
            symbol_table_add(&division->functions, (struct symbol){.start = symbol->start - thumb,
                                                                   .end = symbol->end - thumb,
                                                                   .name = symbol->name,
                                                                   .rank = symbol->rank | bonus});
    }
}

static struct portion_gaps read_linked(struct division *division, const struct sections *sections)
{
    struct binary *binary = division->binary;
    struct names *names = &binary->names;
    struct line_index *lines = binary_lines(binary);
    GElf_Phdr tls;

    add_functions(division, binary_symbols(binary), 0);
    add_functions(division, binary_stubs(binary), RANK_SIZED << 1);
    symbol_table_sort(&division->functions);
    division->variables = *binary_variables(binary);
    section_symbols_read(&names->debug_file, sections, &division->by_position);
    if (lines)
        line_index_read_variables(lines, &division->definitions, &division->tls_definitions);
    if (elf_file_segment(&binary->file, PT_TLS, &tls))
        division->tls_address = tls.p_vaddr;
    return (struct portion_gaps){
        .lacks_symbols = !elf_file_section(&binary->file, ".symtab", NULL) &&
                         !names->debug_file.elf && !names->embedded.elf && !binary_go_table(binary),
        .lacks_files = !lines && !binary_go_table(binary)};
}

static void describe_function(const struct division *division, uint64_t address,
                              struct portion *portion)
{
    struct address_name name;

    address |= division->binary->file.machine == EM_ARM;
    name_address((struct code_address){division->binary, address}, &name);
    const struct line_frame *function = &name.frames[name.depth - 1];
    portion->name = function->function;
    portion->file = function->definition_file ? function->definition_file : function->file;
    portion->line = function->definition_line;
}

/* gcc numbers a function's static variables, as in "cache.3", anew in each build. */
static void drop_serial_number(struct hpci_buffer *name)
{
    const char *text = hpci_buffer_string(name), *dot = strrchr(text, '.');

    if (dot && dot > text && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")])
        hpci_buffer_truncate(name, (size_t)(dot - text));
}

static void describe_other(struct division *division, const struct symbol *symbol, uint64_t offset,
                           struct portion *portion)
{
    const uint64_t address = portion->section->address + offset;
    const struct symbol *definition =
        portion->section->has_address
            ? symbol_table_find(&division->definitions, address)
            : symbol_table_find(&division->tls_definitions, address - division->tls_address);

    hpci_buffer_truncate(&division->name, 0);
    demangle(&division->name, symbol->name);
    drop_serial_number(&division->name);
    portion->name = hpci_buffer_string(&division->name);
    portion->file = definition ? definition->name : division->by_position.source_file;
    portion->line = definition ? definition->rank : 0;
}

static void divide(struct division *division, const struct section *section)
{
    static const struct symbol_table none;
    const bool is_placed = section->has_address && section->kind != SIZE_UNLOADED;
    const struct symbol_table *functions = is_placed ? &division->functions : &none;
    const struct symbol_table *others =
        is_placed ? &division->variables : &division->by_position.table;
    const uint64_t start = is_placed ? section->address : section->position;
    struct portion rest = {.section = section, .size = section->size};

    for (uint64_t at = start, next; at < start + section->size; at = next) {
        const struct symbol *other = symbol_table_find(others, at);
        const struct symbol *owner = other ? other : symbol_table_find(functions, at);
        const uint64_t next_function = symbol_table_next_start(functions, at);
        const uint64_t next_other = symbol_table_next_start(others, at);
        next = MIN(MIN(next_function, next_other), start + section->size);
        if (!owner)
            continue;
        next = MIN(next, owner->end);
        struct portion portion = {.section = section, .size = next - at};
        if (other)
            describe_other(division, owner, owner->start - start, &portion);
        else
            describe_function(division, at, &portion);
        division->take(division->context, &portion);
        rest.size -= portion.size;
    }
    if (rest.size)
        division->take(division->context, &rest);
}

/* An object file's debug information is not relocated yet, so it is left unread. */
struct portion_gaps portions_each(struct binary *binary, const struct sections *sections,
                                  portion_fn *take, void *context)
{
    struct division division = {.binary = binary, .take = take, .context = context};
    struct portion_gaps gaps = {0};
    GElf_Ehdr header;

    section_symbols_read(&binary->file, sections, &division.by_position);
    if (gelf_getehdr(binary->file.elf, &header) && header.e_type != ET_REL)
        gaps = read_linked(&division, sections);
    gaps.is_for_lto = division.by_position.is_for_lto;
    gaps.common_bytes = division.by_position.common_bytes;
    elf_symbols_finish(&division.by_position.table, &(struct symbol_table){0});
    HPCI_EACH(section, &sections->all)
        divide(&division, section);
    symbol_table_free(&division.functions);
    symbol_table_free(&division.by_position.table);
    symbol_table_free(&division.definitions);
    symbol_table_free(&division.tls_definitions);
    hpci_buffer_free(&division.name);
    return gaps;
}
