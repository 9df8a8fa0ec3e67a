#include "shikari/symbols/moved_code.h"

#include "base/procfs.h"
#include "base/text.h"
#include "shikari/symbols/binary_private.h"
#include "shikari/symbols/mapped.h"
#include "shikari/symbols/maps.h"

#include <unistd.h>

static uint64_t end_of(const struct hpci_maps_line *line)
{
    return line->mapping.start + line->mapping.length;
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
    if (!may_be_copy(&lines[at]) || maps_continue_file(maps, at + 1))
        return maps->lines.count;
    do
        at++;
    while (at < maps->lines.count && (!lines[at].mapping.inode || lines[at].shared));
    return at < maps->lines.count ? maps_last_of_file(maps, at) : at;
}

void moved_code_find(struct binaries *set, uint32_t pid,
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
