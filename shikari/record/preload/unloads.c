#include "shikari/record/preload/unloads.h"

_Atomic uint64_t unload_count;

EXPORTED int dlclose(void *handle)
{
    const int result = NEXT(dlclose)(handle);

    unload_count++;
    return result;
}
