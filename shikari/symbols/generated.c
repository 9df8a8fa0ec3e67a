#include "shikari/symbols/generated.h"

#include "base/clock.h"
#include "base/file.h"
#include "cli/exit.h"
#include "shikari/store/memory.h"
#include "shikari/symbols/binary_private.h"
#include "shikari/symbols/jitdump.h"
#include "shikari/symbols/map_follower.h"
#include "shikari/symbols/perf_map.h"
#include "shikari/symbols/search.h"

#include <hpc/common.h>
#include <string.h>

enum {
    MAX_ANCESTORS = 64
};

struct generated {
    struct code_table table;
    struct jitdump dump;
    const char *dump_path; /* NULL if it has had none */
    struct map_follower map;
    struct inheritance inheritance;
    /* From each address that nothing described to the times of its first and last samples. */
    struct hpci_map first_unknown, last_unknown;
    uint64_t read_at; /* all that was written before this time has been read */
    uint64_t exec_at; /* when another program took its place, or 0 */
    bool is_live;     /* rather than in another tool's file */
    bool shares_map;  /* with an earlier program */
    bool has_new_dump, has_children;
};

static struct generated *generated_of(struct binary *binary)
{
    if (!binary->generated) {
        binary->generated = NEW_ARRAY(struct generated, 1);
        binary->generated->dump = (struct jitdump){.fd = -1, .table = &binary->generated->table};
    }
    return binary->generated;
}

void generated_free(struct binary *binary)
{
    struct generated *generated = binary->generated;
    if (!generated)
        return;
    jitdump_close(&generated->dump);
    code_table_free(&generated->table);
    ranges_free(&generated->inheritance.ranges);
    hpci_map_free(&generated->first_unknown);
    hpci_map_free(&generated->last_unknown);
    free(generated);
    binary->generated = NULL;
}

void generated_follow(struct binary *binary, struct inheritance *inheritance,
                      const struct binary *before_exec)
{
    struct generated *generated = generated_of(binary);
    generated->is_live = true;
    generated->inheritance = *inheritance;
    *inheritance = (struct inheritance){0};
    if (!before_exec)
        return;
    generated->map =
        map_follower_after_exec(&before_exec->generated->map, before_exec->generated->exec_at);
    generated->shares_map = generated->map.marks->size;
}

static void complain_of_dump(struct binary *binary, const char *path)
{
    binary_complain(binary, "generated code may lack names, because of its jitdump %s: %s", path,
                    hpc_last_error());
}

void generated_add_dump(struct binary *binary, const char *path, int fd)
{
    struct generated *generated = generated_of(binary);
    if (generated->dump_path) {
        hpci_close(&fd);
        return;
    }
    if ((fd < 0 ? hpci_fail(-fd, "it is gone, or this user cannot read it")
                : jit_file_check(fd, binary->identity.uid, 0)) != 0) {
        complain_of_dump(binary, path);
        hpci_close(&fd);
        return;
    }
    generated->dump.fd = fd;
    generated->dump_path = binaries_keep(binary->set, path);
    generated->has_new_dump = true;
}

static void add_line(struct generated *generated, const struct symbol *line, uint64_t time)
{
    struct code_piece piece = {
        .start = line->start,
        .size = line->end - line->start,
        .time = time > generated->dump.last_time ? time : generated->dump.last_time,
        .name = code_table_keep(&generated->table, line->name, strlen(line->name)),
        .sources = PIECE_IN_MAP};
    if (generated->dump.is_v8 && generated->dump.fd >= 0)
        v8_place(&generated->dump.scripts, &generated->table, &piece);
    code_table_add(&generated->table, &piece);
}

/* What is wrong with the file is said when frames are named. */
static void follow_map(struct binary *binary, bool is_last)
{
    struct generated *generated = binary->generated;
    struct symbol_table lines = {0};
    bool is_given;
    int fd = search_perf_map(binary, &is_given);
    uint64_t time = 0;
    if (fd >= 0 && jit_file_check(fd, binary->identity.uid, binary->identity.mtime_ns) == 0)
        time = map_follower_read(&generated->map, fd, is_last, &lines);
    hpci_close(&fd);
    HPCI_EACH(line, &lines.symbols)
        add_line(generated, line, time > generated->read_at ? time : generated->read_at);
    symbol_table_free(&lines);
}

static void read_files(struct binary *binary, bool is_last)
{
    struct generated *generated = binary->generated;
    const uint64_t now = hpci_now();
    if (generated->exec_at)
        return;
    if (jitdump_read(&generated->dump, generated->read_at, now + HPCI_SECOND) != 0)
        complain_of_dump(binary, generated->dump_path);
    /* V8 holds the end of its jitdump in a buffer, but writes each line of its map at once. */
    if (generated->is_live && (!generated->dump.offset || generated->dump.is_v8))
        follow_map(binary, is_last);
    generated->read_at = now;
    generated->has_new_dump = false;
}

/* Returns the time. Without one, a read serves for a millisecond. */
static uint64_t read_up_to(struct binary *binary, uint64_t time)
{
    const uint64_t slack = time ? 0 : HPCI_MILLISECOND;
    if (!time)
        time = hpci_now();
    if (time > binary->generated->read_at + slack || binary->generated->has_new_dump)
        read_files(binary, false);
    return time;
}

static void complain_if_late(struct binary *binary, bool is_late)
{
    if (is_late)
        binary_complain(binary,
                        "some generated code has the name of other code that was at its address, "
                        "because its process wrote %s late; it must flush each record",
                        binary->generated->dump_path);
}

