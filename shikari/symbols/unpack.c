#include "shikari/symbols/unpack.h"

#include "base/text.h"
#include "cli/exit.h"
#include "shikari/store/memory.h"

#include <zstd.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

/* elf_file_open() has checked that the sizes which the sections claim are within reason. */
static bool unpack_zstd(struct elf_file *file, Elf_Scn *section, GElf_Shdr *header, size_t size)
{
    Elf_Data *data = elf_getdata(section, NULL);
    Elf_Data *raw = elf_rawdata(section, NULL);
    size_t skipped = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    void *bytes = new_zeroed(size, 1);
    or_die(HPCI_PUSH(&file->unpacked, bytes));
    if (!data || !raw ||
        ZSTD_decompress(bytes, size, (char *)data->d_buf + skipped, data->d_size - skipped) != size)
        return false;
    data->d_buf = bytes;
    data->d_size = header->sh_size = size;
    data->d_type = header->sh_type == SHT_SYMTAB ? ELF_T_SYM : ELF_T_BYTE;
    /* Newer versions of libdw ask for the raw data. */
    *raw = *data;
    header->sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    return gelf_update_shdr(section, header);
}

bool unpack_section(struct elf_file *file, Elf_Scn *section)
{
    GElf_Shdr header;
    GElf_Chdr packing;
    if (!gelf_getshdr(section, &header))
        return false;
    if (!(header.sh_flags & SHF_COMPRESSED))
        return true;
    if (!gelf_getchdr(section, &packing))
        return false;
    if (packing.ch_type == ELFCOMPRESS_ZSTD)
        return unpack_zstd(file, section, &header, packing.ch_size);
    return elf_compress(section, 0, 0) > 0;
}

/* Sections with GNU's older compression are named .zdebug_*, and libdw unpacks those itself. */
const char *unpack_dwarf(struct elf_file *file)
{
    size_t names = 0;
    elf_getshdrstrndx(file->elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
            continue;
        const char *name = elf_strptr(file->elf, names, header.sh_name);
        if (name && hpci_starts_with(name, ".debug_") && !unpack_section(file, section))
            return name;
    }
    return NULL;
}
