#include "shikari/record/preload/interpose.h"

#include "shikari/record/preload/channel.h"
#include "shikari/record/preload/objects.h"

#pragma weak dlvsym /* musl lacks it */

extern struct next_function __start_next_functions[] HIDDEN;
extern struct next_function __stop_next_functions[] HIDDEN;

void *find_next(const char *name)
{
    static const char *const old_versions[] = {"GLIBC_2.2.5", "GLIBC_2.4", "GLIBC_2.17"};
    const int errnum = errno;
    void *function = dlsym(RTLD_NEXT, name);

    /* dlsym does not see what glibc keeps only for old programs. */
    for (size_t i = 0; !function && dlvsym && i < LENGTH_OF(old_versions); i++)
        function = dlvsym(RTLD_NEXT, name, old_versions[i]);
    if (!function)
        dlerror(); /* or the program's next call would report our failure */
    errno = errnum;
    return function;
}

/* A library that is opened with RTLD_DEEPBIND looks in its own dependencies first, and would find
 * the functions that we stand in for. So their symbols are made to lead here as well. */
void interpose_redirect_all(void)
{
    struct object object = {0};

    for (const struct next_function *function = __start_next_functions;
         function < __stop_next_functions; function++) {
        if (function->address && !range_holds(object.extent, (uint64_t)function->address)) {
            object_lock(&object);
            object = object_at(function->address);
        }
        object_redirect(&object, function->name, function->address, function->own);
    }
    object_lock(&object);
}

void interpose_find_all(void)
{
    for (struct next_function *function = __start_next_functions; function < __stop_next_functions;
         function++)
        next_address(function);
}

/* Later, dlsym would clear an error that the program has yet to ask dlerror for, and is not safe
 * in a signal handler. Connecting now also comes before the program can clear its environment or
 * give up its privileges. */
__attribute__((constructor)) static void start_interposing(void)
{
    const bool traced = channel_enter_own();

    interpose_find_all();
    if (traced) {
        interpose_redirect_all();
        channel_leave_own();
    }
}
