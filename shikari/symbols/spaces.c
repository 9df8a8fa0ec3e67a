#include "shikari/symbols/spaces.h"

#include "base/clock.h"
#include "base/procfs.h"
#include "cli/exit.h"
#include "shikari/store/memory.h"
#include "shikari/symbols/binary_private.h"
#include "shikari/symbols/generated.h"
#include "shikari/symbols/jit.h"
#include "shikari/symbols/jitdump.h"
#include "shikari/symbols/mapped.h"
#include "shikari/symbols/maps.h"
#include "shikari/symbols/moved_code.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>

enum {
    /* Processes remembered after their exit, for samples that come late. */
    LINGERING = 512,
    LINGERING_DUMPS = 16, /* of those, the last that hold their jitdumps open */
};

struct mapping {
    uint64_t start, end, offset;
    struct binary *binary; /* NULL for JIT code, so that a forked child gets its own */
};

struct space {
    uint32_t pid;
    uint64_t version;
    bool has_exited;
    bool is_followed;       /* each change of its code has been seen, or looked for */
    struct mapping program; /* its first mapping, which is never unloaded */
    struct binary *jit, *jit_before_exec;
    struct inheritance inheritance;      /* until `jit` takes it over */
    HPCI_ARRAY(struct mapping) mappings; /* ascending, and apart */
    size_t last_found;
};

struct spaces {
    struct binaries *binaries;
    struct hpci_map by_pid;
    uint32_t exited[LINGERING];
    size_t exit_count;
    uint64_t time;
};

struct spaces *spaces_new(struct binaries *binaries)
{
    struct spaces *spaces = NEW_ARRAY(struct spaces, 1);
    spaces->binaries = binaries;
    return spaces;
}

static void space_free(struct space *space)
{
    HPCI_ARRAY_FREE(&space->mappings);
    ranges_free(&space->inheritance.ranges);
    free(space);
}

void spaces_free(struct spaces *spaces)
{
    if (!spaces)
        return;
    size_t cursor = 0;
    for (const struct hpci_map_entry *entry; (entry = hpci_map_next(&spaces->by_pid, &cursor));)
        space_free((struct space *)(uintptr_t)entry->value);
    hpci_map_free(&spaces->by_pid);
    free(spaces);
}

static uint64_t new_version(void)
{
    static uint64_t last;
    return ++last;
}

uint64_t space_version(const struct space *space)
{
    return space ? space->version : 0;
}

struct space *spaces_find(struct spaces *spaces, uint32_t pid)
{
    const uint64_t *found = hpci_map_find(&spaces->by_pid, pid);
    return found ? (struct space *)(uintptr_t)*found : NULL;
}

static struct space *find_or_add(struct spaces *spaces, uint32_t pid)
{
    struct space *space = spaces_find(spaces, pid);
    if (space)
        return space;
    space = NEW_ARRAY(struct space, 1);
    space->pid = pid;
    space->version = new_version();
    if (hpci_map_put(&spaces->by_pid, pid, (uintptr_t)space) != 0)
        die_out_of_memory();
    return space;
}

static void forget(struct spaces *spaces, uint32_t pid)
{
    struct space *space = spaces_find(spaces, pid);
    if (space) {
        hpci_map_remove(&spaces->by_pid, pid);
        space_free(space);
    }
}

