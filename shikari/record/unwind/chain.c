#include "shikari/record/unwind/chain.h"

#include "base/map.h"
#include "shikari/symbols/c_library.h"
#include "shikari/symbols/contents.h"

/* The index in the chain of the last frame's return address, or 0 if the chain went another way.
 * Within the copy, the kernel's walk can be repeated and checked. */
static size_t find_join(const struct walk *walk)
{
    const struct unwind_input *input = walk->input;
    if (!input->registers)
        return 1;
    if (!register_known(&walk->registers, UNWIND_FP))
        return 0;
    uint64_t record = input->registers[UNWIND_FP];
    for (size_t at = 1; at < input->chain_length; at++) {
        if (record == walk->registers.value[UNWIND_FP])
            return at;
        uint64_t return_address;
        if (!stack_read(&walk->stack, record + sizeof record, &return_address) ||
            ((return_address ^ input->chain[at]) & RETURN_ADDRESS_MASK) ||
            !stack_read(&walk->stack, record, &record))
            break;
    }
    return 0;
}

static bool is_same(struct code_address a, struct code_address b)
{
    return a.binary == b.binary && a.address == b.address;
}

/* `program` is the binary of a main thread's outermost frame, and NULL for other threads. */
static struct tail *tail_slot(struct unwinder *unwinder, struct code_address first,
                              const struct binary *program)
{
    return &unwinder->tails[hpci_hash_u64(first.address ^ (uintptr_t)program << 16) % TAIL_SLOTS];
}

static const struct tail *find_tail(const struct walk *walk)
{
    if (walk->depth < 2)
        return NULL;
    const struct code_address *last = &walk->frames[walk->depth - 1];
    const struct binary *programs[] = {NULL, last[-1].binary};
    for (size_t i = 0; i < 2; i++) {
        const struct tail *tail = tail_slot(walk->unwinder, *last, programs[i]);
        if (is_same(tail->frames[0], *last) && tail->program == programs[i])
            return tail;
    }
    return NULL;
}

static bool in_c_library(struct code_address where)
{
    return is_c_library(binary_identity(where.binary)->path);
}

/* glibc reaches main in three frames, or before 2.34 in two, the outermost in the program. It
 * reaches a thread's function in two of its own. */
void chain_learn_tail(const struct walk *walk)
{
    if (walk->depth < MAX_TAIL)
        return;
    const struct code_address *end = walk->frames + walk->depth;
    if (is_same(walk->unwinder->last_tail_start, end[-MAX_TAIL]) &&
        is_same(walk->unwinder->last_root, end[-1]))
        return;
    walk->unwinder->last_tail_start = end[-MAX_TAIL];
    walk->unwinder->last_root = end[-1];
    bool is_thread = end[-1].binary == end[-2].binary || in_c_library(end[-1]);
    struct binary *program = is_thread ? NULL : end[-1].binary;
    size_t depth = program && end[-3].binary == end[-2].binary ? 3 : 2;
    const struct code_address *first = end - depth;
    struct tail *tail = tail_slot(walk->unwinder, *first, program);
    if (is_same(tail->frames[0], *first) || !in_c_library(*first))
        return;
    *tail = (struct tail){.depth = depth, .program = program};
    memcpy(tail->frames, first, depth * sizeof *first);
}

static bool has_symbol(struct code_address where, const char *name)
{
    if (binary_identity(where.binary)->kind != BINARY_FILE)
        return false;
    const struct symbol *symbol = symbol_table_find(binary_symbols(where.binary), where.address);
    return symbol && strcmp(symbol->name, name) == 0;
}

/* The chain has led to a function with no frame pointer. That is the root if it called main or
 * a thread's function. */
static enum unwind_end finish(struct walk *walk)
{
    struct code_address last = walk->frames[walk->depth - 1];
    const struct tail *tail = find_tail(walk);
    for (size_t i = 1; tail && i < tail->depth && walk->depth < walk->capacity; i++)
        walk->frames[walk->depth++] = tail->frames[i];
    if (tail || walk->rule.kind == RULE_ROOT ||
        (walk->rule.kind == RULE_PLANTED && in_c_library(last)) ||
        (walk->depth > 1 && in_c_library(last) &&
         has_symbol(walk->frames[walk->depth - 2], "main")))
        return UNWIND_ROOT;
    /* In the middle of an exec, the old stack is gone and the call is all that is left. */
    if (walk->depth == 1 && walk->input->stack_size == 0 && has_symbol(last, "execve"))
        return UNWIND_ROOT;
    return UNWIND_COPY_ENDS;
}

enum unwind_end chain_continue(struct walk *walk)
{
    const struct unwind_input *input = walk->input;
    size_t at = find_join(walk);
    for (; at && at < input->chain_length && rule_has_frame_pointer(&walk->rule); at++) {
        if (walk->depth == walk->capacity)
            return UNWIND_TOO_DEEP;
        if (!walk_add(walk, input->chain[at] & RETURN_ADDRESS_MASK, false))
            break;
    }
    return finish(walk);
}
