#include "shikari/symbols/section_symbols.h"

#include "shikari/symbols/unpack.h"

#include <string.h>
#include <sys/param.h>

struct symbol_list {
    const struct elf_file *file;
    const struct sections *sections;
    struct section_symbols *symbols;
    bool is_object;
    uint64_t tls_address; /* what the values of thread-local symbols count from, once linked */
};

/* A debug file may number its sections in another way, but keeps their addresses. */
static const struct section *tls_section(const struct sections *sections, uint64_t address)
{
    HPCI_EACH(section, &sections->all)
        if (!section->has_address && section->kind != SIZE_UNLOADED &&
            address - section->address < section->size)
            return section;
    return NULL;
}

/* A label with no size, as assembly code leaves them, reaches to the end of its section for now. */
static void add_at(const struct symbol_list *list, const struct section *section, uint64_t offset,
                   const GElf_Sym *symbol, const char *name)
{
    if (!section || offset >= section->size)
        return;
    const uint64_t room = section->size - offset;
    const uint64_t start = section->position + offset;
    const uint32_t rank = symbol_rank(name, GELF_ST_BIND(symbol->st_info) != STB_LOCAL);
    symbol_table_add(
        &list->symbols->table,
        (struct symbol){.start = start,
                        .end = start + (symbol->st_size ? MIN(symbol->st_size, room) : room),
                        .name = name,
                        .rank = rank | (symbol->st_size ? RANK_SIZED : 0)});
}

static bool is_code_label(const struct symbol_list *list, uint32_t index, const char *name)
{
    GElf_Shdr header;

    return name[0] != '$' && gelf_getshdr(elf_getscn(list->file->elf, index), &header) &&
           (header.sh_flags & SHF_EXECINSTR);
}

static void add_of_object(const struct symbol_list *list, const GElf_Sym *symbol, uint32_t index,
                          const char *name)
{
    struct section_symbols *symbols = list->symbols;
    const int type = GELF_ST_TYPE(symbol->st_info);
    /* The lowest bit of a function's value marks Thumb code. */
    const bool may_be_thumb = list->file->machine == EM_ARM && type == STT_FUNC;

    if (type == STT_FILE)
        symbols->source_file = symbols->source_file_count++ ? NULL : name;
    else if (strcmp(name, "__gnu_lto_slim") == 0)
        symbols->is_for_lto = true;
    else if (symbol->st_shndx == SHN_COMMON)
        symbols->common_bytes += symbol->st_size;
    else if (index < list->sections->all.count && type != STT_SECTION &&
             strncmp(name, ".L", 2) != 0 && (symbol->st_size || is_code_label(list, index, name)))
        add_at(list, &list->sections->all.items[index], symbol->st_value & ~(uint64_t)may_be_thumb,
               symbol, name);
}

static void add_thread_local(const struct symbol_list *list, const GElf_Sym *symbol,
                             const char *name)
{
    const uint64_t address = list->tls_address + symbol->st_value;
    const struct section *section = tls_section(list->sections, address);

    if (section)
        add_at(list, section, address - section->address, symbol, name);
}

/* Past 65,279 sections, their numbers are in a table of their own. */
static Elf_Data *extended_indexes(const struct elf_file *file)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB_SHNDX)
            return elf_getdata(section, NULL);
    return NULL;
}

static void read_list(const struct symbol_list *list, Elf_Data *data, Elf_Data *indexes,
                      uint32_t names)
{
    GElf_Sym symbol;
    Elf32_Word index;

    for (int i = 0; gelf_getsymshndx(data, indexes, i, &symbol, &index); i++) {
        const char *name = elf_strptr(list->file->elf, names, symbol.st_name);
        if (symbol.st_shndx != SHN_XINDEX)
            index = symbol.st_shndx < SHN_LORESERVE ? symbol.st_shndx : SHN_UNDEF;
        if (!name || !*name)
            continue;
        if (list->is_object)
            add_of_object(list, &symbol, index, name);
        else if (GELF_ST_TYPE(symbol.st_info) == STT_TLS && symbol.st_size && index)
            add_thread_local(list, &symbol, name);
    }
}

void section_symbols_read(struct elf_file *file, const struct sections *sections,
                          struct section_symbols *symbols)
{
    struct symbol_list list = {.file = file, .sections = sections, .symbols = symbols};
    GElf_Ehdr header;
    GElf_Phdr tls;

    if (!gelf_getehdr(file->elf, &header))
        return;
    list.is_object = header.e_type == ET_REL;
    list.tls_address = elf_file_segment(file, PT_TLS, &tls) ? tls.p_vaddr : 0;
    Elf_Data *indexes = extended_indexes(file);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr table;
        if (gelf_getshdr(section, &table) &&
            (table.sh_type == SHT_SYMTAB || table.sh_type == SHT_DYNSYM) &&
            unpack_section(file, section) &&
            unpack_section(file, elf_getscn(file->elf, table.sh_link)))
            read_list(&list, elf_getdata(section, NULL),
                      table.sh_type == SHT_SYMTAB ? indexes : NULL, table.sh_link);
    }
}
