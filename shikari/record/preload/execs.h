/* Tells the recorder of each program that is started, so that it can name those that run untraced.
 * The caller may be the child of a vfork. */
#ifndef SHIKARI_RECORD_PRELOAD_EXECS_H
#define SHIKARI_RECORD_PRELOAD_EXECS_H

#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>

#include "shikari/record/preload/host.h"

/* If set, it is called before each attempt to replace the calling process's program. */
extern HIDDEN void (*before_exec)(void);

/* For a look at the start of a program, which may turn out to be any kind of file. */
#define EXEC_OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)

/* Announces the program, which is named as for execveat, and yields the environment to start it
 * with. That may lie in the calling function's frame. */
#define PREPARE_SPAWN(folder, name, searches, environment)                                         \
    __extension__({                                                                                \
        const size_t copy_bytes = exec_announce(folder, name, searches, environment);              \
        void *const copy = copy_bytes ? __builtin_alloca(copy_bytes) : NULL;                       \
        copy ? exec_copy_without_library(environment, copy) : (environment);                       \
    })

/* The same for a program that takes the place of this one. */
#define PREPARE_EXEC(...) (before_exec ? before_exec() : (void)0, PREPARE_SPAWN(__VA_ARGS__))

/* Returns the room that the second needs, or 0 if the environment stays as it is. */
size_t exec_announce(int folder, const char *name, bool searches, char *const *environment);
char *const *exec_copy_without_library(char *const *environment, void *room);

#endif
