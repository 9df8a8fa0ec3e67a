#include "shikari/record/preload/execs.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shikari/record/preload/channel.h"
#include "shikari/record/preload/interpose.h"
#include "shikari/record/preload/objects.h"

#define PRELOAD "LD_PRELOAD="

void (*before_exec)(void);

/* This library, as LD_PRELOAD names it. */
static const char *own_path = "";

__attribute__((constructor)) static void find_own_path(void)
{
    const char *const path = object_at(&own_path).path;

    own_path = path ? path : "";
}

static const char *value_in(char *const *environment, const char *prefix, const char *otherwise)
{
    for (; environment && *environment; environment++)
        if (strncmp(*environment, prefix, strlen(prefix)) == 0)
            return *environment + strlen(prefix);
    return otherwise;
}

/* ELFCLASS32 or ELFCLASS64; ELFCLASSNONE for another kind of file; -1 if it cannot be opened. */
static int class_of(const char *path)
{
    const long fd = syscall(SYS_openat, (long)AT_FDCWD, path, (long)EXEC_OPEN_FLAGS);
    unsigned char start[EI_NIDENT] = {0};

    if (fd < 0)
        return -1;
    syscall(SYS_read, fd, start, sizeof start);
    syscall(SYS_close, fd);
    return memcmp(start, ELFMAG, SELFMAG) == 0 ? start[EI_CLASS] : ELFCLASSNONE;
}

/* Of the first file of that name in the folders, which colons separate. */
static int class_in(const char *folders, const char *name)
{
    char *const path = channel_scratch()->text;
    int found = -1;

    for (const char *end = folders; found < 0 && *end; folders = end + 1) {
        end = strchrnul(folders, ':');
        snprintf(path, MAX_TEXT, "%.*s%s%s", (int)(end - folders), folders,
                 end > folders && *name ? "/" : "", name);
        found = class_of(path);
    }
    return found;
}

static enum message_type type_for(int elf_class, char *const *environment)
{
    if (!strstr(value_in(environment, PRELOAD, ""), own_path))
        return MESSAGE_EXEC_CUT_OFF;
    if (elf_class == ELFCLASS32)
        return MESSAGE_EXEC_32_BIT;
    return channel_can_reach(value_in(environment, ARENA_VARIABLE "=", "")) ? MESSAGE_EXEC
                                                                            : MESSAGE_EXEC_CUT_OFF;
}

static enum message_type announce_path(const char *name, bool searches, char *const *environment)
{
    const char *const folders =
        searches && !strchr(name, '/') ? value_in(environ, "PATH=", "/bin:/usr/bin") : "";
    const enum message_type type =
        type_for(*folders ? class_in(folders, name) : class_of(name), environment);
    char *const folder = channel_scratch()->text;

    if (syscall(SYS_getcwd, folder, PATH_MAX) < 0)
        *folder = '\0';
    channel_send_texts(type, name, folder, folders);
    return type;
}

/* The file may have no other path than the descriptor's, which the exec may close. So this waits
 * until the recorder has looked. */
static enum message_type announce_at(int fd, const char *name, char *const *environment)
{
    char folder[48];

    snprintf(folder, sizeof folder, "/proc/%ld/fd/%d", syscall(SYS_gettid), fd);
    const enum message_type type = type_for(class_in(folder, name), environment);
    channel_send_texts(type, name, folder, "");
    channel_send_and_wait(channel_reserve(MESSAGE_WAITING, sizeof(struct message)));
    return type;
}

static size_t count_variables(char *const *environment)
{
    size_t count = 0;

    while (environment[count])
        count++;
    return count;
}

