#include "shikari/record/trace/heap_scan.h"

#include <stddef.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cli/exit.h"

enum {
    ENTRIES_AT_ONCE = 2048,
    READ_AHEAD_BYTES = 32 * 1024,
    CONFIRMATIONS = 2,
};

struct scan {
    const struct memory *memory;
    fault_visitor *visit;
    void *context;
    struct block_entry entries[ENTRIES_AT_ONCE];
    uint64_t copy_start, copy_size;
    uint8_t copy[LARGEST_QUARANTINED];
};

/* NULL if the bytes cannot be read. */
static const uint8_t *bytes_at(struct scan *scan, uint64_t address, size_t size, size_t at_least)
{
    const uint64_t offset = address - scan->copy_start;

    if (offset < scan->copy_size && size <= scan->copy_size - offset)
        return scan->copy + offset;
    const ssize_t got = pread(scan->memory->fd, scan->copy, MAX(size, at_least), (off_t)address);
    scan->copy_start = address;
    scan->copy_size = got < 0 ? 0 : (uint64_t)got;
    return size <= scan->copy_size ? scan->copy : NULL;
}

static struct damage damage_of(struct scan *scan, const struct heap_fault *fault, size_t read_ahead)
{
    const uint64_t size = fault->block.status.size;
    const int64_t start = fault->error == HEAP_OVERRUN ? (int64_t)size : -FRONT_GUARD;
    const size_t length = fault->error == HEAP_OVERRUN    ? REAR_GUARD
                          : fault->error == HEAP_UNDERRUN ? FRONT_GUARD
                                                          : FRONT_GUARD + size + REAR_GUARD;
    const uint8_t *const bytes =
        length <= sizeof scan->copy
            ? bytes_at(scan, fault->address + (uint64_t)start, length, read_ahead)
            : NULL;

    return bytes ? damage_in(bytes, start, length, block_fill(fault->block.status))
                 : (struct damage){0, 0};
}

/* The block may have been freed and its memory reused since its entry was read. So damage counts
 * only if it is read between two readings of the same entry. */
static bool confirm(struct scan *scan, struct heap_fault *fault, uint64_t entry_address)
{
    for (int i = 0; i <= CONFIRMATIONS; i++) {
        struct block_entry entry;
        memory_read(scan->memory, entry_address, &entry, sizeof entry);
        if (entry.status.word != fault->block.status.word)
            return false;
        fault->block = entry;
        scan->copy_size = 0;
        if (i < CONFIRMATIONS)
            fault->damage = damage_of(scan, fault, 0);
        if (fault->damage.start == fault->damage.end)
            return false;
    }
    return true;
}

static void look_for(struct scan *scan, enum heap_error error, const struct block_entry *entry,
                     uint64_t address, uint64_t entry_address)
{
    struct heap_fault fault = {.error = error, .address = address, .block = *entry};
    const size_t read_ahead = entry->status.size < READ_AHEAD_BYTES ? READ_AHEAD_BYTES : 0;

    fault.damage = damage_of(scan, &fault, read_ahead);
    if (fault.damage.start != fault.damage.end && confirm(scan, &fault, entry_address))
        scan->visit(scan->context, &fault);
}

static void scan_entries(struct scan *scan, uint64_t entries, uint64_t base, size_t count)
{
    memory_read(scan->memory, entries, scan->entries, count * sizeof *scan->entries);
    for (size_t i = 0; i < count; i++) {
        const struct block_entry *const entry = &scan->entries[i];
        const uint64_t at = entries + i * sizeof *entry;
        const uint64_t address =
            base + i * BYTES_PER_ENTRY + (uint64_t)entry->status.position * BLOCK_ALIGNMENT;
        if (entry->status.state == BLOCK_LIVE) {
            look_for(scan, HEAP_UNDERRUN, entry, address, at);
            look_for(scan, HEAP_OVERRUN, entry, address, at);
        } else if (entry->status.state == BLOCK_QUARANTINED) {
            look_for(scan, HEAP_WRITE_AFTER_FREE, entry, address, at);
        }
    }
}

/* Most pages of a leaf were never written. */
static void scan_leaf(struct scan *scan, uint64_t leaf, uint64_t base)
{
    const size_t entry_size = sizeof(struct block_entry);
    const uint64_t entries = leaf + offsetof(struct table_leaf, entries);
    const uint64_t end = entries + LEAF_ENTRIES * entry_size;

    for (size_t index = 0; index < LEAF_ENTRIES;) {
        const struct page_run run =
            memory_next_written(scan->memory, entries + index * entry_size, end, false);
        const size_t last = (run.end - entries + entry_size - 1) / entry_size;
        for (index = (run.start - entries) / entry_size; index < last;) {
            const size_t count = MIN(last - index, ENTRIES_AT_ONCE);
            scan_entries(scan, entries + index * entry_size, base + index * BYTES_PER_ENTRY, count);
            index += count;
        }
    }
}

bool heap_scan(const struct memory *memory, uint64_t first_leaf, fault_visitor *visit,
               void *context)
{
    struct scan *const scan = must(malloc(sizeof *scan));
    uint64_t leaves_left = memory->readable_bytes / sizeof(struct table_leaf) + 1;
    struct {
        uint64_t next, base;
    } header;

    scan->memory = memory;
    scan->visit = visit;
    scan->context = context;
    scan->copy_start = scan->copy_size = 0;
    memory_read(memory, first_leaf, &header.next, sizeof header.next);
    for (uint64_t leaf; (leaf = header.next) && !(leaf >> 56) && leaves_left--;) {
        memory_read(memory, leaf, &header, sizeof header);
        scan_leaf(scan, leaf, header.base);
    }
    const bool is_there = pread(memory->fd, &header, 1, (off_t)first_leaf) == 1;
    free(scan);
    return is_there;
}