void generated_catch_up(struct binary *binary, bool is_last)
{
    if (!binary->generated)
        return;
    struct binary *at = binary;
    for (int i = 0; at && i < MAX_ANCESTORS; i++) {
        read_files(at, is_last);
        at = at->generated->inheritance.parent;
    }
    complain_if_late(binary, binary->generated->table.was_late);
}

void generated_note_fork(struct binary *binary, uint64_t time)
{
    binary->generated->has_children = true;
    read_up_to(binary, time);
}

static void close_dump(struct generated *generated)
{
    /* They may yet run any of the code. */
    if (generated->has_children)
        return;
    size_t cursor = 0;
    for (const struct hpci_map_entry *at; (at = hpci_map_next(&generated->last_unknown, &cursor));)
        jitdump_read_bytes(&generated->dump,
                           code_table_at_time(&generated->table, at->key, at->value, 0));
    HPCI_EACH(piece, &generated->table.pieces)
        if ((*piece)->is_sampled)
            jitdump_read_bytes(&generated->dump, *piece);
    jitdump_close(&generated->dump);
}

void generated_note_exec(struct binary *binary, uint64_t time)
{
    read_files(binary, true);
    binary->generated->exec_at = time ? time : hpci_now();
    close_dump(binary->generated);
}

void generated_note_end(struct binary *binary)
{
    if (binary->generated->read_at)
        read_files(binary, true);
    close_dump(binary->generated);
}

/* What one process has described itself. A child that has no jitdump may write into its parent's,
 * which then becomes `*owner`. */
static struct code_piece *find_own(struct binary **owner, uint64_t address, uint64_t time)
{
    const struct binary *binary = *owner;
    struct binary *parent = binary->generated->inheritance.parent;
    struct code_piece *piece = code_table_at_time(&binary->generated->table, address, time, 0);
    if (piece || !parent || !parent->generated->dump_path)
        return piece;
    read_up_to(parent, time);
    *owner = parent;
    return code_table_at_time(&parent->generated->table, address, time, binary->identity.pid);
}

/* Finds the piece that a process had at a time, and makes `*owner` the binary whose it is. Where
 * none had been described by then, the nearest in the family that was described later serves. */
static struct code_piece *find_in_family(struct binary **owner, uint64_t address, uint64_t time)
{
    struct code_piece *found = NULL;
    struct binary *at = *owner;
    for (int i = 0; i < MAX_ANCESTORS; i++) {
        const struct inheritance *inheritance = &at->generated->inheritance;
        struct code_piece *piece = find_own(&at, address, time);
        const bool was_there = piece && piece->time <= time;
        /* A jitdump's time is exact: what a parent made after the fork is not its child's. */
        if (was_there || (piece && !found && (!i || piece->sources == PIECE_IN_MAP))) {
            *owner = at;
            found = piece;
        }
        if (was_there || !ranges_at(&inheritance->ranges, address))
            break;
        time = inheritance->time;
        at = inheritance->parent;
    }
    return found;
}

static void note_unknown(struct generated *generated, uint64_t address, uint64_t time)
{
    uint64_t *first = must(hpci_map_slot(&generated->first_unknown, address));
    if (!*first)
        *first = time;
    or_die(hpci_map_put(&generated->last_unknown, address, time));
}

struct code_address generated_locate(struct binary *binary, uint64_t address, uint64_t time)
{
    if (!binary->generated)
        return (struct code_address){binary, address};
    time = read_up_to(binary, time);
    struct binary *owner = binary;
    struct code_piece *piece = find_in_family(&owner, address, time);
    if (!piece) {
        note_unknown(binary->generated, address, time);
        return (struct code_address){binary, address};
    }
    piece->is_sampled = true;
    if (owner == binary)
        piece->last_sampled = time;
    jitdump_read_bytes(&owner->generated->dump, piece);
    return (struct code_address){owner, piece_tag(piece, address)};
}

/* An address that nothing described when it was sampled has no tag. */
static struct code_piece *find_unknown(struct binary **owner, uint64_t address)
{
    struct binary *binary = *owner;
    const uint64_t *last = hpci_map_find(&binary->generated->last_unknown, address);
    if (!last)
        return NULL;
    const struct code_piece *first =
        find_in_family(owner, address, *hpci_map_find(&binary->generated->first_unknown, address));
    *owner = binary;
    struct code_piece *piece = find_in_family(owner, address, *last);
    complain_if_late(binary, binary->generated->dump_path && first && piece &&
                                 first->name != piece->name && piece->sources == PIECE_IN_DUMP);
    return piece;
}

const struct code_piece *generated_piece(struct code_address where)
{
    struct binary *owner = where.binary;
    if (!owner->generated)
        return NULL;
    struct code_piece *piece = code_table_find(&owner->generated->table, where.address);
    if (!piece || !piece->is_sampled)
        piece = find_unknown(&owner, where.address);
    if (!piece)
        return NULL;
    /* A JVM writes its whole map anew, and its earlier one says nothing of the time since. */
    if (piece->sources == PIECE_IN_MAP && owner == where.binary &&
        owner->generated->map.was_rewritten && !owner->generated->exec_at)
        return NULL;
    jitdump_read_bytes(&owner->generated->dump, piece);
    return piece;
}

const struct code_piece *generated_callee(const struct binary *binary,
                                          const struct code_piece *caller, uint64_t address)
{
    return code_table_at_time(&binary->generated->table, address, caller->time, caller->pid);
}

bool generated_owns_map(const struct binary *binary)
{
    const struct generated *generated = binary->generated;
    return !generated ||
           (!generated->exec_at && (!generated->shares_map || generated->map.was_rewritten));
}

bool generated_has_dump(const struct binary *binary)
{
    return binary->generated && binary->generated->dump_path;
}
