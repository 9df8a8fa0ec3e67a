#include "shikari/record/preload/stack.h"

#include <elf.h>
#include <signal.h>
#include <sys/auxv.h>
#include <ucontext.h>

#include "shikari/record/preload/channel.h"
#include "shikari/record/preload/frame_rule.h"
#include "shikari/record/preload/interpose.h"
#include "shikari/record/preload/mappings.h"
#include "shikari/record/preload/objects.h"

enum {
    NEAR_FRAMES = 8
};

struct walk {
    uint64_t *frames;
    uint32_t depth;
    bool reached_root;
    uint32_t guessed_at; /* the depth of the last frame that only a frame pointer led to */
    struct caller frame;
    struct address_range readable;
};

static uint64_t without_signature(uint64_t return_address)
{
#if defined(__aarch64__)
    return return_address & ((UINT64_C(1) << 48) - 1);
#else
    return return_address;
#endif
}

static bool read_word(struct walk *walk, uint64_t address, uint64_t *word)
{
    if (address % sizeof *word)
        return false;
    if (!range_holds(walk->readable, address))
        walk->readable = readable_around(address);
    if (walk->readable.size)
        *word = *(const uint64_t *)address;
    return walk->readable.size;
}

/* `link` is the link register, which only an interrupted frame can still need. */
static bool step_by_rule(struct walk *walk, struct frame_rule rule, uint64_t link)
{
    struct caller *const frame = &walk->frame;
    const uint64_t top = frame_address(rule, frame);

    if (rule.return_slot ? top <= frame->sp : !link)
        return false;
    frame->sp = top;
    frame->pc = link;
    return (!rule.return_slot ||
            read_word(walk, top + (uint64_t)rule.return_slot * 8, &frame->pc)) &&
           (!rule.fp_slot || read_word(walk, top + (uint64_t)rule.fp_slot * 8, &frame->fp));
}

static bool step_by_frame_pointer(struct walk *walk, struct frame_rule rule)
{
    struct caller *const frame = &walk->frame;
    const uint64_t record = frame->fp;

    if (record < frame->sp || !read_word(walk, record, &frame->fp) ||
        !read_word(walk, record + 8, &frame->pc))
        return false;
    frame->sp = record + 16;
    if (rule.kind != FRAME_REALIGNED)
        walk->guessed_at = walk->depth;
#if defined(__aarch64__)
    /* A frame record may lie anywhere in its frame, so the caller's own says where that begins. */
    const struct frame_rule next = frame_rule_find(without_signature(frame->pc), unload_count);
    if (next.kind == FRAME_FROM_SP && next.fp_slot)
        frame->sp = frame->fp - (uint64_t)next.fp_slot * 8 - next.offset;
#endif
    /* Without tables, a 0 is more likely to be data than the end of the stack. */
    return rule.kind == FRAME_REALIGNED ? read_word(walk, record - rule.offset, &frame->sp)
                                        : frame->pc != 0;
}

static bool step_in_code(struct walk *walk, struct frame_rule rule, uint64_t link)
{
    if (rule.kind <= FRAME_FROM_FP)
        return step_by_rule(walk, rule, link);
    walk->reached_root = rule.kind == FRAME_ROOT;
    return !walk->reached_root && step_by_frame_pointer(walk, rule);
}

/* Takes in the interrupted frame too, whose address follows no call. */
static bool step_over_signal(struct walk *walk)
{
    struct caller *const frame = &walk->frame;
    uint64_t link = 0;
#if defined(__x86_64__)
    const greg_t *const saved = ((const ucontext_t *)frame->sp)->uc_mcontext.gregs;
    const bool found = read_word(walk, (uint64_t)&saved[REG_RIP], &frame->pc) &&
                       read_word(walk, (uint64_t)&saved[REG_RSP], &frame->sp) &&
                       read_word(walk, (uint64_t)&saved[REG_RBP], &frame->fp);
#else
    const mcontext_t *const saved =
        &((const ucontext_t *)(frame->sp + sizeof(siginfo_t)))->uc_mcontext;
    const bool found = read_word(walk, (uint64_t)&saved->pc, &frame->pc) &&
                       read_word(walk, (uint64_t)&saved->sp, &frame->sp) &&
                       read_word(walk, (uint64_t)&saved->regs[29], &frame->fp) &&
                       read_word(walk, (uint64_t)&saved->regs[30], &link);
#endif

    if (!found || walk->depth == MAX_FRAMES)
        return false;
    /* The recorder steps back from every address. */
    walk->frames[walk->depth++] = frame->pc + 1;
    return step_in_code(walk, frame_rule_at(frame->pc), link);
}

static struct address_range c_library;

__attribute__((constructor)) static void find_c_library(void)
{
    c_library = object_at(find_next("gnu_get_libc_version")).extent;
}

/* A frame pointer may lead to any pointer to a function, so then only makecontext's is believed. */
static bool is_return_address(const struct walk *walk, struct frame_rule rule, uint64_t pc)
{
    if (rule.kind == FRAME_FIBER_ROOT)
        return walk->guessed_at != walk->depth || range_holds(c_library, pc);
    return rule.kind != FRAME_NO_CALL;
}

