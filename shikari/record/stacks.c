#include "shikari/record/stacks.h"

#include "cli/exit.h"
#include "shikari/record/java/frames.h"
#include "shikari/record/java/jvms.h"
#include "shikari/record/java/positions.h"
#include "shikari/record/source.h"
#include "shikari/record/unwind/unwind.h"
#include "shikari/symbols/code_table.h"
#include "shikari/symbols/naming.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_KERNEL_FRAMES = 256,
    MOST_FRAMES = MOST_KERNEL_FRAMES + 4096 + 128, /* as many as the largest copy can hold */
};

struct level {
    struct code_address where;
    uint32_t stack;
};

struct stacks {
    struct binaries *binaries;
    struct spaces *spaces;
    struct unwinder *unwinder;
    struct catalog *catalog;
    struct jvms *jvms;
    struct jvm *jvm; /* of the stack at hand, or NULL */
    uint64_t time;
    /* The sample whose user frames stacks_lacking_code() has left at the start of `frames`. */
    const struct hpc_sample *unwound;
    struct unwind_result unwound_result;
    struct code_address frames[MOST_FRAMES]; /* innermost first */
    /* The last stack, from its root. The next one mostly shares it, and need not look it up. */
    struct level last[MOST_FRAMES];
    size_t last_depth;
    bool last_truncated;
};

struct stacks *stacks_new(struct binaries *binaries, struct spaces *spaces)
{
    struct stacks *stacks = must(calloc(1, sizeof *stacks));

    stacks->binaries = binaries;
    stacks->spaces = spaces;
    stacks->unwinder = must(unwinder_new(spaces));
    return stacks;
}

void stacks_free(struct stacks *stacks)
{
    if (stacks)
        unwinder_free(stacks->unwinder);
    free(stacks);
}

void stacks_use_catalog(struct stacks *stacks, struct catalog *catalog)
{
    stacks->catalog = catalog;
    stacks->last_depth = 0;
}

void stacks_use_jvms(struct stacks *stacks, struct jvms *jvms)
{
    stacks->jvms = jvms;
}

void stacks_set_time(struct stacks *stacks, uint64_t time)
{
    if (time != stacks->time)
        stacks->unwound = NULL;
    stacks->time = time;
    spaces_set_time(stacks->spaces, time);
}

static bool is_generated(struct code_address where)
{
    return binary_identity(where.binary)->kind == BINARY_JIT;
}

/* For the frames that were found by frame pointers, or by another unwinder. Code that the agent has
 * not described is left to the perf map. */
static void find_java_positions(struct stacks *stacks, size_t depth)
{
    for (struct code_address *frame = stacks->frames; frame < stacks->frames + depth; frame++) {
        const uint64_t address = untagged(frame->address);
        struct jvm_code *code = !(frame->address & POSITION_BIT) && is_generated(*frame)
                                    ? jvm_code_at(stacks->jvm, address)
                                    : NULL;
        if (code)
            frame->address = position_in_code(stacks->jvm, code, address);
    }
}

/* A Java frame is named at once, so that neither a kill nor the JVM's end loses its name. */
static uint32_t add_frame(struct stacks *stacks, struct code_address where)
{
    const uint32_t frame = naming_add_frame(stacks->catalog, where);

    if (stacks->jvm && !stacks->catalog->frames.items[frame].site_count && is_generated(where))
        position_name_frame(stacks->jvm, stacks->catalog, frame);
    return frame;
}

static bool is_same(struct code_address a, struct code_address b)
{
    return a.address == b.address && a.binary == b.binary;
}

static uint32_t intern(struct stacks *stacks, size_t depth, bool truncated)
{
    size_t shared = truncated == stacks->last_truncated ? stacks->last_depth : 0;
    uint32_t stack = STACK_EMPTY;

    stacks->unwound = NULL;
    if (stacks->jvm)
        find_java_positions(stacks, depth);
    if (truncated)
        stack = catalog_add_call(stacks->catalog, stack, FRAME_TRUNCATED);
    for (size_t i = 0; i < depth; i++) {
        struct code_address where = stacks->frames[depth - 1 - i];
        if (i >= shared || !is_same(stacks->last[i].where, where)) {
            uint32_t frame = add_frame(stacks, where);
            stacks->last[i] =
                (struct level){where, catalog_add_call(stacks->catalog, stack, frame)};
            shared = 0;
        }
        stack = stacks->last[i].stack;
    }
    stacks->last_depth = depth;
    stacks->last_truncated = truncated;
    return stack;
}

