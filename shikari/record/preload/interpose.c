#include "shikari/record/preload/interpose.h"

#include "shikari/record/preload/channel.h"
#include "shikari/record/preload/objects.h"

/* A child that is built with musl loads this library too, and fails to start if a symbol is
 * missing. So whatever musl lacks is weak, and there the library only passes calls on. */
#pragma weak dlvsym
__attribute__((weak)) int __register_atfork(void (*before)(void), void (*in_parent)(void),
                                            void (*in_child)(void), void *library);
/* The linker sends libgcc's calls of _dl_find_object to the wrapper. */
__attribute__((weak)) int __real__dl_find_object(void *address, void *result);
int __wrap__dl_find_object(void *address, void *result);

extern struct next_function __start_next_functions[] HIDDEN;
extern struct next_function __stop_next_functions[] HIDDEN;

int __wrap__dl_find_object(void *address, void *result)
{
    return __real__dl_find_object ? __real__dl_find_object(address, result) : -1;
}

void at_fork(void (*before)(void), void (*in_child)(void))
{
    if (__register_atfork)
        __register_atfork(before, NULL, in_child, NULL);
}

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
static void redirect_all(void)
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

/* Later, dlsym would clear an error that the program has yet to ask dlerror for, and is not safe
 * in a signal handler. Connecting now also comes before the program can clear its environment or
 * give up its privileges. */
__attribute__((constructor)) static void find_all(void)
{
    const bool traced = channel_enter_own();

    for (struct next_function *function = __start_next_functions; function < __stop_next_functions;
         function++)
        next_address(function);
    if (traced) {
        redirect_all();
        channel_leave_own();
    }
}
