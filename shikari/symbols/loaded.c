#include "shikari/symbols/loaded.h"

#include "base/file.h"
#include "base/procfs.h"
#include "base/text.h"
#include "shikari/store/memory.h"
#include "shikari/symbols/maps.h"

#include <string.h>
#include <unistd.h>

enum {
    MAX_IMAGE_BYTES = 256 << 20
};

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
    while (maps_continue_file(&maps, at))
        at--;
    size_t size = 0;
    uint8_t *image = at < maps.lines.count ? read_lines(memory, &lines[at],
                                                        &lines[maps_last_of_file(&maps, at)], &size)
                                           : NULL;
    bool is_open = image && open_image(file, image, size, lines[at].mapping.start);
    maps_free(&maps);
    hpci_close(&memory);
    return is_open;
}
