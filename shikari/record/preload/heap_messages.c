#include "shikari/record/preload/heap_messages.h"

#include "shikari/record/preload/block_table.h"
#include "shikari/record/preload/channel.h"
#include "shikari/record/preload/operator_new.h"

static _Atomic uint32_t introduced_process;

static __attribute__((cold)) void introduce_table(void)
{
    static uint32_t family;
    struct heap_table_message *const message = channel_reserve(MESSAGE_HEAP_TABLE, sizeof *message);

    family = family ?: sender.process;
    message->first_leaf = (uint64_t)&block_table_first_leaf;
    message->family = family;
    channel_send(&message->header);
    introduced_process = sender.process;
}

static inline bool enter(void)
{
    if (!channel_enter())
        return false;
    if (introduced_process != sender.process)
        introduce_table();
    return true;
}

uint64_t heap_send_stack(const struct caller *caller)
{
    if (!enter())
        return 0;
    const uint64_t stack = stack_send(caller, is_operator_new);
    channel_leave();
    return stack;
}

void heap_send_fault(const struct heap_fault *fault, uint64_t stack)
{
    if (!enter()) {
        channel_count_if_lost();
        return;
    }
    struct heap_error_message *const message = channel_reserve(MESSAGE_HEAP_ERROR, sizeof *message);
    message->time = channel_now();
    message->stack = stack;
    message->fault = *fault;
    channel_send(&message->header);
    channel_leave();
}

static bool is_signal_return(uint64_t return_address)
{
    return frame_rule_find(return_address, unload_count).kind == FRAME_SIGNAL;
}

void heap_send_ending(enum heap_ending ending, int number, const struct caller *caller)
{
    /* The child of a vfork runs in its parent's memory, which is not ending. */
    if (!arena || disconnected || (process_state->pid && getpid() != process_state->pid))
        return;
    if (ending == ENDING_EXIT || ending == ENDING_SIGNAL)
        channel_abandon();
    if (!enter())
        return;
    const uint64_t stack = caller ? stack_send(caller, is_signal_return) : 0;
    struct heap_ending_message *const message =
        channel_reserve(MESSAGE_HEAP_ENDING, sizeof *message);
    message->stack = stack;
    message->ending = ending;
    message->number = number;
    channel_send_and_wait(&message->header);
    channel_leave();
}

void heap_send_event(enum message_type type)
{
    if (!enter())
        return;
    channel_send(channel_reserve(type, sizeof(struct message)));
    channel_leave();
}
