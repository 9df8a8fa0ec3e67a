#include "simulator/process/mappings.h"

#include "simulator/base/system.h"

#include <fcntl.h>
#include <string.h>

enum {
    MAX_MAPPINGS = 65536, /* the kernel's usual limit */
    LINE_START_SIZE = 96, /* enough to reach the start of the path */
};

struct mapping {
    uint64_t start, end;
    enum code_kind kind;
};

/* The executable mappings, in no order. Those made since the last look are missing. */
static struct mapping mappings[MAX_MAPPINGS];
static size_t count;

static void add(struct mapping mapping)
{
    if (mapping.start < mapping.end && count < MAX_MAPPINGS)
        mappings[count++] = mapping;
}

/* base/maps_line.h needs sscanf, and with it a locale that the program's threads may not have. */
static uint64_t next_address(const char **text)
{
    uint64_t address = 0;

    for (char digit; (digit = *(*text)++) >= '0';)
        address = address << 4 | (uint64_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
    return address;
}

/* "START-END rwxp ...". A memfd may be written through its descriptor at any time. */
static void take_line(const char *line)
{
    const uint64_t start = next_address(&line), end = next_address(&line);
    const bool is_mutable = line[1] == 'w' || line[3] == 's' || strstr(line, "/memfd:");

    if (line[2] == 'x')
        add((struct mapping){start, end, is_mutable ? CODE_MUTABLE : CODE_STABLE});
}

/* /proc/self would be empty once the main thread has exited. */
static bool read_mappings(void)
{
    const int64_t fd =
        SYSTEM_CALL(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    char text[PAGE_BYTES] = "", line[LINE_START_SIZE] = "";
    size_t length = 0;

    if (fd < 0)
        return false;
    count = 0;
    for (int64_t got; (got = SYSTEM_CALL(SYS_read, fd, text, sizeof text)) > 0;) {
        for (int64_t i = 0; i < got; i++) {
            if (text[i] == '\n') {
                line[length] = '\0';
                take_line(line);
                length = 0;
            } else if (length < sizeof line - 1) {
                line[length++] = text[i];
            }
        }
    }
    SYSTEM_CALL(SYS_close, fd);
    return count > 0;
}

static enum code_kind find(uint64_t address)
{
    static size_t last;

    for (size_t left = count; left > 0; left--, last++) {
        last = last < count ? last : 0;
        if (address >= mappings[last].start && address < mappings[last].end)
            return mappings[last].kind;
    }
    return CODE_NONE;
}

/* With no /proc or no free descriptor, whatever can be read is taken for code that may change. */
enum code_kind mappings_code_at(uint64_t address)
{
    const enum code_kind known = find(address);

    if (known != CODE_NONE)
        return known;
    return read_mappings() ? find(address) : CODE_MUTABLE;
}

void mappings_forget(uint64_t start, uint64_t end, void (*forget)(uint64_t start, uint64_t end))
{
    for (size_t i = count; i-- > 0;) {
        const struct mapping old = mappings[i];

        if (old.end <= start || old.start >= end)
            continue;
        forget(larger(start, old.start), smaller(end, old.end));
        mappings[i] = mappings[--count];
        add((struct mapping){old.start, start, old.kind});
        add((struct mapping){end, old.end, old.kind});
    }
}
