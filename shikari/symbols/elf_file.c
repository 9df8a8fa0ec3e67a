#include "shikari/symbols/elf_file.h"

#include "base/file.h"
#include "base/text.h"
#include "shikari/store/memory.h"

#include <elfutils/libdwelf.h>
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* What may be read and unpacked of a file: this much, and this many times what it stores. */
    FREE_BYTES = 256 << 20,
    MAX_GROWTH = 64,
};

static int64_t mtime_of(const struct stat *status)
{
    return (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000 +
                     (uint64_t)status->st_mtim.tv_nsec);
}

/* A compressed section opens with its full size: in ELF's header, or after GNU's older "ZLIB". */
static uint64_t unpacked_size(const struct elf_file *file, const GElf_Shdr *section)
{
    union {
        Elf32_Chdr narrow;
        Elf64_Chdr wide;
        char gnu[12];
    } start;
    bool is_packed = section->sh_flags & SHF_COMPRESSED;
    if ((!is_packed && (section->sh_flags & SHF_ALLOC)) ||
        !elf_file_read(file, section->sh_offset, &start, sizeof start))
        return section->sh_size;
    uint64_t size = 0;
    if (is_packed) {
        size = gelf_getclass(file->elf) == ELFCLASS32 ? start.narrow.ch_size : start.wide.ch_size;
    } else if (memcmp(start.gnu, "ZLIB", 4) == 0) {
        memcpy(&size, start.gnu + 4, sizeof size);
        size = be64toh(size);
    }
    return size > section->sh_size ? size : section->sh_size;
}

/* libelf and libdw allocate whatever the headers claim. */
static bool sections_fit(const struct elf_file *file, uint64_t room)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
            continue;
        uint64_t size = unpacked_size(file, &header);
        if (size > room)
            return false;
        room -= size;
    }
    return true;
}

static uint64_t room_for(uint64_t stored_bytes)
{
    return FREE_BYTES + MAX_GROWTH * stored_bytes;
}

/* DWARF 5, 7.3.6: a version, a flag, a path, and a checksum after its size. */
ssize_t elf_file_supplement(const struct elf_file *file, bool is_one, const char **path,
                            const void **checksum)
{
    Elf_Scn *section = elf_file_section(file, ".debug_sup", NULL);
    if (!section)
        return 0;
    const Elf_Data *data = elf_rawdata(section, NULL);
    if (!data || !data->d_buf || data->d_size < 3)
        return -1;
    const uint8_t *bytes = data->d_buf, *end = bytes + data->d_size;
    if ((bytes[2] != 0) != is_one)
        return 0;
    const uint8_t *path_end = memchr(bytes + 3, '\0', data->d_size - 3);
    if (!path_end || end - path_end < 2 || !path_end[1] || path_end[1] > end - path_end - 2)
        return -1;
    *path = (const char *)bytes + 3;
    *checksum = path_end + 2;
    return path_end[1];
}

static bool read_header(struct elf_file *file, uint64_t room)
{
    GElf_Ehdr header;
    if (!file->elf || elf_kind(file->elf) != ELF_K_ELF || !gelf_getehdr(file->elf, &header) ||
        !sections_fit(file, room))
        return false;
    file->machine = header.e_machine;
    file->entry = header.e_entry;
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);
    const char *path;
    if (size <= 0)
        size = elf_file_supplement(file, true, &path, &id);
    if (size > 0) {
        file->build_id_size = size < BUILD_ID_MAX ? (uint32_t)size : BUILD_ID_MAX;
        memcpy(file->build_id, id, file->build_id_size);
    }
    return true;
}

/* A mapped file that someone truncates would kill the tool with SIGBUS. */
static bool is_safe_to_map(const struct stat *status, const char *path)
{
    return status->st_uid == 0 && !(status->st_mode & (S_IWGRP | S_IWOTH)) &&
           hpci_starts_with(path, "/usr/") && !hpci_starts_with(path, "/usr/local/") &&
           !hpci_starts_with(path, "/usr/src/");
}

static bool begin(struct elf_file *file, int fd, const struct stat *status)
{
    char path[PATH_MAX];
    bool is_local = local_path_of(fd, path);
    *file = (struct elf_file){.fd = fd,
                              .is_mapped = is_local && is_safe_to_map(status, path),
                              .is_own = is_local && status->st_uid == geteuid(),
                              .size = (uint64_t)status->st_size,
                              .inode = status->st_ino,
                              .mtime_ns = mtime_of(status),
                              .owner = status->st_uid};
    /* A sparse file stores less than its size. Some file systems count no blocks at all. */
    uint64_t room = room_for(status->st_blocks ? (uint64_t)status->st_blocks * 512 : file->size);
    if (file->size <= room && elf_version(EV_CURRENT) != EV_NONE)
        file->elf = elf_begin(fd, file->is_mapped ? ELF_C_READ_MMAP : ELF_C_READ, NULL);
    return read_header(file, room);
}

bool elf_file_open(struct elf_file *file, int fd)
{
    *file = (struct elf_file){0};
    struct stat status;
    if (fd >= 0 && fstat(fd, &status) == 0 && begin(file, fd, &status))
        return true;
    elf_end(file->elf);
    hpci_close(&fd);
    *file = (struct elf_file){0};
    return false;
}