uint32_t stacks_from_addresses(struct stacks *stacks, int32_t pid, const uint64_t *addresses,
                               size_t count, uint32_t flags)
{
    struct space *space = spaces_find(stacks->spaces, (uint32_t)pid);
    size_t depth = count < MOST_FRAMES ? count : MOST_FRAMES;

    stacks->jvm = jvms_find(stacks->jvms, pid, stacks->time);
    for (size_t i = 0; i < depth; i++) {
        bool exact = i == 0 && (flags & RECORDER_STACK_EXACT_LEAF);
        stacks->frames[i] = space_locate(stacks->spaces, space, addresses[i] - !exact);
    }
    return intern(stacks, depth, (flags & RECORDER_STACK_TRUNCATED) || depth < count);
}

uint32_t stacks_from_positions(struct stacks *stacks, int32_t pid, struct jvm *jvm,
                               const uint64_t *positions, size_t count, bool truncated)
{
    struct binary *binary = spaces_generated(stacks->spaces, (uint32_t)pid);
    size_t depth = count < MOST_FRAMES ? count : MOST_FRAMES;

    stacks->jvm = jvm;
    for (size_t i = 0; i < depth; i++)
        stacks->frames[i] = (struct code_address){binary, positions[i]};
    return intern(stacks, depth, truncated || depth < count);
}

/* Precise sampling reports where the event was, while the chain starts where its interrupt landed,
 * which may be on the other side of a system call. */
static size_t add_kernel_frames(struct stacks *stacks, const struct hpc_sample *sample)
{
    struct binary *kernel = binaries_kernel(stacks->binaries);
    size_t depth = 0;

    if (!(sample->flags & HPC_SAMPLE_KERNEL))
        return 0;
    stacks->frames[depth++] = (struct code_address){kernel, sample->address};
    for (; depth < sample->kernel_depth && depth < MOST_KERNEL_FRAMES; depth++)
        stacks->frames[depth] = (struct code_address){kernel, sample->kernel_chain[depth] - 1};
    return depth;
}

/* Under precise sampling the program counter may be the event's and the other registers the
 * interrupt's. The chain has the interrupt's program counter, so a failed walk starts over there.
 */
static struct unwind_result unwind_user(struct stacks *stacks, int32_t pid,
                                        const struct hpc_sample *sample, size_t at)
{
    const struct unwind_runtime java = {java_follow_frames, stacks->jvm};
    struct unwind_input input = {
        .pid = (uint32_t)pid,
        .registers = sample->flags & HPC_SAMPLE_32_BIT ? NULL : sample->registers,
        .stack = sample->stack,
        .stack_size = sample->stack_bytes,
        .chain = sample->user_chain,
        .chain_length = sample->user_depth,
        .runtime = stacks->jvm && JAVA_UNWINDS ? &java : NULL,
    };
    struct unwind_result result =
        unwind_stack(stacks->unwinder, &input, stacks->frames + at, MOST_FRAMES - at);
    uint64_t registers[UNWIND_REGISTERS];

    if (result.end == UNWIND_ROOT || !input.registers || input.chain_length == 0 ||
        input.chain[0] == input.registers[UNWIND_PC])
        return result;
    memcpy(registers, input.registers, sizeof registers);
    registers[UNWIND_PC] = input.chain[0];
    input.registers = registers;
    return unwind_stack(stacks->unwinder, &input, stacks->frames + at, MOST_FRAMES - at);
}

