/* stdio and folders. Inside glibc they reach the kernel without passing any exported function, so
 * opens are timed from outside, and reads and writes through the table that each FILE points to. */
#include <dirent.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "shikari/record/preload/file_call.h"
#include "shikari/record/preload/interpose.h"
#include "shikari/record/preload/objects.h"

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
#define TRACE_OPEN(type, function, parameters, arguments, path, fd_of_result)                      \
    EXPORTED type function parameters                                                              \
    {                                                                                              \
        __typeof__(function) *const next = NEXT(function);                                         \
        const struct file_call call = FILE_CALL("open", FILE_OPENS, AT_FDCWD, path);               \
        type const result = next arguments;                                                        \
        file_call_ended(&call, fd_of_result);                                                      \
        return result;                                                                             \
    }

#define STREAM_FD (result ? fileno_unlocked(result) : -1)
#define OPEN_STREAM(function)                                                                      \
    TRACE_OPEN(FILE *, function, (const char *path, const char *mode), (path, mode), path,         \
               STREAM_FD)
#define REOPEN_STREAM(function)                                                                    \
    TRACE_OPEN(FILE *, function, (const char *path, const char *mode, FILE *stream),               \
               (path, mode, stream), path, STREAM_FD)

/* clang-format off */
OPEN_STREAM(fopen) OPEN_STREAM(fopen64) REOPEN_STREAM(freopen) REOPEN_STREAM(freopen64)
TRACE_OPEN(FILE *, tmpfile, (void), (), P_tmpdir, STREAM_FD)
TRACE_OPEN(FILE *, tmpfile64, (void), (), P_tmpdir, STREAM_FD)
TRACE_OPEN(DIR *, opendir, (const char *path), (path), path, result ? dirfd(result) : -1)
TRACE_OPEN(int, mkstemp, (char *path), (path), path, result)
TRACE_OPEN(int, mkstemp64, (char *path), (path), path, result)
TRACE_OPEN(int, mkostemp, (char *path, int flags), (path, flags), path, result)
TRACE_OPEN(int, mkostemp64, (char *path, int flags), (path, flags), path, result)
/* NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */

enum { TABLE_SLOTS = 21 };
/* clang-format on */

static struct object c_library;
static ssize_t (*next_read)(FILE *, void *, ssize_t);
static ssize_t (*next_write)(FILE *, const void *, ssize_t);
static int (*next_stat)(FILE *, void *);

static ssize_t stream_read(FILE *stream, void *bytes, ssize_t size)
{
    const struct file_call call = FILE_CALL("read", FILE_MOVES_BYTES, stream->_fileno, NULL);
    const ssize_t result = next_read(stream, bytes, size);

    file_call_ended(&call, result);
    return result;
}

static ssize_t stream_write(FILE *stream, const void *bytes, ssize_t size)
{
    const struct file_call call = FILE_CALL("write", FILE_MOVES_BYTES, stream->_fileno, NULL);
    const ssize_t result = next_write(stream, bytes, size);

    file_call_ended(&call, result == 0 && size > 0 ? -1 : result);
    return result;
}

static int stream_stat(FILE *stream, void *about)
{
    const struct file_call call = FILE_CALL("stat", FILE_OTHER, stream->_fileno, NULL);
    const int result = next_stat(stream, about);

    file_call_ended(&call, result);
    return result;
}

static void replace_slot(void **table, const void *old, void *replacement)
{
    for (void **slot = table; table && old && slot < table + TABLE_SLOTS; slot++)
        if (*slot == old)
            object_write(&c_library, slot, (uint64_t)replacement);
}

static void watch_table(void **table)
{
    replace_slot(table, (void *)next_read, (void *)stream_read);
    replace_slot(table, (void *)next_write, (void *)stream_write);
    replace_slot(table, (void *)next_stat, (void *)stream_stat);
}

/* The table of such pipes has no exported name, but its address follows each FILE. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORTED FILE *popen(const char *command, const char *mode)
{
    static atomic_flag watched = ATOMIC_FLAG_INIT;
    FILE *const stream = NEXT(popen)(command, mode);

    if (stream && next_read && !disconnected && !atomic_flag_test_and_set(&watched))
        watch_table(*(void ***)(stream + 1));
    return stream;
}

__attribute__((constructor)) static void watch_streams(void)
{
    next_read = (__typeof__(next_read))find_next("_IO_file_read");
    next_write = (__typeof__(next_write))find_next("_IO_file_write");
    next_stat = (__typeof__(next_stat))find_next("_IO_file_stat");
    c_library = object_at((void *)next_read);
    watch_table(find_next("_IO_file_jumps"));
    watch_table(find_next("_IO_wfile_jumps"));
}
