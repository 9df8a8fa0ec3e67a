#include "shikari/record/preload/operator_new.h"

#include <unwind.h>

#include "shikari/record/preload/interpose.h"

static const char *const new_names[] = {
    "_Znwm",
    "_Znam",
    "_ZnwmRKSt9nothrow_t",
    "_ZnamRKSt9nothrow_t",
    "_ZnwmSt11align_val_t",
    "_ZnamSt11align_val_t",
    "_ZnwmSt11align_val_tRKSt9nothrow_t",
    "_ZnamSt11align_val_tRKSt9nothrow_t",
};
static void *new_functions[LENGTH_OF(new_names)];

void operator_new_find(void)
{
    for (size_t i = 0; i < LENGTH_OF(new_names); i++)
        new_functions[i] = find_next(new_names[i]);
}

bool is_operator_new(uint64_t return_address)
{
    const void *const function = _Unwind_FindEnclosingFunction((void *)return_address);

    for (size_t i = 0; function && i < LENGTH_OF(new_functions); i++)
        if (function == new_functions[i])
            return true;
    return false;
}
