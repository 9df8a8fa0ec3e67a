#include "shikari/record/preload/stack.h"

#include <elf.h>
#include <sys/auxv.h>
#include <unwind.h>

#include "shikari/record/preload/channel.h"
#include "shikari/record/preload/frame_rule.h"
#include "shikari/record/preload/mappings.h"

struct walk {
    uint64_t *frames;
    uint32_t depth;
    bool reached_root;
    uint64_t first_pc; /* libgcc begins in this library: frames before this one are ours */
};

static uint64_t without_signature(uint64_t return_address)
{
#if defined(__aarch64__)
    return return_address & ((UINT64_C(1) << 48) - 1);
#else
    return return_address;
#endif
}

/* Returns false at a frame that the cached rules cannot describe. */
static bool walk_by_rules(struct walk *walk, struct caller frame)
{
    const uint64_t epoch = unload_count;
    uint64_t *const frames = walk->frames;
    uint32_t depth = 0;

    while (depth < MAX_FRAMES && frame.pc) {
        const struct frame_rule rule = frame_rule_find(frame.pc, epoch);
        frames[depth++] = frame.pc;
        if (rule.kind == FRAME_ROOT)
            break;
        const uint64_t *const top = (const uint64_t *)frame_address(rule, &frame);
        if (rule.kind == FRAME_UNUSUAL || (uint64_t)top <= frame.sp)
            return false;
        frame.pc = without_signature(top[rule.return_slot]);
        frame.sp = (uint64_t)top;
        if (rule.fp_slot)
            frame.fp = top[rule.fp_slot];
    }
    walk->depth = depth;
    walk->reached_root = depth < MAX_FRAMES;
    return true;
}

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *argument)
{
    struct walk *const walk = argument;
    int interrupted = 0;
    const uint64_t pc = _Unwind_GetIPInfo(context, &interrupted);

    walk->reached_root = pc == 0;
    /* The recorder steps back from a return address; a signal's frame needs no such step. */
    if (pc && (walk->depth || pc == walk->first_pc))
        walk->frames[walk->depth++] = pc + (interrupted != 0);
    return walk->depth < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* Two lanes, so that the multiplications overlap. */
static uint64_t key_of(const struct walk *walk)
{
    uint64_t even = unload_count;
    uint64_t odd = walk->depth;
    uint32_t i = 0;

    for (; i + 1 < walk->depth; i += 2) {
        even = (even ^ even >> 29 ^ walk->frames[i]) * 0x9e3779b97f4a7c15U;
        odd = (odd ^ odd >> 29 ^ walk->frames[i + 1]) * 0xbf58476d1ce4e5b9U;
    }
    if (i < walk->depth)
        even = (even ^ even >> 29 ^ walk->frames[i]) * 0x9e3779b97f4a7c15U;
    return (even ^ (odd >> 32 | odd << 32)) | UINT64_C(1) << 63;
}

/* Constructors are called from the loader's entry point, which has no unwind table. */
static bool begins_in_loader(const struct walk *walk)
{
    const Elf64_Ehdr *const loader = (const Elf64_Ehdr *)getauxval(AT_BASE);

    return loader && walk->depth &&
           walk->frames[walk->depth - 1] - ((uint64_t)loader + loader->e_entry) < 256;
}

static void send_frames(const struct walk *walk, uint64_t key, wrapper_test is_wrapper)
{
    uint32_t first = 0;

    while (is_wrapper && first + 1 < walk->depth && is_wrapper(walk->frames[first]))
        first++;
    const size_t bytes = (walk->depth - first) * sizeof *walk->frames;
    mappings_cover(walk->frames, walk->depth);
    struct stack_message *const message = channel_reserve(MESSAGE_STACK, sizeof *message + bytes);
    message->key = key;
    message->depth = walk->depth - first;
    message->truncated = !walk->reached_root && !begins_in_loader(walk);
    memcpy(message->frames, walk->frames + first, bytes);
    channel_send(&message->header);
}

uint64_t stack_send(const struct caller *caller, wrapper_test is_wrapper)
{
    struct walk walk = {.frames = channel_scratch()->frames, .first_pc = caller->pc};

    if (!walk_by_rules(&walk, *caller))
        _Unwind_Backtrace(take_frame, &walk);
    const uint64_t key = key_of(&walk);
    _Atomic uint64_t *const sent = &process_state->sent_stacks[(key >> 40) % SENT_STACK_SLOTS];
    if (atomic_load_explicit(sent, memory_order_acquire) != key) {
        send_frames(&walk, key, is_wrapper);
        atomic_store_explicit(sent, key, memory_order_release);
    }
    return key;
}