/* Takes in one frame of any kind, and returns whether there is another. */
static bool step(struct walk *walk)
{
    const uint64_t pc = without_signature(walk->frame.pc);

    walk->reached_root = !pc;
    if (!pc || walk->depth == MAX_FRAMES)
        return false;
    const struct frame_rule rule = frame_rule_find(pc, unload_count);
    if (walk->depth && !is_return_address(walk, rule, pc))
        return false;
    walk->reached_root = rule.kind == FRAME_FIBER_ROOT;
    walk->frames[walk->depth++] = pc + walk->reached_root;
    if (rule.kind == FRAME_SIGNAL)
        return step_over_signal(walk);
    return !walk->reached_root && step_in_code(walk, rule, 0);
}

/* The same for a run of plain frames in memory that is known to be readable, as nearly all are.
 * Notes each word on which the result depends. */
static void step_quickly(struct walk *walk, struct recent_walk *notes)
{
    uint64_t fp_from = 0; /* where the frame pointer was saved, or 0 for the register */
    const uint64_t epoch = unload_count;
    const struct address_range readable = walk->readable;
    uint64_t *const frames = walk->frames;
    struct caller frame = walk->frame;
    uint32_t depth = walk->depth;

    while (depth < MAX_FRAMES && frame.pc) {
        const struct frame_rule rule = frame_rule_find(without_signature(frame.pc), epoch);
        const uint64_t top = frame_address(rule, &frame) & -sizeof(uint64_t);
        const uint64_t return_at = top + (uint64_t)rule.return_slot * 8;
        const uint64_t fp_at = top + (uint64_t)rule.fp_slot * 8;
        if (!rule.return_slot || top <= frame.sp || !range_holds(readable, return_at) ||
            !range_holds(readable, fp_at))
            break;
        frames[depth++] = without_signature(frame.pc);
        if (rule.kind == FRAME_FROM_FP && fp_from)
            recent_walk_add(notes, fp_from, frame.fp);
        else if (rule.kind == FRAME_FROM_FP)
            notes->fp = frame.fp;
        fp_from = rule.fp_slot ? fp_at : fp_from;
        recent_walk_add(notes, return_at, *(const uint64_t *)return_at);
        frame = (struct caller){*(const uint64_t *)return_at, top,
                                rule.fp_slot ? *(const uint64_t *)fp_at : frame.fp};
    }
    walk->frame = frame;
    walk->depth = depth;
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

bool stack_passes(const struct caller *caller, struct address_range code)
{
    uint64_t frames[NEAR_FRAMES + 1]; /* a step over a signal takes in two */
    struct walk walk = {.frames = frames, .frame = *caller};
    const int errnum = errno;

    while (!disconnected && walk.depth < NEAR_FRAMES && !range_holds(code, walk.frame.pc) &&
           step(&walk))
        walk.frame.pc = without_signature(walk.frame.pc);
    errno = errnum;
    return range_holds(code, walk.frame.pc);
}

/* Returns whether `notes` has all that the walk depended on. */
static bool walk_to_end(struct walk *walk, struct recent_walk *notes)
{
    step_quickly(walk, notes);
    const bool plain =
        !walk->frame.pc ||
        frame_rule_find(without_signature(walk->frame.pc), unload_count).kind == FRAME_ROOT;
    while (step(walk))
        step_quickly(walk, notes);
    return plain && recent_walk_is_whole(notes);
}

static uint64_t send_if_new(const struct walk *walk, wrapper_test is_wrapper)
{
    const uint64_t key = key_of(walk);
    _Atomic uint64_t *const sent = &process_state->sent.stacks[(key >> 40) % SENT_STACK_SLOTS];

    if (atomic_load_explicit(sent, memory_order_acquire) != key) {
        send_frames(walk, key, is_wrapper);
        atomic_store_explicit(sent, key, memory_order_release);
    }
    return key;
}

uint64_t stack_send(const struct caller *caller, wrapper_test is_wrapper)
{
    struct scratch *const scratch = channel_scratch();
    struct recent_walk *const recent = &scratch->walks[recent_walk_index(caller->pc, caller->sp)];
    const struct address_range readable = readable_around(caller->sp);
    const uint64_t epoch = unload_count << 32 | sender.process;

    if (recent->key && recent->pc == caller->pc && recent->sp == caller->sp &&
        recent->epoch == epoch && (!recent->fp || recent->fp == caller->fp) &&
        recent_walk_holds(recent, readable))
        return recent->key;
    recent->key = recent->fp = recent->count = recent->reach = 0;
    atomic_signal_fence(memory_order_seq_cst);
    recent->pc = caller->pc;
    recent->sp = caller->sp;
    recent->epoch = epoch;
    struct walk walk = {.frames = scratch->frames, .frame = *caller, .readable = readable};
    const bool noted = walk_to_end(&walk, recent);
    const uint64_t key = send_if_new(&walk, is_wrapper);
    recent->key = noted ? key : 0;
    return key;
}
