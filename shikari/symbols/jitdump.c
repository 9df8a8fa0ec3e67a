#include "shikari/symbols/jitdump.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/store/memory.h"
#include "shikari/symbols/jit.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC UINT32_C(0x4a695444)
#define V8_PADDING UINT32_C(0xdeadbeef)

enum {
    RECORD_LOAD = 0,
    RECORD_MOVE = 1,
    RECORD_LINES = 2,
    FLAG_PROCESSOR_CLOCK = 1,
    /* V8 adds the size of the ELF header that `perf inject` puts before the code. */
    V8_LINE_SHIFT = 64,
    V8_MOST_PADDING = 7,
    READ_BYTES = 256 << 10,
};

struct file_header {
    uint32_t magic, version, size, machine, padding, pid;
    uint64_t time, flags;
};

struct record_header {
    uint32_t kind, size;
    uint64_t time;
};

/* What is left of a whole record, after its header. */
struct record {
    uint32_t kind;
    uint64_t time;
    const char *body; /* of any alignment */
    size_t size;
    uint64_t offset; /* of `body` in the file */
};

typedef HPCI_ARRAY32(struct piece_row) row_list;

/* The name and the code follow. */
struct load_record {
    uint32_t pid, tid;
    uint64_t mapped_at, start, size, index;
};

struct move_record {
    uint32_t pid, tid;
    uint64_t mapped_at, old_start, start, size, index;
};

/* The entries follow. */
struct lines_record {
    uint64_t start, count;
};

/* The file's name follows. */
struct line_entry {
    uint64_t address;
    int32_t line, column;
};

bool jitdump_is_named(const char *path)
{
    const char *name = hpci_base_name(path);
    if (!hpci_starts_with(name, "jit-"))
        return false;
    const char *ending = name + 4 + strspn(name + 4, "0123456789");
    return ending > name + 4 && (!strcmp(ending, ".dump") || !strcmp(ending, ".dump (deleted)"));
}

bool jitdump_is_from_v8(int fd)
{
    struct file_header header;
    return pread(fd, &header, sizeof header, 0) == sizeof header && header.magic == MAGIC &&
           header.padding == V8_PADDING;
}

static void skip(struct record *record, size_t size)
{
    record->body += size;
    record->offset += size;
    record->size -= size;
}

static bool take(struct record *record, void *value, size_t size)
{
    if (record->size < size)
        return false;
    memcpy(value, record->body, size);
    skip(record, size);
    return true;
}

static const char *take_text(struct jitdump *dump, struct record *record)
{
    const size_t length = strnlen(record->body, record->size);
    if (length == record->size)
        return NULL;
    const char *text = code_table_keep(dump->table, record->body, length);
    skip(record, length + 1);
    return text;
}

/* Of two rows for one offset, the later holds. */
static void add_row(row_list *rows, const struct code_piece *piece, uint64_t address,
                    const char *file, int32_t line)
{
    struct piece_row row = {(uint32_t)(address - piece->start), (uint32_t)line, file};
    if (address - piece->start >= piece->size)
        return;
    if (!file || line <= 0)
        row = (struct piece_row){.offset = row.offset};
    if (rows->count && rows->items[rows->count - 1].offset == row.offset)
        rows->count--;
    or_die(HPCI_PUSH(rows, row));
}

static void read_rows(struct jitdump *dump, struct record *record, uint64_t count,
                      const struct code_piece *piece, row_list *rows)
{
    struct line_entry entry;
    const char *file = NULL;
    for (const char *name;
         count-- && take(record, &entry, sizeof entry) && (name = take_text(dump, record));) {
        /* The byte 255 alone stands for the name before. */
        if (strcmp(name, "\xff") != 0)
            file = *name ? name : NULL;
        add_row(rows, piece, entry.address, file, entry.line);
    }
}