bool elf_file_open_image(struct elf_file *file, uint8_t *image, size_t size)
{
    elf_version(EV_CURRENT);
    *file = (struct elf_file){
        .elf = elf_memory((char *)image, size), .image = image, .fd = -1, .size = size};
    if (read_header(file, room_for(size)))
        return true;
    elf_end(file->elf);
    free(image);
    *file = (struct elf_file){0};
    return false;
}

void elf_file_close(struct elf_file *file)
{
    if (!file->elf)
        return;
    elf_end(file->elf);
    HPCI_EACH(bytes, &file->unpacked)
        free(*bytes);
    free(file->unpacked.items);
    free(file->image);
    hpci_close(&file->fd);
    *file = (struct elf_file){0};
}

void elf_file_copy(struct elf_file *file)
{
    if (!file->elf || file->image)
        return;
    uint8_t *image = new_zeroed(file->size, 1);
    Elf *elf = NULL;
    if (elf_file_read(file, 0, image, file->size))
        elf = elf_memory((char *)image, file->size);
    if (!elf) {
        free(image);
        return;
    }
    elf_end(file->elf);
    hpci_close(&file->fd);
    file->elf = elf;
    file->image = image;
}

bool elf_file_changed(const struct elf_file *file)
{
    struct stat status;
    if (!file->elf || file->image)
        return false;
    return fstat(file->fd, &status) != 0 || (uint64_t)status.st_size != file->size ||
           mtime_of(&status) != file->mtime_ns;
}

bool elf_file_has_build_id(const struct elf_file *file, const uint8_t *id, size_t size)
{
    if (size > BUILD_ID_MAX)
        size = BUILD_ID_MAX;
    return size && file->build_id_size == size && memcmp(file->build_id, id, size) == 0;
}

bool elf_file_read(const struct elf_file *file, uint64_t offset, void *bytes, size_t size)
{
    if (!file->elf || offset > file->size || size > file->size - offset)
        return false;
    if (!file->image)
        return pread(file->fd, bytes, size, (off_t)offset) == (ssize_t)size;
    memcpy(bytes, file->image + offset, size);
    return true;
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (!file->elf || elf_getshdrstrndx(file->elf, &names) != 0)
        return NULL;
    GElf_Shdr unused;
    if (!header)
        header = &unused;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS)
            continue;
        const char *found = elf_strptr(file->elf, names, header->sh_name);
        if (found && strcmp(found, name) == 0)
            return section;
    }
    return NULL;
}

bool elf_file_has_dwarf(const struct elf_file *file, const char *name)
{
    char plain[32], packed[32];
    snprintf(plain, sizeof plain, ".debug_%s", name);
    snprintf(packed, sizeof packed, ".zdebug_%s", name);
    return elf_file_section(file, plain, NULL) || elf_file_section(file, packed, NULL);
}

bool elf_file_has_sections(const struct elf_file *file)
{
    return elf_nextscn(file->elf, NULL);
}

bool elf_file_segment(const struct elf_file *file, uint32_t type, GElf_Phdr *segment)
{
    for (int i = 0; gelf_getphdr(file->elf, i, segment); i++)
        if (segment->p_type == type)
            return true;
    return false;
}

bool elf_file_segment_at(const struct elf_file *file, uint64_t address, GElf_Phdr *segment)
{
    for (int i = 0; gelf_getphdr(file->elf, i, segment); i++)
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
            return true;
    return false;
}

uint64_t elf_file_offset_of(const struct elf_file *file, uint64_t address)
{
    GElf_Phdr segment;
    return elf_file_segment_at(file, address, &segment)
               ? address - segment.p_vaddr + segment.p_offset
               : 0;
}

Elf_Data *elf_file_data_at(const struct elf_file *file, uint64_t address, uint64_t size,
                           Elf_Type type)
{
    GElf_Phdr segment;
    if (!elf_file_segment_at(file, address, &segment))
        return NULL;
    uint64_t skipped = address - segment.p_vaddr;
    uint64_t left = segment.p_filesz - skipped;
    return elf_getdata_rawchunk(file->elf, (int64_t)(segment.p_offset + skipped),
                                size < left ? size : left, type);
}

const char *elf_data_text(const Elf_Data *data, uint64_t offset)
{
    if (!data || offset >= data->d_size)
        return NULL;
    const char *text = (const char *)data->d_buf + offset;
    return memchr(text, '\0', data->d_size - offset) ? text : NULL;
}

static const char hex_digits[] = "0123456789abcdef";

struct build_id_text build_id_text(const uint8_t *id, size_t size)
{
    struct build_id_text result = {{0}};
    for (size_t i = 0; i < size && i < BUILD_ID_MAX; i++) {
        result.text[2 * i] = hex_digits[id[i] >> 4];
        result.text[2 * i + 1] = hex_digits[id[i] & 15];
    }
    return result;
}

uint32_t build_id_parse(const char *text, uint8_t *id)
{
    uint32_t size = 0;
    for (; size < BUILD_ID_MAX; text += 2) {
        text += strspn(text, "-");
        const char *high = text[0] ? strchr(hex_digits, text[0]) : NULL;
        const char *low = high && text[1] ? strchr(hex_digits, text[1]) : NULL;
        if (!low)
            break;
        id[size++] = (uint8_t)((high - hex_digits) << 4 | (low - hex_digits));
    }
    return size;
}
