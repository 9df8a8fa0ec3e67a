/* The unwinder on made-up and on random stacks. Real ones are in
 * tests/shikari/record/unwind/stacks.sh. */
#include "shikari/record/unwind/unwind.h"
#include "base/map.h"
#include "shikari/record/unwind/expression.h"
#include "shikari/record/unwind/program.h"
#include "shikari/record/unwind/rule.h"
#include "shikari/symbols/contents.h"
#include "tests/support/unit.h"

#include <dwarf.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    CODE = 0x10000, /* anonymous memory, so frame pointers alone lead through it */
    STACK = 0x70000,
    MAX_FRAMES = 16,
};

struct bench {
    struct binaries *binaries;
    struct spaces *spaces;
    struct unwinder *unwinder;
    uint64_t registers[UNWIND_REGISTERS];
    struct unwind_input input;
    struct code_address frames[MAX_FRAMES];
};

static void set_up(struct bench *bench)
{
    *bench = (struct bench){.binaries = binaries_new(NULL)};
    bench->spaces = spaces_new(bench->binaries);
    bench->unwinder = unwinder_new(bench->spaces);
    bench->input = (struct unwind_input){.pid = (uint32_t)getpid(), .registers = bench->registers};
    spaces_map(bench->spaces,
               &(struct map_event){bench->input.pid, CODE, 0x1000, .path = "//anon"});
    bench->registers[UNWIND_PC] = CODE + 1;
    bench->registers[UNWIND_SP] = bench->registers[UNWIND_FP] = STACK;
}

static void tear_down(struct bench *bench)
{
    unwinder_free(bench->unwinder);
    spaces_free(bench->spaces);
    binaries_free(bench->binaries);
}

static struct unwind_result unwind(struct bench *bench, const uint64_t *stack, size_t words)
{
    bench->input.stack = stack;
    bench->input.stack_size = words * sizeof *stack;
    return unwind_stack(bench->unwinder, &bench->input, bench->frames, MAX_FRAMES);
}

TEST(joins_the_kernels_chain_only_where_it_agrees)
{
    struct bench bench;
    set_up(&bench);
    const uint64_t stack[] = {STACK + 16, CODE + 0x11, STACK + 4096, CODE + 0x21};
    uint64_t chain[] = {CODE + 1, CODE + 0x11, CODE + 0x21, CODE + 0x31, CODE + 0x41};
    bench.input.chain = chain;
    bench.input.chain_length = 5;
    struct unwind_result result = unwind(&bench, stack, 4);
    ck_assert_int_eq(result.end, UNWIND_COPY_ENDS);
    ck_assert_uint_eq(result.depth, 5);
    ck_assert_uint_eq(bench.frames[0].address, CODE + 1);
    ck_assert_uint_eq(bench.frames[4].address, CODE + 0x40);

    chain[2]++;
    ck_assert_uint_eq(unwind(&bench, stack, 4).depth, 3);
    tear_down(&bench);
}

TEST(stops_at_a_frame_pointer_that_loops_or_leaves_the_code)
{
    struct bench bench;
    set_up(&bench);
    struct unwind_result result = unwind(&bench, (uint64_t[]){STACK, CODE + 0x11}, 2);
    ck_assert_int_eq(result.end, UNWIND_NO_RULE);
    ck_assert_uint_eq(result.depth, 2);
    result = unwind(&bench, (uint64_t[]){STACK + 16, 0x1234}, 2);
    ck_assert_int_eq(result.end, UNWIND_NO_RULE);
    ck_assert_uint_eq(result.depth, 1);
    tear_down(&bench);
}

static const char *path_of_caller(struct bench *bench)
{
    static const uint64_t stack[] = {STACK, CODE + 0x11};
    ck_assert_uint_eq(unwind(bench, stack, 2).depth, 2);
    return binary_identity(bench->frames[1].binary)->path;
}

TEST(tells_apart_callers_that_share_an_address)
{
    struct bench bench;
    set_up(&bench);
    const uint32_t parent = bench.input.pid, child = 5000000;
    ck_assert_str_eq(path_of_caller(&bench), "[jit]");
    spaces_fork(bench.spaces, parent, child);
    spaces_map(bench.spaces, &(struct map_event){parent, CODE, 0x1000, .path = "/nowhere/a"});
    ck_assert_str_eq(path_of_caller(&bench), "/nowhere/a");
    bench.input.pid = child;
    ck_assert_str_eq(path_of_caller(&bench), "[jit]");
    spaces_exec(bench.spaces, child);
    ck_assert_uint_eq(unwind(&bench, (uint64_t[]){STACK, CODE + 0x11}, 2).depth, 1);
    tear_down(&bench);
}

