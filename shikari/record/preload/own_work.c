#include "shikari/record/preload/own_work.h"

#include "shikari/record/preload/channel.h"

EXPORTED own_work_marker shikari_mark_own_work;

bool shikari_mark_own_work(bool begins)
{
    if (begins)
        return channel_enter_own();
    channel_leave_own();
    return false;
}
