#include "shikari/symbols/sections.h"

#include "base/error.h"
#include "cli/exit.h"

#define MAX_TOTAL_BYTES (UINT64_C(1) << 48)

static bool lies_within(const struct elf_file *file, uint64_t offset, uint64_t size)
{
    return !size || (offset <= file->size && size <= file->size - offset);
}

/* Returns whether the sizes so far are possible. */
static bool add_section(struct sections *sections, struct section section)
{
    if (sections->all.count) {
        const struct section *last = &sections->all.items[sections->all.count - 1];
        section.position = last->position + last->size;
    }
    or_die(HPCI_PUSH(&sections->all, section));
    return section.size <= MAX_TOTAL_BYTES - section.position &&
           section.size <= UINT64_MAX - section.address;
}

static enum size_kind kind_of_section(const GElf_Shdr *header)
{
    if (!(header->sh_flags & SHF_ALLOC))
        return SIZE_UNLOADED;
    if ((header->sh_flags & SHF_EXECINSTR) || !(header->sh_flags & SHF_WRITE))
        return SIZE_TEXT;
    return header->sh_type == SHT_NOBITS ? SIZE_BSS : SIZE_DATA;
}

static bool read_sections(const struct elf_file *file, bool is_linked, struct sections *sections)
{
    size_t names;

    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return false;
    add_section(sections, (struct section){.name = ""});
    for (Elf_Scn *each = NULL; (each = elf_nextscn(file->elf, each));) {
        GElf_Shdr header;
        if (!gelf_getshdr(each, &header))
            return false;
        const char *name = elf_strptr(file->elf, names, header.sh_name);
        const struct section section = {.name = name && *name ? name : "[unnamed]",
                                        .kind = kind_of_section(&header),
                                        .size = header.sh_type == SHT_NULL ? 0 : header.sh_size,
                                        .is_stored = header.sh_type != SHT_NOBITS,
                                        .has_address = is_linked && !(header.sh_flags & SHF_TLS),
                                        .address = header.sh_addr};
        if (!add_section(sections, section) ||
            (section.is_stored && !lies_within(file, header.sh_offset, section.size)))
            return false;
    }
    return true;
}

/* The first segment holds the headers too, which are counted apart. */
static bool add_segment(struct sections *sections, const GElf_Phdr *segment)
{
    const bool is_data = (segment->p_flags & PF_W) && !(segment->p_flags & PF_X);
    const char *code_name = segment->p_flags & PF_X ? "[code]" : "[read-only]";
    const uint64_t skipped = segment->p_offset == 0 && segment->p_filesz >= sections->header_bytes
                                 ? sections->header_bytes
                                 : 0;

    return add_section(sections, (struct section){.name = is_data ? "[data]" : code_name,
                                                  .kind = is_data ? SIZE_DATA : SIZE_TEXT,
                                                  .size = segment->p_filesz - skipped,
                                                  .is_stored = true,
                                                  .has_address = true,
                                                  .address = segment->p_vaddr + skipped}) &&
           add_section(sections, (struct section){.name = "[bss]",
                                                  .kind = SIZE_BSS,
                                                  .size = segment->p_memsz - segment->p_filesz,
                                                  .has_address = true,
                                                  .address = segment->p_vaddr + segment->p_filesz});
}

static bool read_segments(const struct elf_file *file, struct sections *sections)
{
    GElf_Phdr segment;

    sections->are_segments = true;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && (!lies_within(file, segment.p_offset, segment.p_filesz) ||
                                          !add_segment(sections, &segment)))
            return false;
    return sections->all.count > 0;
}

static bool find_padding(const struct elf_file *file, struct sections *sections)
{
    uint64_t stored = sections->header_bytes;

    HPCI_EACH(section, &sections->all)
        stored += section->is_stored ? section->size : 0;
    sections->padding_bytes = file->size - stored;
    return stored <= file->size;
}

/* libelf sees no sections in a file that ends before their table does. */
static bool read_all(const struct elf_file *file, const GElf_Ehdr *header,
                     struct sections *sections)
{
    size_t segment_count = 0, section_count = 0;

    if (elf_getphdrnum(file->elf, &segment_count) != 0 ||
        elf_getshdrnum(file->elf, &section_count) != 0 || (header->e_shoff && !section_count))
        return false;
    sections->header_bytes = gelf_fsize(file->elf, ELF_T_EHDR, 1, EV_CURRENT) +
                             gelf_fsize(file->elf, ELF_T_PHDR, segment_count, EV_CURRENT) +
                             gelf_fsize(file->elf, ELF_T_SHDR, section_count, EV_CURRENT);
    return (section_count ? read_sections(file, header->e_type != ET_REL, sections)
                          : read_segments(file, sections)) &&
           find_padding(file, sections);
}

int sections_of_file(const struct elf_file *file, const char *name, struct sections *sections)
{
    GElf_Ehdr header;

    *sections = (struct sections){0};
    gelf_getehdr(file->elf, &header);
    if (header.e_type == ET_CORE)
        return hpci_fail(EINVAL, "%s is a core dump; give the program that made it", name);
    if (!read_all(file, &header, sections))
        return hpci_fail(EINVAL,
                         "%s is cut short or damaged: its sections do not fit in it; copy or "
                         "build it again",
                         name);
    return 0;
}
