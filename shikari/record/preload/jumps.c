#include "shikari/record/preload/jumps.h"

#include <stdlib.h>

#include "shikari/record/preload/channel.h"
#include "shikari/record/preload/interpose.h"

void (*before_jump)(void);

#define JUMP(function)                                                                             \
    EXPORTED void function(void *place, int value);                                                \
    void function(void *place, int value)                                                          \
    {                                                                                              \
        channel_abandon();                                                                         \
        if (before_jump)                                                                           \
            before_jump();                                                                         \
        NEXT(function)(place, value);                                                              \
    }

JUMP(longjmp)
JUMP(_longjmp)
JUMP(siglongjmp)
JUMP(__longjmp_chk)

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
#define END(function, type)                                                                        \
    EXPORTED void function(type result)                                                            \
    {                                                                                              \
        channel_abandon();                                                                         \
        NEXT(function)(result);                                                                    \
        __builtin_unreachable();                                                                   \
    }

END(exit, int)
END(quick_exit, int)
END(pthread_exit, void *)
/* NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