/* A name from V8 may hold NULs, so it ends where an entry for the same code can begin. */
static size_t v8_name_length(const struct record *record, const struct code_piece *piece)
{
    struct line_entry next;
    for (size_t length = 0; length + 1 + sizeof next <= record->size; length++) {
        if (record->body[length])
            continue;
        memcpy(&next, record->body + length + 1, sizeof next);
        if (next.address - V8_LINE_SHIFT - piece->start <= piece->size)
            return length;
    }
    return record->size - 1;
}

static void read_v8_rows(const struct jitdump *dump, struct record *record, uint64_t count,
                         const struct code_piece *piece, struct v8_script own, row_list *rows)
{
    struct line_entry entry;
    while (count-- && take(record, &entry, sizeof entry) && record->size) {
        const size_t most = v8_name_length(record, piece);
        const size_t padding = most + 1 < record->size ? 0 : MIN(most, V8_MOST_PADDING);
        add_row(rows, piece, entry.address - V8_LINE_SHIFT,
                v8_file_of(&dump->scripts, own, record->body, most - padding, most), entry.line);
        skip(record, most + 1);
    }
}

static int by_offset(const void *left, const void *right)
{
    return HPCI_COMPARE(((const struct piece_row *)left)->offset,
                        ((const struct piece_row *)right)->offset);
}

/* Takes the waiting record of lines, if it is for this piece. The caller frees the rows. */
static void add_lines(struct jitdump *dump, struct code_piece *piece)
{
    const struct v8_script own =
        dump->is_v8 ? v8_place(&dump->scripts, dump->table, piece) : (struct v8_script){0};
    struct record record = {.body = dump->lines.data, .size = dump->lines.size};
    struct lines_record lines;
    row_list rows = {0};
    if (!take(&record, &lines, sizeof lines) || lines.start != piece->start)
        return;
    if (dump->is_v8)
        read_v8_rows(dump, &record, lines.count, piece, own, &rows);
    else
        read_rows(dump, &record, lines.count, piece, &rows);
    hpci_buffer_truncate(&dump->lines, 0);
    hpci_sort(rows.items, rows.count, sizeof *rows.items, by_offset);
    for (uint32_t i = 0; i < rows.count && !piece->file; i++) {
        piece->file = rows.items[i].file;
        piece->line = rows.items[i].line;
    }
    piece->rows = rows.items;
    piece->row_count = rows.count;
}

static void keep_lines(struct jitdump *dump, const struct record *record)
{
    hpci_buffer_truncate(&dump->lines, 0);
    hpci_buffer_add(&dump->lines, record->body, record->size);
}

static uint32_t other_pid(const struct jitdump *dump, uint32_t pid)
{
    return pid == dump->pid ? 0 : pid;
}

static void read_load(struct jitdump *dump, struct record *record)
{
    struct load_record load;
    const char *name = take(record, &load, sizeof load) ? take_text(dump, record) : NULL;
    if (!name || !*name)
        return;
    struct code_piece piece = {
        .start = load.start,
        .size = load.size,
        .time = record->time,
        .name = name,
        .bytes_offset = dump->has_our_code && record->size >= load.size ? record->offset : 0,
        .pid = other_pid(dump, load.pid),
        .sources = PIECE_IN_DUMP};
    add_lines(dump, &piece);
    code_table_add(dump->table, &piece);
    free((void *)piece.rows);
}

static void read_move(struct jitdump *dump, struct record *record)
{
    struct move_record move;
    if (!take(record, &move, sizeof move))
        return;
    const struct code_piece *old =
        code_table_at_time(dump->table, move.old_start, UINT64_MAX, other_pid(dump, move.pid));
    if (!old || old->start != move.old_start)
        return;
    struct code_piece moved = *old;
    moved.start = move.start;
    moved.time = record->time;
    moved.sources = PIECE_IN_DUMP;
    code_table_add(dump->table, &moved);
}

/* A record that makes no sense, or of another kind, is skipped. */
static void read_record(struct jitdump *dump, struct record *record)
{
    if (record->kind == RECORD_LOAD)
        read_load(dump, record);
    else if (record->kind == RECORD_MOVE)
        read_move(dump, record);
    else if (record->kind == RECORD_LINES)
        keep_lines(dump, record);
}

