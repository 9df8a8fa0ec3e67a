#include "shikari/symbols/go_module.h"

#include "shikari/store/memory.h"
#include "shikari/symbols/dynamic.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_HEADER_BYTES = 256, /* of the table, with its padding; the first part follows it */
    MAX_DATA_BYTES = 64 << 20,
};

/* A binary without section headers may be in any language. */
static bool may_be_go(const struct elf_file *file)
{
    return file->elf && gelf_getclass(file->elf) == ELFCLASS64 &&
           (!elf_file_has_sections(file) || elf_file_section(file, ".go.buildinfo", NULL) ||
            elf_file_section(file, ".gopclntab", NULL));
}

/* Some linkers leave the pointers of a position-independent program for the loader to fill in. */
static void relocate(const struct elf_file *file, const GElf_Phdr *segment, uint8_t *bytes)
{
    Elf_Data *relocations = dynamic_tables_of(file).relocations[0];
    uint64_t relative = file->machine == EM_X86_64 ? R_X86_64_RELATIVE : R_AARCH64_RELATIVE;
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        uint64_t at = relocation.r_offset - segment->p_vaddr;
        if (GELF_R_TYPE(relocation.r_info) == relative && at <= segment->p_filesz - sizeof at)
            memcpy(bytes + at, &relocation.r_addend, sizeof at);
    }
}

static bool is_module(const struct elf_file *file, const struct go_module *module)
{
    uint32_t magic;
    return module->parts[0].start - module->table - 1 < MAX_HEADER_BYTES &&
           module->parts[0].length && module->parts[0].length == module->parts[0].capacity &&
           elf_file_read(file, elf_file_offset_of(file, module->table), &magic, sizeof magic) &&
           (magic == GO_MAGIC_1_18 || magic == GO_MAGIC_1_20);
}

static bool find_in(const struct elf_file *file, const GElf_Phdr *segment, struct go_module *module)
{
    uint8_t *bytes = new_zeroed(segment->p_filesz, 1);
    bool is_read = elf_file_read(file, segment->p_offset, bytes, segment->p_filesz);
    bool found = false;
    relocate(file, segment, bytes);
    for (uint64_t at = -segment->p_vaddr % 8;
         is_read && !found && at + sizeof *module <= segment->p_filesz; at += 8) {
        memcpy(module, bytes + at, sizeof *module);
        found = is_module(file, module);
    }
    free(bytes);
    return found;
}

bool go_module_find(const struct elf_file *file, struct go_module *module)
{
    GElf_Phdr segment;
    uint64_t left = may_be_go(file) ? MAX_DATA_BYTES : 0;
    for (int i = 0; left && gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_W) ||
            segment.p_filesz < sizeof *module || segment.p_filesz > left)
            continue;
        left -= segment.p_filesz;
        if (find_in(file, &segment, module))
            return true;
    }
    return false;
}
