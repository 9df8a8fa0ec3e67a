/* Tells the recorder of libraries in other namespaces of the loader. Those have a C library of
 * their own, which nothing stands in for. */
#include "shikari/record/preload/channel.h"
#include "shikari/record/preload/interpose.h"

/* The loader searches the RUNPATH of the object that the return address lies in. So the call is
 * passed on by a jump, even in a build without optimisation. */
#if !defined(__clang__)
#define ALLOW_TAIL_CALL __attribute__((optimize("O2")))
#define TAIL_CALL
#elif __has_attribute(musttail)
#define ALLOW_TAIL_CALL
#define TAIL_CALL __attribute__((musttail))
#else
#define ALLOW_TAIL_CALL
#define TAIL_CALL
#endif

static __attribute__((noinline)) __typeof__(dlmopen) *announce(Lmid_t space, const char *path)
{
    if (space != LM_ID_BASE && path && channel_enter()) {
        channel_send_texts(MESSAGE_NAMESPACE, path, "", "");
        channel_leave();
    }
    return NEXT(dlmopen);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
EXPORTED ALLOW_TAIL_CALL void *dlmopen(Lmid_t space, const char *path, int flags)
{
    TAIL_CALL return announce(space, path)(space, path, flags);
}