static bool read_at(const struct jitdump *dump, void *bytes, size_t size, uint64_t offset)
{
    return pread(dump->fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

/* A program that its process execs writes over the file. */
static bool is_same_file(const struct jitdump *dump)
{
    struct file_header header;
    return read_at(dump, &header, sizeof header, 0) && header.time == dump->made;
}

static int read_header(struct jitdump *dump)
{
    struct file_header header;
    if (!read_at(dump, &header, sizeof header, 0))
        return 0;
    if (header.magic != MAGIC || header.size < sizeof header)
        return hpci_fail(EINVAL, "it does not begin as a jitdump does");
    dump->offset = header.size;
    dump->made = header.time;
    dump->pid = header.pid;
    dump->has_our_code = header.machine == JIT_MACHINE;
    dump->has_times = !(header.flags & FLAG_PROCESSOR_CLOCK);
    dump->is_v8 = header.padding == V8_PADDING;
    return 0;
}

/* Reads the whole records among `size` bytes from the dump's offset. Returns the size of the one
 * that follows them, if that is known, or a negative errno. */
static int read_records(struct jitdump *dump, const char *bytes, size_t size, uint64_t since,
                        uint64_t now)
{
    struct record_header header;
    for (size_t at = 0; size - at >= sizeof header; at += header.size) {
        memcpy(&header, bytes + at, sizeof header);
        /* A writer that sets the file's length ahead has not come this far. */
        if (!header.size && !header.kind && !header.time)
            break;
        if (header.size < sizeof header || header.size > JITDUMP_MAX_RECORD)
            return hpci_fail(EINVAL, "it is damaged from byte %" PRIu64 " on", dump->offset);
        if (header.size > size - at)
            return (int)header.size;
        struct record record = {
            header.kind, dump->has_times && header.time <= now ? header.time : since,
            bytes + at + sizeof header, header.size - sizeof header, dump->offset + sizeof header};
        read_record(dump, &record);
        dump->offset += header.size;
        dump->last_time = record.time;
        if (dump->table->is_full)
            return hpci_fail(EFBIG, "from byte %" PRIu64 " on it holds more code than is kept",
                             dump->offset);
    }
    return 0;
}

static int read_up_to(struct jitdump *dump, uint64_t end, uint64_t since, uint64_t now)
{
    for (int wanted = 0; dump->offset < end && (uint64_t)wanted <= end - dump->offset;) {
        const uint64_t before = dump->offset;
        const size_t most = wanted > READ_BYTES ? (size_t)wanted : READ_BYTES;
        const size_t size = end - before < most ? end - before : most;
        char *bytes = must(malloc(size));
        wanted =
            read_at(dump, bytes, size, before) ? read_records(dump, bytes, size, since, now) : 0;
        free(bytes);
        if (wanted < 0 || (!wanted && dump->offset == before))
            return wanted;
    }
    return 0;
}

int jitdump_read(struct jitdump *dump, uint64_t since, uint64_t now)
{
    struct stat status;
    if (dump->has_ended || fstat(dump->fd, &status) != 0)
        return 0;
    const uint64_t end = (uint64_t)status.st_size;
    int error = dump->offset ? 0 : read_header(dump);
    if (dump->offset && end != dump->offset) {
        dump->has_ended = !is_same_file(dump);
        if (!dump->has_ended)
            error = read_up_to(dump, end, since, now);
    }
    dump->has_ended |= error != 0;
    return error;
}

void jitdump_read_bytes(const struct jitdump *dump, struct code_piece *piece)
{
    if (!piece || !piece->bytes_offset || piece->bytes)
        return;
    piece->bytes = new_zeroed(piece->size, 1);
    if (read_at(dump, piece->bytes, piece->size, piece->bytes_offset) && is_same_file(dump))
        return;
    free(piece->bytes);
    piece->bytes = NULL;
    piece->bytes_offset = 0;
}

void jitdump_close(struct jitdump *dump)
{
    hpci_close(&dump->fd);
    hpci_buffer_free(&dump->lines);
    v8_scripts_free(&dump->scripts);
    dump->has_ended = true;
}
