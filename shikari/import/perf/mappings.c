#include "shikari/import/perf/mappings.h"

#include "base/text.h"
#include "cli/exit.h"
#include "shikari/symbols/described.h"
#include "shikari/symbols/jitdump.h"
#include "shikari/symbols/mapped.h"

#define KERNEL_PATH "[kernel.kallsyms]"

enum {
    MAX_LISTED = 3,
    SYMBOL_REMOVED = 1 << 16,
};

void perf_mappings_init(struct perf_mappings *mappings, const struct perf_heading *heading,
                        struct conversion *conversion)
{
    *mappings = (struct perf_mappings){
        .conversion = conversion,
        .heading = heading,
        .machine = perf_machine_of(heading, conversion->input->written_ns),
        .spaces = spaces_new(conversion->binaries),
        .kernel_space = spaces_new(conversion->binaries),
        .other_kernel = described_kernel_part(conversion->binaries, "[kernel]"),
    };
}

void perf_mappings_free(struct perf_mappings *mappings)
{
    spaces_free(mappings->spaces);
    spaces_free(mappings->kernel_space);
    hpci_intern_free(&mappings->keys);
    HPCI_ARRAY_FREE(&mappings->by_key);
    hpci_map_free(&mappings->modules);
}

bool perf_mapping_decode(const struct perf_record *record, struct map_event *event)
{
    struct perf_cursor body = record->body;

    *event = (struct map_event){.pid = (uint32_t)perf_take_u64(&body)};
    event->start = perf_take_u64(&body);
    event->length = perf_take_u64(&body);
    event->offset = perf_take_u64(&body);
    if (record->type == RECORD_MMAP2 && (record->misc & MISC_MMAP_BUILD_ID)) {
        uint8_t size = (uint8_t)perf_take_u32(&body);
        event->build_id = perf_take(&body, 20, 1).at;
        event->build_id_size = size <= 20 ? size : 0;
    } else if (record->type == RECORD_MMAP2) {
        event->device = perf_take_u64(&body);
        event->inode = perf_take_u64(&body);
        event->generation = perf_take_u64(&body);
    }
    if (record->type == RECORD_MMAP2)
        perf_take_u64(&body); /* protection and flags */
    event->path = perf_text(&body);
    return !body.overrun;
}

/* The place for the binary of this name and these bytes, which holds NULL at first. */
static struct binary **slot_for(struct perf_mappings *mappings, const char *name, const void *bytes,
                                size_t size)
{
    struct hpci_buffer key = {0};

    hpci_buffer_add(&key, name, strlen(name) + 1);
    hpci_buffer_add(&key, bytes, size);
    or_die(hpci_buffer_status(&key));
    size_t number = (size_t)or_die(hpci_intern_bytes(&mappings->keys, key.data, key.size));
    if (number == mappings->by_key.count)
        conversion_grow(mappings->conversion, 64 + key.size / 16);
    hpci_buffer_free(&key);
    or_die(HPCI_RESIZE(&mappings->by_key, mappings->keys.all.count));
    return &mappings->by_key.items[number];
}

/* The mapping's own build ID, or else the one that the file lists for its path. */
static struct perf_build_id build_id_of(const struct perf_mappings *mappings,
                                        const struct map_event *event, const char *path)
{
    const struct perf_build_id *listed = perf_build_id_of(mappings->heading, path);
    struct perf_build_id id = {.size = (uint32_t)event->build_id_size};

    if (id.size)
        memcpy(id.bytes, event->build_id, id.size);
    return id.size || !listed ? id : *listed;
}

static struct binary *file_of(struct perf_mappings *mappings, const struct map_event *event)
{
    struct {
        struct perf_build_id id;
        uint64_t inode, generation, is_own_vdso;
    } key = {.id = build_id_of(mappings, event, event->path)};
    bool is_vdso = strcmp(event->path, "[vdso]") == 0;

