#include "shikari/record/preload/unloads.h"

#include "shikari/record/preload/channel.h"
#include "shikari/record/preload/interpose.h"

_Atomic uint64_t unload_count;
void (*before_unload)(void);

EXPORTED int dlclose(void *handle)
{
    if (before_unload && channel_enter()) {
        before_unload();
        channel_leave();
    }
    const int result = NEXT(dlclose)(handle);

    unload_count++;
    return result;
}
