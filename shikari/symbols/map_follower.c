#include "shikari/symbols/map_follower.h"

#include "base/clock.h"
#include "base/map.h"
#include "shikari/store/memory.h"
#include "shikari/symbols/perf_map.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HASHED_BYTES = 256
};

static uint64_t hash_before(int fd, uint64_t end)
{
    char bytes[HASHED_BYTES];
    const size_t size = end < sizeof bytes ? end : sizeof bytes;
    return pread(fd, bytes, size, (off_t)(end - size)) == (ssize_t)size
               ? hpci_hash_bytes(bytes, size)
               : 0;
}

static int64_t mtime_of(const struct stat *status)
{
    return status->st_mtim.tv_sec * (int64_t)HPCI_SECOND + status->st_mtim.tv_nsec;
}

/* A file's time lags behind the write by up to a tick of the kernel, and more if that is late. */
static uint64_t file_time_error(void)
{
    struct timespec tick = {0};
    clock_getres(CLOCK_REALTIME_COARSE, &tick);
    return 2 * (uint64_t)tick.tv_nsec;
}

static uint64_t monotonic_of(int64_t mtime_ns, uint64_t now)
{
    const uint64_t age = hpci_clock_ns(CLOCK_REALTIME) - (uint64_t)mtime_ns;
    return age < now ? now - age : 0;
}

static bool is_rewritten(const struct map_follower *follower, int fd, const struct stat *status)
{
    const struct map_mark *mark = follower->marks;
    if (!mark->size || mark->mtime_ns == mtime_of(status))
        return false;
    /* A program that execs itself may write the very same lines again. */
    if (!follower->has_read && (uint64_t)status->st_size == mark->size)
        return true;
    return hash_before(fd, mark->size) != mark->last_bytes;
}

static int by_rank(const void *left, const void *right)
{
    return HPCI_COMPARE(((const struct symbol *)left)->rank, ((const struct symbol *)right)->rank);
}

/* Returns the bytes that it has used. */
static size_t read_lines(int fd, uint64_t offset, size_t size, bool is_last,
                         struct symbol_table *lines)
{
    char *text = new_zeroed(size + 1, 1);
    if (pread(fd, text, size, (off_t)offset) != (ssize_t)size)
        size = 0;
    while (!is_last && size && text[size - 1] != '\n')
        size--;
    text[size] = '\0';
    perf_map_parse(text, size, lines);
    hpci_sort(lines->symbols.items, lines->symbols.count, sizeof *lines->symbols.items, by_rank);
    return size;
}

uint64_t map_follower_read(struct map_follower *follower, int fd, bool is_last,
                           struct symbol_table *lines)
{
    struct stat status;
    if (follower->was_rewritten || fstat(fd, &status) != 0 || status.st_size > PERF_MAP_MAX_BYTES)
        return 0;
    if (is_rewritten(follower, fd, &status))
        *follower = (struct map_follower){.was_rewritten = follower->has_read};
    const uint64_t offset = follower->marks->size;
    if (follower->was_rewritten || (uint64_t)status.st_size <= offset)
        return 0;
    const uint64_t now = hpci_now();
    const uint64_t written = monotonic_of(mtime_of(&status), now);
    const uint64_t latest = written ? written + file_time_error() : now;
    const size_t size = read_lines(fd, offset, (uint64_t)status.st_size - offset, is_last, lines);
    if (!size)
        return 0;
    memmove(follower->marks + 1, follower->marks, (MAP_MARKS - 1) * sizeof *follower->marks);
    *follower->marks = (struct map_mark){offset + size, hash_before(fd, offset + size),
                                         latest < now ? latest : now, mtime_of(&status)};
    follower->has_read = true;
    return lines->symbols.count == 1 && offset + size == (uint64_t)status.st_size ? written : 0;
}

struct map_follower map_follower_after_exec(const struct map_follower *follower, uint64_t time)
{
    for (size_t i = 0; i < MAP_MARKS; i++)
        if (follower->marks[i].written_by <= time)
            return (struct map_follower){.marks = {follower->marks[i]}};
    return (struct map_follower){0};
}
