#include "shikari/symbols/loaded.h"

#include "base/file.h"
#include "base/maps_line.h"
#include "base/procfs.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/store/memory.h"
#include "shikari/symbols/binary_private.h"
#include "shikari/symbols/mapped.h"

#include <string.h>
#include <unistd.h>

enum {
    MAX_IMAGE_BYTES = 256 << 20
};

struct maps {
    struct hpci_buffer text;
    HPCI_ARRAY(struct hpci_maps_line) lines;
};

static struct maps maps_read(int id)
{
    struct maps maps = {0};
    struct hpci_maps_line line;
    if (hpci_proc_load(id, 0, "maps", &maps.text) == 0)
        for (char *rest = maps.text.data, *text; (text = strsep(&rest, "\n"));)
            if (hpci_maps_line_parse(text, &line))
                or_die(HPCI_PUSH(&maps.lines, line));
    return maps;
}

static void maps_free(struct maps *maps)
{
    hpci_buffer_free(&maps->text);
    HPCI_ARRAY_FREE(&maps->lines);
}

static uint64_t end_of(const struct hpci_maps_line *line)
{
    return line->mapping.start + line->mapping.length;
}

/* Whether a line carries on the file of the one before it. */
static bool continues_file(const struct maps *maps, size_t at)
{
    const struct hpci_maps_line *lines = maps->lines.items;
    return at > 0 && at < maps->lines.count && lines[at].mapping.inode &&
           lines[at].mapping.inode == lines[at - 1].mapping.inode &&
           strcmp(lines[at].mapping.path, lines[at - 1].mapping.path) == 0;
}

static size_t last_of_file(const struct maps *maps, size_t at)
{
    while (continues_file(maps, at + 1))
        at++;
    return at;
}

/* The last page of a mapping may be read only in part, where the file ends. */
static uint8_t *read_lines(int memory, const struct hpci_maps_line *first,
                           const struct hpci_maps_line *last, size_t *size)
{
    char magic[SELFMAG];
    if (first->mapping.offset != 0 || last->mapping.offset > MAX_IMAGE_BYTES ||
        last->mapping.length > MAX_IMAGE_BYTES - last->mapping.offset ||
        pread(memory, magic, SELFMAG, (off_t)first->mapping.start) != SELFMAG ||
        memcmp(magic, ELFMAG, SELFMAG) != 0)
        return NULL;
    *size = last->mapping.offset + last->mapping.length;
    uint8_t *image = new_zeroed(*size, 1);
    for (const struct hpci_maps_line *line = first; line <= last; line++) {
        const struct hpc_mapping *part = &line->mapping;
        if (line->readable && part->offset < *size && part->length <= *size - part->offset &&
            pread(memory, image + part->offset, part->length, (off_t)part->start) <= 0) {
            free(image);
            return NULL;
        }
    }
    return image;
}

/* The section headers were not loaded. */
static bool open_image(struct elf_file *file, uint8_t *image, size_t size, uint64_t start)
{
    Elf64_Ehdr *header = (Elf64_Ehdr *)image;
    uint64_t load_address = header->e_type == ET_DYN ? start : 0;
    if (header->e_ident[EI_CLASS] != ELFCLASS64) {
        free(image);
        return false;
    }
    header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
    if (!elf_file_open_image(file, image, size))
        return false;
    file->is_partial = true;
    file->load_address = load_address;
    return true;
}

static bool holds_event(const struct hpci_maps_line *line, const struct map_event *event)
{
    return event->start - line->mapping.start < line->mapping.length &&
           hpci_starts_with(line->mapping.path, event->path) &&
           (!event->inode || event->inode == line->mapping.inode);
}

bool loaded_read_image(const struct map_event *event, struct elf_file *file)
{
    const int id = hpci_proc_live_id((int)event->pid);
    int memory = hpci_proc_open(id, 0, "mem");
    if (memory < 0)
        return false;
    struct maps maps = maps_read(id);
    const struct hpci_maps_line *lines = maps.lines.items;
    size_t at = 0;
    while (at < maps.lines.count && !holds_event(&lines[at], event))
        at++;
    while (continues_file(&maps, at))
        at--;
    size_t size = 0;
    uint8_t *image = at < maps.lines.count
                         ? read_lines(memory, &lines[at], &lines[last_of_file(&maps, at)], &size)
                         : NULL;
    bool is_open = image && open_image(file, image, size, lines[at].mapping.start);
    maps_free(&maps);
    hpci_close(&memory);
    return is_open;
}

/* A binary's last mapping ends with its last segment, which gives the address that it was loaded
 * at. The offsets of other mappings would be ambiguous, because segments may share a page. */
static bool find_bias(const struct elf_file *file, const struct hpci_maps_line *last,
                      uint64_t *bias)
{
    const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    const uint64_t end = last->mapping.offset + last->mapping.length;
    GElf_Phdr segment, final = {0};
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_filesz)
            final = segment;
    *bias = last->mapping.start - last->mapping.offset + final.p_offset - final.p_vaddr;
    return final.p_filesz && end - (final.p_offset + final.p_filesz) < page;
}

static struct binary *binary_of(struct binaries *set, uint32_t pid,
                                const struct hpc_mapping *mapping)
{
    struct binary *binary = mapped_binary(set, &(struct map_event){.pid = pid,
                                                                   .start = mapping->start,
                                                                   .length = mapping->length,
                                                                   .offset = mapping->offset,
                                                                   .inode = mapping->inode,
                                                                   .path = mapping->path});
    return binary && binary->identity.kind == BINARY_FILE ? binary : NULL;
}

/* A copy is anonymous, or in a deleted file of hugetlbfs. */
static bool may_be_copy(const struct hpci_maps_line *line)
{
    return line->executable &&
           (!line->mapping.inode || hpci_name_ends_with(line->mapping.path, " (deleted)"));
}

/* Code lies before its binary's data, so the owner of a copy is the file that follows it. */
static size_t owner_of(const struct maps *maps, size_t at)
{
    const struct hpci_maps_line *lines = maps->lines.items;
    if (!may_be_copy(&lines[at]) || continues_file(maps, at + 1))
        return maps->lines.count;
    do
        at++;
    while (at < maps->lines.count && (!lines[at].mapping.inode || lines[at].shared));
    return at < maps->lines.count ? last_of_file(maps, at) : at;
}

void loaded_find_moved_code(struct binaries *set, uint32_t pid,
                            void (*found)(void *context, struct binary *binary, uint64_t start,
                                          uint64_t end, uint64_t offset),
                            void *context)
{
    struct maps maps = maps_read(hpci_proc_live_id((int)pid));
    const struct hpci_maps_line *lines = maps.lines.items;
    for (size_t at = 0; at < maps.lines.count; at++) {
        size_t owner = owner_of(&maps, at);
        struct binary *binary =
            owner < maps.lines.count ? binary_of(set, pid, &lines[owner].mapping) : NULL;
        uint64_t bias;
        if (!binary || !find_bias(&binary->file, &lines[owner], &bias))
            continue;
        HPCI_EACH(segment, &binary->segments) {
            uint64_t start = bias + segment->address;
            if (start < end_of(&lines[at]) && start + segment->size > lines[at].mapping.start)
                found(context, binary, start, start + segment->size, segment->offset);
        }
    }
    maps_free(&maps);
}