static size_t first_ending_after(const struct space *space, uint64_t address)
{
    size_t low = 0;
    size_t high = space->mappings.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (space->mappings.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Replaces the mappings from `first` up to `last` by `count` others. */
static void splice_mappings(struct space *space, size_t first, size_t last,
                            const struct mapping *others, size_t count)
{
    size_t after = space->mappings.count - last;
    if (HPCI_RESERVE(&space->mappings, first + count + after) != 0)
        die_out_of_memory();
    struct mapping *items = space->mappings.items;
    memmove(items + first + count, items + last, after * sizeof *items);
    memcpy(items + first, others, count * sizeof *items);
    space->mappings.count = first + count + after;
}

static void insert(struct space *space, struct mapping added)
{
    const struct mapping *items = space->mappings.items;
    size_t first = first_ending_after(space, added.start);
    size_t last = first;
    /* A JIT compiler maps its memory again with each change of protection, which moves nothing. */
    for (; last < space->mappings.count && items[last].start < added.end; last++)
        if (items[last].binary || added.binary)
            space->version = new_version();
    struct mapping pieces[3];
    size_t count = 0;
    if (first < last && items[first].start < added.start) {
        pieces[count] = items[first];
        pieces[count++].end = added.start;
    }
    pieces[count++] = added;
    if (first < last && items[last - 1].end > added.end) {
        pieces[count] = items[last - 1];
        pieces[count].offset += added.end - pieces[count].start;
        pieces[count++].start = added.end;
    }
    splice_mappings(space, first, last, pieces, count);
}

static struct binary *own_jit(struct spaces *spaces, struct space *space)
{
    if (!space->jit) {
        space->jit = jit_binary(spaces->binaries, space->pid, space->jit_before_exec);
        generated_follow(space->jit, &space->inheritance, space->jit_before_exec);
    }
    return space->jit;
}

static void inherit(struct spaces *spaces, struct space *child, struct space *parent)
{
    child->inheritance.parent = own_jit(spaces, parent);
    child->inheritance.time = spaces->time ? spaces->time : hpci_now();
    generated_note_fork(parent->jit, child->inheritance.time);
}

/* A process that was found running may be a forked child as well. */
static struct binary *jit_of(struct spaces *spaces, struct space *space)
{
    const bool is_found = !space->jit && !space->is_followed && !space->inheritance.parent;
    const uint32_t parent = is_found ? jit_forked_from(space->pid) : 0;
    if (parent) {
        inherit(spaces, space, find_or_add(spaces, parent));
        ranges_replace(&space->inheritance.ranges, (struct range){.end = UINT64_MAX});
    }
    return own_jit(spaces, space);
}

static void restore_code(void *space, struct binary *binary, uint64_t start, uint64_t end,
                         uint64_t offset)
{
    insert(space, (struct mapping){start, end, offset, binary});
}

static bool is_read_file(const struct mapping *mapping)
{
    return mapping->binary && mapping->binary->identity.kind == BINARY_FILE;
}

static bool overlaps_file(const struct space *space, struct mapping added)
{
    const struct mapping *items = space->mappings.items;
    for (size_t at = first_ending_after(space, added.start);
         at < space->mappings.count && items[at].start < added.end; at++)
        if (is_read_file(&items[at]))
            return true;
    return false;
}

/* Memory in a binary's place holds a copy of its code, unless the binary was unloaded, which the
 * kernel does not report. Only the process can tell, and only while it lives. */
static void insert_memory(struct spaces *spaces, struct space *space, struct mapping added)
{
    const struct mapping *program = &space->program;
    bool may_be_copy = !space->is_followed || overlaps_file(space, added);
    insert(space, added);
    if (space->is_followed && is_read_file(program) && added.start < program->end &&
        added.end > program->start)
        insert(space, *program);
    else if (may_be_copy)
        moved_code_find(spaces->binaries, space->pid, restore_code, space);
    space->is_followed = true;
}

struct map_event map_event_of(int32_t pid, const struct hpc_mapping *mapping)
{
    return (struct map_event){
        .pid = (uint32_t)pid,
        .start = mapping->start,
        .length = mapping->length,
        .offset = mapping->offset,
        .path = mapping->path,
        .device = makedev(mapping->device_major, mapping->device_minor),
        .inode = mapping->inode,
        .build_id = mapping->build_id,
        .build_id_size = mapping->build_id_bytes,
    };
}

int spaces_map(struct spaces *spaces, const struct map_event *event)
{
    struct mapping mapping = {event->start, event->start + event->length, event->offset, NULL};
    if (mapping.end <= mapping.start)
        return 0;
    struct space *space = find_or_add(spaces, event->pid);
    if (jitdump_is_named(event->path)) {
        generated_add_dump(jit_of(spaces, space), event->path, mapped_open(event));
        return 0;
    }
    mapping.binary = mapped_binary(spaces->binaries, event);
    if (!mapping.binary)
        jit_of(spaces, space);
    if (!space->mappings.count)
        space->program = mapping;
    if (is_read_file(&mapping) || (mapping.binary && event->path[0] == '['))
        insert(space, mapping);
    else
        insert_memory(spaces, space, mapping);
    return 0;
}

void spaces_place(struct spaces *spaces, const struct map_event *event, struct binary *binary)
{
    struct mapping mapping = {event->start, event->start + event->length, event->offset, binary};
    if (mapping.end > mapping.start)
        insert(find_or_add(spaces, event->pid), mapping);
}

size_t space_size(const struct space *space)
{
    return space ? space->mappings.count : 0;
}

int spaces_fork(struct spaces *spaces, uint32_t parent_pid, uint32_t child_pid)
{
    if (parent_pid == child_pid)
        return 0;
    forget(spaces, child_pid);
    struct space *parent = spaces_find(spaces, parent_pid);
    if (!parent || !parent->mappings.count)
        return 0;
    struct space *child = find_or_add(spaces, child_pid);
    splice_mappings(child, 0, 0, parent->mappings.items, parent->mappings.count);
    child->is_followed = parent->is_followed;
    child->program = parent->program;
    if (!parent->jit && !parent->inheritance.parent)
        return 0;
    inherit(spaces, child, parent);
    HPCI_EACH(mapping, &parent->mappings)
        if (!mapping->binary)
            ranges_replace(&child->inheritance.ranges,
                           (struct range){.start = mapping->start, .end = mapping->end});
    return 0;
}

void spaces_exec(struct spaces *spaces, uint32_t pid)
{
    const struct space *old = spaces_find(spaces, pid);
    struct binary *before = !old ? NULL : old->jit ? old->jit : old->jit_before_exec;
    if (old && old->jit)
        generated_note_exec(old->jit, spaces->time);
    forget(spaces, pid);
    struct space *space = find_or_add(spaces, pid);
    space->is_followed = true;
    space->jit_before_exec = before;
}

/* The process that exited `back` exits ago, if it is gone; or NULL. */
static struct space *gone_space(struct spaces *spaces, size_t back)
{
    struct space *space =
        spaces->exit_count < back
            ? NULL
            : spaces_find(spaces, spaces->exited[(spaces->exit_count - back) % LINGERING]);
    /* A process whose first thread has ended may live on in its others. */
    return space && space->has_exited && kill((pid_t)space->pid, 0) != 0 && errno == ESRCH ? space
                                                                                           : NULL;
}

void spaces_exit(struct spaces *spaces, uint32_t pid)
{
    struct space *space = spaces_find(spaces, pid);
    if (!space || space->has_exited)
        return;
    space->has_exited = true;
    const struct space *old = gone_space(spaces, LINGERING_DUMPS);
    if (old && old->jit)
        generated_note_end(old->jit);
    if ((old = gone_space(spaces, LINGERING)))
        forget(spaces, old->pid);
    spaces->exited[spaces->exit_count++ % LINGERING] = pid;
}

int spaces_read_process(struct spaces *spaces, uint32_t pid)
{
    struct maps maps = maps_read(hpci_proc_live_id((int)pid));
    HPCI_EACH(line, &maps.lines)
        if (line->executable)
            spaces_map(spaces, &(struct map_event){.pid = pid,
                                                   .start = line->mapping.start,
                                                   .length = line->mapping.length,
                                                   .offset = line->mapping.offset,
                                                   .inode = line->mapping.inode,
                                                   .path = line->mapping.path});
    maps_free(&maps);
    return maps.error;
}

static const struct mapping *mapping_at(struct space *space, uint64_t address)
{
    const struct mapping *items = space->mappings.items;
    size_t at = space->last_found;
    if (at >= space->mappings.count || address < items[at].start || address >= items[at].end) {
        at = first_ending_after(space, address);
        if (at == space->mappings.count || address < items[at].start)
            return NULL;
        space->last_found = at;
    }
    return &items[at];
}

void spaces_set_time(struct spaces *spaces, uint64_t time)
{
    spaces->time = time;
}

struct binary *spaces_generated(struct spaces *spaces, uint32_t pid)
{
    return jit_of(spaces, find_or_add(spaces, pid));
}

struct code_address space_locate(struct spaces *spaces, struct space *space, uint64_t address)
{
    const struct mapping *mapping = space ? mapping_at(space, address) : NULL;
    if (!mapping || mapping->binary == spaces->binaries->unknown)
        return (struct code_address){spaces->binaries->unknown, address};
    struct binary *binary = mapping->binary;
    if (!binary)
        return generated_locate(jit_of(spaces, space), address, spaces->time);
    if (binary->generated)
        return generated_locate(binary, address, spaces->time);
    if (!binary->is_used)
        mapped_use(binary);
    uint64_t offset = address - mapping->start + mapping->offset;
    return (struct code_address){binary, binary_address_at(binary, offset)};
}

struct code_address spaces_locate(struct spaces *spaces, uint32_t pid, uint64_t address)
{
    return space_locate(spaces, spaces_find(spaces, pid), address);
}

/* The linker keeps a binary's segments at fixed distances from its code. */
static struct binary_data data_beside(const struct mapping *code, uint64_t address)
{
    struct binary *binary = code->binary;
    if (binary && binary->is_described && !binary->is_used)
        mapped_use(binary);
    if (!is_read_file(code))
        return (struct binary_data){0};
    uint64_t linked = address - code->start + binary_address_at(binary, code->offset);
    if (linked < binary->lowest || linked >= binary->highest)
        return (struct binary_data){0};
    if (!binary->is_used)
        mapped_use(binary);
    return (struct binary_data){{binary, linked}, code->start};
}

struct binary_data spaces_locate_data(struct spaces *spaces, uint32_t pid, uint64_t address)
{
    const struct space *space = spaces_find(spaces, pid);
    struct binary_data data = {0};
    size_t above = space ? first_ending_after(space, address) : 0;
    if (space && above < space->mappings.count)
        data = data_beside(&space->mappings.items[above], address);
    if (!data.where.binary && above > 0)
        data = data_beside(&space->mappings.items[above - 1], address);
    return data;
}
