#include "shikari/record/preload/host.h"

#include <stddef.h>

/* A child that is built with musl loads this library too, and fails to start if a symbol is
 * missing. So whatever musl lacks is weak, and there the library only passes calls on. */
__attribute__((weak)) int __register_atfork(void (*before)(void), void (*in_parent)(void),
                                            void (*in_child)(void), void *library);
/* The linker sends libgcc's calls of _dl_find_object to the wrapper. */
__attribute__((weak)) int __real__dl_find_object(void *address, void *result);
int __wrap__dl_find_object(void *address, void *result);

int __wrap__dl_find_object(void *address, void *result)
{
    return __real__dl_find_object ? __real__dl_find_object(address, result) : -1;
}

void at_fork(void (*before)(void), void (*in_child)(void))
{
    if (__register_atfork)
        __register_atfork(before, NULL, in_child, NULL);
}