TEST(survives_random_stacks_of_real_addresses)
{
    struct bench bench;
    set_up(&bench);
    ASSERT_OK(spaces_read_process(bench.spaces, bench.input.pid));
    const uint64_t bases[] = {(uintptr_t)unwind_stack, (uintptr_t)getpid, STACK, 0};
    uint64_t seed = 1;
    size_t deepest = 0;
    for (int round = 0; round < 5000; round++) {
        uint64_t words[UNWIND_REGISTERS + 200];
        for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
            seed = hpci_hash_u64(seed + 1);
            words[i] = bases[seed % 4] + (seed >> 8) % 4096;
        }
        memcpy(bench.registers, words, sizeof bench.registers);
        bench.registers[UNWIND_SP] = STACK;
        struct unwind_result result = unwind(&bench, words + UNWIND_REGISTERS, seed % 200);
        if (result.depth < 1 || result.depth > MAX_FRAMES)
            ck_abort_msg("round %d gave %zu frames", round, result.depth);
        deepest = result.depth > deepest ? result.depth : deepest;
    }
    ck_assert_uint_gt(deepest, 2);
    tear_down(&bench);
}

TEST(decodes_the_c_librarys_table_as_libdw_does)
{
    struct bench bench;
    set_up(&bench);
    ASSERT_OK(spaces_read_process(bench.spaces, bench.input.pid));
    struct code_address where = spaces_locate(bench.spaces, bench.input.pid, (uintptr_t)getpid);
    const struct symbol_table *bounds = binary_bounds(where.binary);
    size_t tried = 0;
    size_t decoded = 0;
    for (const struct symbol *at = bounds->symbols.items;
         at < bounds->symbols.items + bounds->symbols.count; at++) {
        for (where.address = at->start; where.address < at->end; where.address += 13, tried++) {
            struct eh_entry entry;
            struct rule ours;
            if (!binary_eh_entry(where.binary, where.address, &entry) ||
                !program_run(&entry, where.address, &ours))
                continue;
            struct rule theirs = rule_from_libdw(where);
            if (ours.kind != theirs.kind || ours.cfa_register != theirs.cfa_register ||
                ours.cfa_offset != theirs.cfa_offset ||
                memcmp(ours.saved, theirs.saved, sizeof ours.saved) != 0)
                ck_abort_msg("the rules differ at 0x%lx", (unsigned long)where.address);
            decoded++;
        }
    }
    ck_assert_uint_gt(decoded, tried * 9 / 10);
    tear_down(&bench);
}

/* What GNU ld writes for a PLT: sp + 8, and 8 more once the stub has pushed its number. */
TEST(evaluates_the_expression_of_a_plt)
{
    const Dwarf_Op plt[] = {
        {.atom = DW_OP_breg7, .number = 8},
        {.atom = DW_OP_breg16},
        {.atom = DW_OP_lit15},
        {.atom = DW_OP_and},
        {.atom = DW_OP_lit11},
        {.atom = DW_OP_ge},
        {.atom = DW_OP_lit3},
        {.atom = DW_OP_shl},
        {.atom = DW_OP_plus},
    };
    struct registers registers = {0};
    struct expression_input input = {.registers = &registers};
    uint64_t cfa;
    ck_assert_int_eq(expression_evaluate(plt, 9, &input, &cfa), EXPRESSION_FAILED);
    register_set(&registers, 7, STACK);
    for (uint64_t offset = 10; offset <= 11; offset++) {
        register_set(&registers, 16, CODE + offset);
        ck_assert_int_eq(expression_evaluate(plt, 9, &input, &cfa), EXPRESSION_ADDRESS);
        ck_assert_uint_eq(cfa, STACK + (offset == 11 ? 16 : 8));
    }
    ck_assert_int_eq(expression_evaluate(plt + 8, 1, &input, &cfa), EXPRESSION_FAILED);
}
