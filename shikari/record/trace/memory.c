#include "shikari/record/trace/memory.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/record/preload/protocol.h"
#include "shikari/symbols/c_library.h"

enum {
    LARGEST_MAPS_FILE = 256 << 20
};

static enum region_kind kind_of(const char *path)
{
    if (strcmp(path, "[heap]") == 0)
        return REGION_BREAK;
    return is_c_library(path) ? REGION_LIBC : REGION_OTHER;
}

/* Shared files and devices are left out: reading a device's memory can have effects. */
static bool may_hold_pointers(const struct hpci_maps_line *line)
{
    if (!line->readable || !line->writable)
        return false;
    if (hpci_starts_with(line->mapping.path, "/dev/"))
        return hpci_starts_with(line->mapping.path, "/dev/zero");
    return !line->shared;
}

static bool read_regions(struct memory *memory, int folder, uint64_t arena_inode)
{
    struct hpci_maps_line line;
    bool has_arena = false;
    uint64_t guard_end = 0;
    int fd = openat(folder, "maps", O_RDONLY | O_CLOEXEC);

    hpci_read_fd(fd, "maps", LARGEST_MAPS_FILE, &memory->maps);
    hpci_close(&fd);
    for (char *rest = memory->maps.data;
         rest && hpci_maps_line_parse(strsep(&rest, "\n"), &line);) {
        const struct hpc_mapping *const mapping = &line.mapping;
        has_arena |=
            mapping->inode == arena_inode && hpci_starts_with(mapping->path, "/memfd:" ARENA_NAME);
        const bool guarded = guard_end == mapping->start || !strcmp(mapping->path, "[stack]");
        guard_end = line.readable ? 0 : mapping->start + mapping->length;
        memory->readable_bytes += line.readable ? mapping->length : 0;
        if (line.executable)
            or_die(HPCI_PUSH(&memory->code, *mapping));
        if (may_hold_pointers(&line))
            or_die(
                HPCI_PUSH(&memory->regions,
                          (struct region){mapping->start, mapping->start + mapping->length,
                                          kind_of(mapping->path), mapping->inode == 0, guarded}));
    }
    return has_arena;
}

bool memory_open(struct memory *memory, int32_t pid, int32_t tid, uint64_t arena_inode)
{
    char path[64];

    /* By thread, because a first thread that has exited shows no memory. */
    snprintf(path, sizeof path, "/proc/%d/task/%d", pid, tid);
    int folder = open(path, O_PATH | O_CLOEXEC);
    *memory = (struct memory){.fd = openat(folder, "mem", O_RDONLY | O_CLOEXEC),
                              .pagemap_fd = openat(folder, "pagemap", O_RDONLY | O_CLOEXEC)};
    const bool usable = memory->fd >= 0 && read_regions(memory, folder, arena_inode);
    hpci_close(&folder);
    if (!usable)
        memory_close(memory);
    return usable;
}

void memory_close(struct memory *memory)
{
    hpci_close(&memory->fd);
    hpci_close(&memory->pagemap_fd);
    HPCI_ARRAY_FREE(&memory->regions);
    HPCI_ARRAY_FREE(&memory->code);
    hpci_buffer_free(&memory->maps);
}

void memory_read(const struct memory *memory, uint64_t address, void *bytes, size_t size)
{
    const ssize_t got = pread(memory->fd, bytes, size, (off_t)address);
    const size_t filled = got < 0 ? 0 : (size_t)got;

    memset((char *)bytes + filled, 0, size - filled);
}

uint64_t memory_skip_untouched(const struct memory *memory, uint64_t start, uint64_t end)
{
    const uint64_t present_or_swapped = UINT64_C(3) << 62;
    const uint64_t page_size = (uint64_t)getpagesize();
    uint64_t entries[512];

    while (start < end) {
        const uint64_t page = start / page_size;
        const ssize_t got =
            pread(memory->pagemap_fd, entries, sizeof entries, (off_t)(page * sizeof *entries));
        /* The file ends with the address space. */
        if (got < (ssize_t)sizeof *entries)
            return got == 0 ? end : start;
        for (size_t i = 0; i < (size_t)got / sizeof *entries && start < end; i++) {
            if (entries[i] & present_or_swapped)
                return start;
            start = (page + i + 1) * page_size;
        }
    }
    return end;
}