/* The loader of a 32-bit program would complain of this library on the program's stderr. */
size_t exec_announce(int folder, const char *name, bool searches, char *const *environment)
{
    enum message_type type = MESSAGE_EXEC;

    if (!channel_enter())
        return 0;
    if (is_readable((uint64_t)name, 1))
        type = folder == AT_FDCWD || *name == '/' ? announce_path(name, searches, environment)
                                                  : announce_at(folder, name, environment);
    channel_leave();
    if (type != MESSAGE_EXEC_32_BIT)
        return 0;
    return (count_variables(environment) + 1) * sizeof *environment + sizeof PRELOAD +
           strlen(value_in(environment, PRELOAD, ""));
}

char *const *exec_copy_without_library(char *const *environment, void *room)
{
    const size_t count = count_variables(environment);
    char **const copy = memcpy(room, environment, (count + 1) * sizeof *copy);
    const char *const list = value_in(environment, PRELOAD, "");
    const char *const own = strstr(list, own_path), *const rest = own + strlen(own_path);
    char *const variable = (char *)&copy[count + 1];

    sprintf(variable, PRELOAD "%.*s%s", (int)(own - list), list, rest + (*rest == ':'));
    for (size_t i = 0; i < count; i++)
        if (copy[i] == list - strlen(PRELOAD))
            copy[i] = variable;
    return copy;
}

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
#define EXEC(function, with_environment, searches)                                                 \
    EXPORTED int function(const char *name, char *const *arguments)                                \
    {                                                                                              \
        char *const *const environment = PREPARE_EXEC(AT_FDCWD, name, searches, environ);          \
        return environment == environ ? NEXT(function)(name, arguments)                            \
                                      : NEXT(with_environment)(name, arguments, environment);      \
    }

#define EXEC_WITH(function, searches)                                                              \
    EXPORTED int function(const char *name, char *const *arguments, char *const *environment)      \
    {                                                                                              \
        environment = PREPARE_EXEC(AT_FDCWD, name, searches, environment);                         \
        return NEXT(function)(name, arguments, environment);                                       \
    }

#define SPAWN(function, searches)                                                                  \
    EXPORTED int function(pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions, \
                          const posix_spawnattr_t *attributes, char *const arguments[],            \
                          char *const environment[])                                               \
    {                                                                                              \
        environment = PREPARE_SPAWN(AT_FDCWD, name, searches, environment);                        \
        return NEXT(function)(pid, name, actions, attributes, arguments, environment);             \
    }

EXEC(execv, execve, false)
EXEC(execvp, execvpe, true)
EXEC_WITH(execve, false)
EXEC_WITH(execvpe, true)
SPAWN(posix_spawn, false)
SPAWN(posix_spawnp, true)

EXPORTED int fexecve(int fd, char *const *arguments, char *const *environment)
{
    environment = PREPARE_EXEC(fd, "", false, environment);
    return NEXT(fexecve)(fd, arguments, environment);
}

#if __GLIBC_PREREQ(2, 34)
EXPORTED int execveat(int folder, const char *name, char *const *arguments,
                      char *const *environment, int flags)
{
    environment = PREPARE_EXEC(folder, name, false, environment);
    return NEXT(execveat)(folder, name, arguments, environment, flags);
}
#endif

/* NOLINTBEGIN(clang-analyzer-valist.Uninitialized): the caller has started the list. */
static int exec_list(__typeof__(execve) *exec, const char *name, const char *first, va_list *rest,
                     bool has_environment)
{
    size_t count = 1;
    va_list counted;

    va_copy(counted, *rest);
    while (va_arg(counted, char *))
        count++;
    va_end(counted);
    char **const arguments = __builtin_alloca((count + 1) * sizeof *arguments);
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(*rest, char *);
    return exec(name, arguments, has_environment ? va_arg(*rest, char **) : environ);
}
/* NOLINTEND(clang-analyzer-valist.Uninitialized) */

#define EXEC_LIST(function, exec, has_environment)                                                 \
    EXPORTED int function(const char *name, const char *first, ...)                                \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        const int result = exec_list(exec, name, first, &rest, has_environment);                   \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

EXEC_LIST(execl, execve, false)
EXEC_LIST(execle, execve, true)
EXEC_LIST(execlp, execvpe, false)
/* NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
