#include "shikari/record/preload/interpose.h"

extern struct next_function __start_next_functions[] HIDDEN;
extern struct next_function __stop_next_functions[] HIDDEN;

void *find_next(const char *name)
{
    static const char *const old_versions[] = {"GLIBC_2.2.5", "GLIBC_2.4", "GLIBC_2.17"};
    const int errnum = errno;
    void *function = dlsym(RTLD_NEXT, name);

    /* dlsym does not see what glibc keeps only for old programs. */
    for (size_t i = 0; !function && i < LENGTH_OF(old_versions); i++)
        function = dlvsym(RTLD_NEXT, name, old_versions[i]);
    if (!function)
        dlerror(); /* or the program's next call would report our failure */
    errno = errnum;
    return function;
}

/* Later, dlsym would clear an error that the program has yet to ask dlerror for, and is not safe
 * in a signal handler. */
__attribute__((constructor)) static void find_all(void)
{
    for (struct next_function *function = __start_next_functions; function < __stop_next_functions;
         function++)
        next_address(function);
}