    if (!key.id.size && mappings->machine.may_be_this_host) {
        key.inode = event->inode;
        key.generation = event->generation;
        key.is_own_vdso =
            is_vdso && mappings->machine.has_this_release && event->start > UINT32_MAX;
    }
    struct binary **slot = slot_for(mappings, event->path, &key, sizeof key);
    if (*slot)
        return *slot;
    struct binary_identity identity = {.kind = is_vdso ? BINARY_VDSO : BINARY_UNREAD,
                                       .path = event->path,
                                       .build_id_size = key.id.size};
    memcpy(identity.build_id, key.id.bytes, key.id.size);
    const struct local_proof proof = {key.inode, key.generation,
                                      mappings->conversion->input->written_ns, key.is_own_vdso};
    return *slot = described_file(mappings->conversion->binaries, &identity, &proof);
}

static struct binary *jit_of(struct perf_mappings *mappings, uint32_t pid)
{
    struct binary **slot = slot_for(mappings, "[jit]", &pid, sizeof pid);

    if (!*slot)
        *slot =
            described_jit(mappings->conversion->binaries, pid, mappings->machine.may_be_this_boot);
    return *slot;
}

static void add_jitdump(struct perf_mappings *mappings, const struct map_event *event)
{
    if (mappings->machine.may_be_this_boot)
        described_add_dump(jit_of(mappings, event->pid), event->path, event->inode);
}

static struct binary *user_binary(struct perf_mappings *mappings, const struct map_event *event)
{
    struct binaries *binaries = mappings->conversion->binaries;

    if (strcmp(event->path, "[vdso]") == 0)
        return file_of(mappings, event);
    if (!mapped_is_anonymous(event->path) && !hpci_starts_with(event->path, "/memfd:"))
        return file_of(mappings, event);
    if (*event->path == '[' && !hpci_starts_with(event->path, "[anon") &&
        strcmp(event->path, "[heap]") != 0)
        return binaries_unknown(binaries);
    return jit_of(mappings, event->pid);
}

static void place(struct perf_mappings *mappings, struct spaces *spaces, struct map_event event,
                  struct binary *binary)
{
    if (binary_identity(binary)->kind == BINARY_JIT)
        event.offset = event.start;
    spaces_place(spaces, &event, binary);
    if (space_size(spaces_find(spaces, event.pid)) > MAX_PROCESS_MAPPINGS)
        mappings->conversion->error =
            hpci_fail(E2BIG, "%s has a process with more than %d mappings of code; record less",
                      mappings->conversion->name, MAX_PROCESS_MAPPINGS);
}

static void place_in_kernel(struct perf_mappings *mappings, uint64_t start, uint64_t length,
                            uint64_t shift, struct binary *binary)
{
    length = length < UINT64_MAX - start ? length : UINT64_MAX - start;
    place(mappings, mappings->kernel_space,
          (struct map_event){.start = start, .length = length, .offset = start + shift}, binary);
}

/* The path ends in the name of a symbol, and the offset is its address. From that follows how far
 * the same kernel has moved in another boot. */
static void add_kernel(struct perf_mappings *mappings, const struct map_event *event)
{
    struct perf_build_id id = build_id_of(mappings, event, KERNEL_PATH);

    if (mappings->has_seen_kernel)
        return;
    mappings->has_seen_kernel = true;
    if (!perf_is_running_kernel(&mappings->machine, id.size ? &id : NULL))
        return;
    uint64_t start = running_kernel_start(event->path + strlen(KERNEL_PATH));
    mappings->is_kernel_hidden = !start || !event->offset;
    if (mappings->is_kernel_hidden || (!id.size && start != event->offset))
        return;
    mappings->is_running_kernel = true;
    if (start == event->offset)
        running_kernel_modules(&mappings->modules);
    place_in_kernel(mappings, event->start, event->length, start - event->offset,
                    binaries_kernel(mappings->conversion->binaries));
}

static struct binary *kernel_part(struct perf_mappings *mappings, const char *name)
{
    struct binary **slot = slot_for(mappings, name, "k", 1);

    if (!*slot)
        *slot = described_kernel_part(mappings->conversion->binaries, name);
    return *slot;
}

