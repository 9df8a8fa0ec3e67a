#include "shikari/record/trace/memory.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/record/preload/protocol.h"
#include "shikari/symbols/c_library.h"

enum {
    LARGEST_MAPS_FILE = 256 << 20,
    PAGES_AT_ONCE = 512,
};

/* Reading the page map takes a second for each terabyte. A gap as long as this is taken for the
 * rest of a reservation, such as a sanitizer's shadow memory. */
#define LONGEST_GAP (UINT64_C(64) << 30)

/* PAGEMAP_SCAN of Linux 6.7, which older headers lack. */
struct page_scan {
    uint64_t size, flags, start, end, walk_end, runs, run_count, most_pages;
    uint64_t inverted, all_of, any_of, reported;
};
#define SCAN_PAGES _IOWR('f', 16, struct page_scan)
#define SCAN_PRESENT_OR_SWAPPED (1 << 3 | 1 << 4)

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

/* The first page in use from `start`, which is aligned. Without the kernel's help that is only a
 * guess, from the length of the gap so far. */
static uint64_t skip_gap(const struct memory *memory, uint64_t start, uint64_t end, uint64_t gap)
{
    uint64_t run[3] = {0};
    struct page_scan scan = {.size = sizeof scan,
                             .start = start,
                             .end = end,
                             .runs = (uint64_t)run,
                             .run_count = 1,
                             .most_pages = 1,
                             .any_of = SCAN_PRESENT_OR_SWAPPED,
                             .reported = SCAN_PRESENT_OR_SWAPPED};
    const int found = ioctl(memory->pagemap_fd, SCAN_PAGES, &scan);

    if (found < 0)
        return gap < LONGEST_GAP ? start : end;
    return found ? run[0] : end;
}

static bool is_written(uint64_t entry, bool unshared)
{
    const bool present = entry >> 63 & 1;
    const bool swapped = entry >> 62 & 1;
    const bool exclusive = entry >> 56 & 1;

    return swapped || (present && (exclusive || !unshared));
}

struct page_run memory_next_written(const struct memory *memory, uint64_t start, uint64_t end,
                                    bool unshared)
{
    const uint64_t page_size = (uint64_t)getpagesize();
    uint64_t entries[PAGES_AT_ONCE];

    for (uint64_t at = start; at < end;) {
        const uint64_t page = at / page_size;
        const size_t wanted = MIN(PAGES_AT_ONCE, (end - 1) / page_size + 1 - page);
        const ssize_t got = pread(memory->pagemap_fd, entries, wanted * sizeof *entries,
                                  (off_t)(page * sizeof *entries));
        /* The file ends with the address space. */
        if (got < (ssize_t)sizeof *entries)
            return (struct page_run){got == 0 ? end : at, end};
        const size_t count = (size_t)got / sizeof *entries;
        size_t first = 0;
        while (first < count && !is_written(entries[first], unshared))
            first++;
        size_t last = first;
        while (last < count && is_written(entries[last], unshared))
            last++;
        if (first < count)
            return (struct page_run){MAX(at, (page + first) * page_size),
                                     MIN(end, (page + last) * page_size)};
        at = (page + count) * page_size;
        if (at < end)
            at = skip_gap(memory, at, end, at - start);
    }
    return (struct page_run){end, end};
}
