/* The C library's calls on files. Its headers are left out, because they rename and inline these
 * functions by feature macro; on a 64-bit machine the variants differ in name alone. */
#include <linux/fcntl.h>
#include <sys/types.h>

#include "shikari/record/preload/file_call.h"
#include "shikari/record/preload/interpose.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists. */
#define TRACE(type, function, parameters, arguments, ...)                                          \
    EXPORTED type function parameters;                                                             \
    type function parameters                                                                       \
    {                                                                                              \
        __typeof__(function) *const next = NEXT(function);                                         \
        const struct file_call call = FILE_CALL(__VA_ARGS__);                                      \
        const type result = next arguments;                                                        \
        file_call_ended(&call, result);                                                            \
        return result;                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* Both ABIs pass open's optional mode in a register like any argument, so it is always handed on.
 */
#define OPEN(function)                                                                             \
    TRACE(int, function, (const char *path, int flags, mode_t mode), (path, flags, mode), "open",  \
          FILE_OPENS, AT_FDCWD, path)
#define OPEN_AT(function)                                                                          \
    TRACE(int, function, (int folder, const char *path, int flags, mode_t mode),                   \
          (folder, path, flags, mode), "open", FILE_OPENS, folder, path)

/* Each takes a descriptor and up to five more integers or pointers, which are only handed on. */
#define ON_FD(type, function, name, effect)                                                        \
    TRACE(type, function, (int fd, long a, long b, long c, long d, long e), (fd, a, b, c, d, e),   \
          name, effect, fd, NULL)
#define MOVE(function, name) ON_FD(ssize_t, function, name, FILE_MOVES_BYTES)

#define ON_PATH(function, name)                                                                    \
    TRACE(int, function, (const char *path, long a), (path, a), name, FILE_OTHER, AT_FDCWD, path)
#define ON_PATH_AT(function, name)                                                                 \
    TRACE(int, function, (int folder, const char *path, long a, long b, long c),                   \
          (folder, path, a, b, c), name, FILE_OTHER, folder, path)

/* clang-format off */
OPEN(open) OPEN(open64) OPEN(__open_2) OPEN(__open64_2) OPEN(creat) OPEN(creat64)
OPEN_AT(openat) OPEN_AT(openat64) OPEN_AT(__openat_2) OPEN_AT(__openat64_2)

MOVE(read, "read") MOVE(__read_chk, "read") MOVE(readv, "read")
MOVE(pread, "read") MOVE(pread64, "read") MOVE(__pread_chk, "read") MOVE(__pread64_chk, "read")
MOVE(preadv, "read") MOVE(preadv64, "read") MOVE(preadv2, "read") MOVE(preadv64v2, "read")

MOVE(write, "write") MOVE(writev, "write") MOVE(pwrite, "write") MOVE(pwrite64, "write")
MOVE(pwritev, "write") MOVE(pwritev64, "write") MOVE(pwritev2, "write") MOVE(pwritev64v2, "write")

MOVE(sendfile, "copy") MOVE(sendfile64, "copy") MOVE(copy_file_range, "copy") MOVE(splice, "copy")

ON_FD(int, fsync, "sync", FILE_OTHER) ON_FD(int, fdatasync, "sync", FILE_OTHER)
ON_FD(int, syncfs, "sync", FILE_OTHER) ON_FD(int, sync_file_range, "sync", FILE_OTHER)

ON_FD(int, fstat, "stat", FILE_OTHER) ON_FD(int, fstat64, "stat", FILE_OTHER)
ON_PATH(stat, "stat") ON_PATH(stat64, "stat") ON_PATH(lstat, "stat") ON_PATH(lstat64, "stat")
ON_PATH_AT(fstatat, "stat") ON_PATH_AT(fstatat64, "stat") ON_PATH_AT(statx, "stat")
ON_PATH(access, "access") ON_PATH_AT(faccessat, "access")

/* What programs built before glibc 2.33 call instead of stat. */
#define OLD_STAT(function) \
    TRACE(int, function, (int version, const char *path, long a), (version, path, a), "stat", \
          FILE_OTHER, AT_FDCWD, path)
#define OLD_FSTAT(function) \
    TRACE(int, function, (int version, int fd, long a), (version, fd, a), "stat", FILE_OTHER, fd, \
          NULL)
#define OLD_FSTAT_AT(function) \
    TRACE(int, function, (int version, int folder, const char *path, long a, long b), \
          (version, folder, path, a, b), "stat", FILE_OTHER, folder, path)

OLD_STAT(__xstat) OLD_STAT(__xstat64) OLD_STAT(__lxstat) OLD_STAT(__lxstat64)
OLD_FSTAT(__fxstat) OLD_FSTAT(__fxstat64) OLD_FSTAT_AT(__fxstatat) OLD_FSTAT_AT(__fxstatat64)
    /* clang-format on */