/* "/lib/modules/.../snd-pcm.ko.xz" is the module [snd_pcm]. */
static void add_module(struct perf_mappings *mappings, const struct map_event *event)
{
    const char *file =
        hpci_base_name(event->path) + (*event->path == '[' && !strchr(event->path, '/'));
    char name[128];

    snprintf(name, sizeof name, "[%.*s]", (int)strcspn(file, ".]"), file);
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    const uint64_t *loaded = hpci_map_find(&mappings->modules, hpci_hash_bytes(name, strlen(name)));
    place_in_kernel(mappings, event->start, event->length, 0,
                    loaded && *loaded == event->start
                        ? binaries_kernel(mappings->conversion->binaries)
                        : kernel_part(mappings, name));
}

void perf_mappings_add(struct perf_mappings *mappings, unsigned mode, const struct map_event *event)
{
    if (mode > MODE_USER)
        return;
    if (mode != MODE_KERNEL && jitdump_is_named(event->path))
        add_jitdump(mappings, event);
    else if (mode != MODE_KERNEL)
        place(mappings, mappings->spaces, *event, user_binary(mappings, event));
    else if (hpci_starts_with(event->path, KERNEL_PATH))
        add_kernel(mappings, event);
    else
        add_module(mappings, event);
}

void perf_mappings_fork(struct perf_mappings *mappings, uint32_t parent_pid, uint32_t pid)
{
    conversion_grow(mappings->conversion, space_size(spaces_find(mappings->spaces, parent_pid)));
    spaces_fork(mappings->spaces, parent_pid, pid);
}

void perf_mappings_add_symbol(struct perf_mappings *mappings, const struct perf_record *record)
{
    struct perf_cursor body = record->body;
    uint64_t start = perf_take_u64(&body);
    uint32_t length = perf_take_u32(&body), flags = perf_take_u32(&body);
    const char *name = perf_text(&body);

    if (*name && !(flags & SYMBOL_REMOVED))
        place_in_kernel(mappings, start, length, 0, kernel_part(mappings, name));
}

struct code_address perf_mappings_locate_kernel(struct perf_mappings *mappings, uint64_t address)
{
    struct code_address where = spaces_locate(mappings->kernel_space, 0, address);
    const struct binary_identity *identity = binary_identity(where.binary);

    if (identity->kind == BINARY_UNKNOWN)
        where.binary = mappings->other_kernel;
    mappings->has_unnamed_kernel_code |= !mappings->is_running_kernel;
    return where;
}

static void note_missing(struct perf_mappings *mappings, bool has_build_id, const char *reason)
{
    struct hpci_buffer list = {0};
    size_t count = 0;

    HPCI_EACH(binary, &mappings->by_key) {
        const struct binary_identity *identity = binary_identity(*binary);
        if (described_is_missing(*binary) && (identity->build_id_size > 0) == has_build_id &&
            count++ < MAX_LISTED)
            hpci_buffer_printf(&list, "%s%.100s", list.size ? ", " : "",
                               hpci_base_name(identity->path));
    }
    if (count > MAX_LISTED)
        hpci_buffer_printf(&list, " and %zu more", count - MAX_LISTED);
    if (count)
        conversion_note(mappings->conversion, "There are no names for %s, because %s.",
                        hpci_buffer_string(&list), reason);
    hpci_buffer_free(&list);
}

void perf_mappings_note(struct perf_mappings *mappings)
{
    note_missing(mappings, true,
                 "no file here has the recorded build ID; give the directory of a copy with "
                 "--debug-dir, or unpack the output of `perf archive` in ~/.debug");
    note_missing(mappings, false,
                 "no build ID was recorded, and no file here is known to be the one that ran; "
                 "record with `perf record --buildid-mmap`");
    if (mappings->has_unnamed_kernel_code)
        conversion_note(mappings->conversion, "Kernel functions have no names, because %s.",
                        mappings->is_kernel_hidden
                            ? "/proc/kallsyms hides their addresses; record and report as root"
                            : "the recorded kernel is not known to be the one that runs here; "
                              "`shikari merge` on its machine stores them");
}
