#include "simulator/x86_64/handlers.h"

#include "simulator/x86_64/emit.h"
#include "simulator/x86_64/switch.h"

#include <string.h>

enum {
    MAX_THUNKS = 4096,
    LAST_SIGNAL = 64
};

/* The kernel is always asked for a siginfo, which tells a fault from a signal that was sent. */
struct thunk {
    uint8_t code[32];
    uint64_t handler;
    uint64_t added_flags;
};

static struct thunk *thunks;
static size_t thunk_count;

int handlers_init(void)
{
    if (thunks)
        return 0;
    struct thunk *const memory = pages_new(MAX_THUNKS * sizeof *thunks);
    const int status =
        memory ? pages_make_executable(memory, MAX_THUNKS * sizeof *thunks) : -ENOMEM;
    if (status < 0)
        pages_free(memory, MAX_THUNKS * sizeof *thunks);
    else
        thunks = memory;
    return status;
}

static const struct thunk *thunk_at(uint64_t address)
{
    return address - (uint64_t)thunks < MAX_THUNKS * sizeof *thunks ? (void *)address : NULL;
}

uint64_t handlers_unwrap(uint64_t address)
{
    return thunk_at(address) ? thunk_at(address)->handler : address;
}

static const struct thunk *find_or_add_thunk(uint64_t handler, uint64_t added_flags)
{
    for (size_t i = 0; i < thunk_count; i++)
        if (thunks[i].handler == handler && thunks[i].added_flags == added_flags)
            return &thunks[i];
    if (thunk_count == MAX_THUNKS)
        return NULL;
    struct thunk *const thunk = &thunks[thunk_count];
    struct space code = {.at = thunk->code};
    emit_constant(&code, RCX, handler);
    emit_far_jump(&code, (uint64_t)signal_entry);
    thunk->handler = handler;
    thunk->added_flags = added_flags;
    thunk_count++;
    return thunk;
}

/* Returns whether the action changed. */
static bool wrap(struct action *action)
{
    if (action->handler <= (uint64_t)SIG_IGN ||
        (thunk_at(action->handler) && action->flags & SA_SIGINFO))
        return false;
    lock();
    const struct thunk *const thunk =
        find_or_add_thunk(handlers_unwrap(action->handler), ~action->flags & SA_SIGINFO);
    unlock();
    if (thunk) {
        action->handler = (uint64_t)thunk;
        action->flags |= SA_SIGINFO;
    }
    return thunk;
}

static void unwrap(struct action *action)
{
    const struct thunk *const thunk = thunk_at(action->handler);

    if (thunk) {
        action->handler = thunk->handler;
        action->flags &= ~thunk->added_flags;
    }
}

static bool same_action(const struct action *a, const struct action *b)
{
    return a->handler == b->handler && a->flags == b->flags && a->mask == b->mask;
}

/* If another thread gets an action in between the two calls, that one is put back. */
static void wrap_installed(int number)
{
    struct action seen = {0}, replaced = {0};

    SYSTEM_CALL(SYS_rt_sigaction, number, NULL, &seen, sizeof seen.mask);
    struct action wrapped = seen;
    if (wrap(&wrapped) &&
        SYSTEM_CALL(SYS_rt_sigaction, number, &wrapped, &replaced, sizeof seen.mask) == 0 &&
        !same_action(&replaced, &seen))
        SYSTEM_CALL(SYS_rt_sigaction, number, &replaced, NULL, sizeof seen.mask);
}

void handlers_wrap_all(void)
{
    for (int number = 1; number <= LAST_SIGNAL; number++)
        wrap_installed(number);
}

int64_t handlers_change(int64_t number, uint64_t new_action, uint64_t old_action, int64_t mask_size)
{
    struct action action;

    if (new_action) {
        if (!is_readable(new_action, sizeof action))
            return -EFAULT;
        memcpy(&action, (const void *)new_action, sizeof action);
        wrap(&action);
    }
    const int64_t status =
        interruptible_call(SYS_rt_sigaction, number, new_action ? (int64_t)&action : 0,
                           (int64_t)old_action, mask_size, 0, 0);
    if (status == 0 && old_action)
        unwrap((struct action *)old_action);
    return status;
}
