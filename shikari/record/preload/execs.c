/* Tells the recorder of each program that is started, so that it can name those that run untraced.
 * The caller may be the child of a vfork. */
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "shikari/record/preload/channel.h"

static const char *value_in(char *const *environment, const char *prefix, const char *otherwise)
{
    for (; environment && *environment; environment++)
        if (strncmp(*environment, prefix, strlen(prefix)) == 0)
            return *environment + strlen(prefix);
    return otherwise;
}

static void announce(const char *name, bool searches, char *const *environment)
{
    if (!channel_enter())
        return;
    char *const folder = channel_scratch()->text;
    const char *const libraries = value_in(environment, "LD_PRELOAD=", "");
    const bool can_join = (strstr(libraries, "/shikari-") || strstr(libraries, "/proc/")) &&
                          channel_can_reach(value_in(environment, ARENA_VARIABLE "=", ""));
    if (syscall(SYS_getcwd, folder, PATH_MAX) < 0)
        *folder = '\0';
    if (is_readable((uint64_t)name, 1))
        channel_send_texts(can_join ? MESSAGE_EXEC : MESSAGE_EXEC_CUT_OFF, name, folder,
                           searches ? value_in(environ, "PATH=", "/bin:/usr/bin") : "");
    channel_leave();
}

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
#define EXEC(function, searches)                                                                   \
    EXPORTED int function(const char *name, char *const *arguments)                                \
    {                                                                                              \
        announce(name, searches, environ);                                                         \
        return NEXT(function)(name, arguments);                                                    \
    }

#define EXEC_WITH(function, searches)                                                              \
    EXPORTED int function(const char *name, char *const *arguments, char *const *environment)      \
    {                                                                                              \
        announce(name, searches, environment);                                                     \
        return NEXT(function)(name, arguments, environment);                                       \
    }

#define SPAWN(function, searches)                                                                  \
    EXPORTED int function(pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions, \
                          const posix_spawnattr_t *attributes, char *const arguments[],            \
                          char *const environment[])                                               \
    {                                                                                              \
        announce(name, searches, environment);                                                     \
        return NEXT(function)(pid, name, actions, attributes, arguments, environment);             \
    }

EXEC(execv, false)
EXEC(execvp, true)
EXEC_WITH(execve, false)
EXEC_WITH(execvpe, true)
SPAWN(posix_spawn, false)
SPAWN(posix_spawnp, true)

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