const struct jvm *stacks_lacking_code(struct stacks *stacks, int32_t pid, uint64_t time,
                                      const struct hpc_sample *sample)
{
    stacks_set_time(stacks, time);
    struct jvm *jvm = stacks->jvm = jvms_find(stacks->jvms, pid, time);

    stacks->unwound = NULL;
    if (!jvm || !jvm->is_ready)
        return jvm;
    jvm->has_missed = false;
    stacks->unwound_result = unwind_user(stacks, pid, sample, 0);
    stacks->unwound = sample;
    find_java_positions(stacks, stacks->unwound_result.depth);
    return jvm->has_missed ? jvm : NULL;
}

/* A kernel thread has no user side. Nor has a process inside exec: its registers still point into
 * the program that has gone. */
static bool has_user_side(struct stacks *stacks, int32_t pid, const struct hpc_sample *sample)
{
    if (!(sample->flags & HPC_SAMPLE_KERNEL) || sample->stack_bytes > 0)
        return true;
    if (!sample->registers)
        return false;
    return spaces_locate(stacks->spaces, (uint32_t)pid, sample->registers[UNWIND_PC]).binary !=
           binaries_unknown(stacks->binaries);
}

/* A guest's address means nothing here, but the stack is that of the thread that runs it. */
static uint32_t from_guest(struct stacks *stacks, int32_t pid, const struct hpc_sample *sample,
                           bool *truncated)
{
    struct unwind_result host = unwind_user(stacks, pid, sample, 0);

    *truncated = host.end != UNWIND_ROOT;
    uint32_t caller = intern(stacks, host.depth, *truncated);
    return catalog_add_call(stacks->catalog, caller,
                            catalog_add_placeholder(stacks->catalog, "[guest]"));
}

uint32_t stacks_from_sample(struct stacks *stacks, int32_t pid, const struct hpc_sample *sample,
                            bool *truncated)
{
    stacks->jvm = jvms_find(stacks->jvms, pid, stacks->time);
    if (sample->flags & HPC_SAMPLE_GUEST)
        return from_guest(stacks, pid, sample, truncated);
    size_t kernel_depth = add_kernel_frames(stacks, sample);
    struct unwind_result user = {.end = UNWIND_ROOT};

    if (stacks->unwound == sample && kernel_depth == 0)
        user = stacks->unwound_result;
    else if (has_user_side(stacks, pid, sample))
        user = unwind_user(stacks, pid, sample, kernel_depth);
    bool leaf_unwound = user.depth > 0 && sample->user_depth > 0 &&
                        sample->user_chain[0] == sample->address && sample->registers &&
                        sample->registers[UNWIND_PC] == sample->address;
    if (kernel_depth == 0 && !leaf_unwound) {
        stacks->frames[0] = spaces_locate(stacks->spaces, (uint32_t)pid, sample->address);
        user.depth += user.depth == 0;
    }
    *truncated = user.end != UNWIND_ROOT;
    return intern(stacks, kernel_depth + user.depth, *truncated);
}

size_t stacks_last_user_frames(const struct stacks *stacks, const struct code_address **frames)
{
    size_t first = 0;

    while (first < stacks->last_depth &&
           binary_identity(stacks->frames[first].binary)->kind == BINARY_KERNEL)
        first++;
    *frames = stacks->frames + first;
    return stacks->last_depth - first;
}

uint32_t stacks_from_name(struct stacks *stacks, const char *name)
{
    struct catalog *catalog = stacks->catalog;

    if (strcmp(name, catalog_function_name(catalog, FRAME_NO_STACK)) == 0)
        return STACK_EMPTY;
    return catalog_add_call(catalog, STACK_EMPTY, catalog_add_placeholder(catalog, name));
}

uint32_t stacks_join(struct stacks *stacks, uint32_t outer, const char *name, uint32_t inner)
{
    struct catalog *catalog = stacks->catalog;
    uint32_t joined = catalog_add_call(catalog, outer, catalog_add_placeholder(catalog, name));
    uint32_t frames[MOST_FRAMES];
    size_t depth = 0;

    for (; inner != STACK_EMPTY && depth < MOST_FRAMES; inner = catalog->stacks.items[inner].caller)
        frames[depth++] = catalog->stacks.items[inner].frame;
    while (depth > 0)
        joined = catalog_add_call(catalog, joined, frames[--depth]);
    return joined;
}
