/* Each count on code whose true value can be worked out by hand. */
#include "tests/support/unit.h"

#include <hpc/hpc.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE = 64,
    SIZE = 32 << 20, /* four times the last level of the reference model */
    LINES = SIZE / LINE,
    ROUNDS = 100000
};

static char *memory;

/* Clear of each multiple of 4 GiB, where the model has two lines that never miss. */
static char *allocate(void)
{
    return (char *)aligned_alloc(2 * (size_t)SIZE, 2 * (size_t)SIZE) + SIZE / 2;
}

/* The count of `work` in the reference model. */
static double count(const char *event, void (*volatile work)(void))
{
    const struct hpc_counters_opts opts = {.size = sizeof opts, .flags = HPC_COUNTERS_SIMULATE};
    struct hpc_value value;

    setenv("HPC_MODEL", "reference", 1);
    memory = memory ?: allocate();
    hpc_counters *const counters = hpc_counters_open(event, &opts);
    ck_assert_msg(counters, "%s", hpc_last_error());
    hpc_counters_start(counters);
    work();
    hpc_counters_stop(counters);
    ck_assert_int_eq(hpc_counters_read(counters, &value, 1), 1);
    hpc_counters_close(counters);
    return value.value;
}

/* The bracket and the call of `work` have a few events of their own. */
#define ASSERT_COUNT(event, work, expected)                                                        \
    ck_assert_double_eq_tol(count(event, work), expected, 30)
#define ASSERT_NEAR(event, work, expected)                                                         \
    ck_assert_double_eq_tol(count(event, work), expected, 0.03 * (expected))

#define LOOP(name, rounds, body)                                                                   \
    __attribute__((no_sanitize("address", "undefined"))) static void name(void)                    \
    {                                                                                              \
        char *at = memory;                                                                         \
        uint64_t left = (rounds), value = 1;                                                       \
        __asm__ volatile("1: " body "; dec %%rsi; jnz 1b"                                          \
                         : "+D"(at), "+S"(left), "+a"(value)                                       \
                         :                                                                         \
                         : "rcx", "rdx", "xmm0", "xmm1", "xmm2", "memory");                        \
    }

LOOP(
    mixed, ROUNDS,
    "addpd %%xmm0, %%xmm1; mulss %%xmm0, %%xmm2; addq $1, (%%rdi); mov 8(%%rdi), %%rcx; lea (%%rdi), %%rcx; nopl (%%rdi)")
LOOP(fused, ROUNDS, "vfmadd231ps %%ymm0, %%ymm0, %%ymm1; vmovaps %%ymm1, %%ymm2; vzeroupper")
LOOP(wide, ROUNDS, "vfmadd231pd %%zmm0, %%zmm0, %%zmm1; vzeroupper")

TEST(exact_counts_follow_the_instructions)
{
    ASSERT_COUNT("instructions", mixed, 8 * ROUNDS);
    ASSERT_COUNT("branches", mixed, ROUNDS);
    ASSERT_COUNT("loads", mixed, 2 * ROUNDS);
    ASSERT_COUNT("stores", mixed, ROUNDS);
    ASSERT_COUNT("fp-instructions", mixed, 2 * ROUNDS);
    ASSERT_COUNT("fp-operations", mixed, 3 * ROUNDS);
}

TEST(vector_operations_follow_the_width)
{
    if (!__builtin_cpu_supports("fma"))
        SKIP("this processor has no FMA");
    ASSERT_COUNT("fp-operations", fused, 16 * ROUNDS);
    if (!__builtin_cpu_supports("avx512f"))
        SKIP("this processor has no AVX-512");
    ASSERT_COUNT("fp-operations", wide, 16 * ROUNDS);
}

LOOP(read_lines, LINES, "mov (%%rdi), %%rcx; mov 8(%%rdi), %%rcx; add $64, %%rdi")
LOOP(write_lines, LINES, "mov %%rcx, (%%rdi); add $64, %%rdi")
LOOP(fill, 1, "mov $0x400000, %%ecx; rep stosq")
LOOP(within_l2, 64 * 4096,
     "mov %%esi, %%ecx; and $4095, %%ecx; shl $6, %%ecx; mov (%%rdi, %%rcx), %%rcx")

TEST(caches_miss_once_a_line)
{
    ASSERT_COUNT("l1-misses", read_lines, LINES);
    ASSERT_COUNT("LLC-load-misses", read_lines, LINES);
    ASSERT_COUNT("tlb-walks", read_lines, SIZE / 4096.0);
    ASSERT_COUNT("L1-dcache-store-misses", fill, LINES);
    ASSERT_COUNT("l1-misses", within_l2, 64 * 4096);
    ASSERT_COUNT("LLC-loads", within_l2, 0);
}

/* What the last level still holds has not been written yet. */
TEST(written_lines_go_back_to_memory)
{
    ck_assert_double_le(count("memory-write-bytes", read_lines), 30 * LINE);
    ASSERT_NEAR("memory-write-bytes", write_lines, 0.75 * SIZE);
}

/* Four elements, a line apart, of which the mask leaves out the last. */
LOOP(
    gather, LINES / 4,
    "movabs $0x4000000000, %%rcx; vmovq %%rcx, %%xmm0; movabs $0xc000000080, %%rcx; vpinsrq $1, %%rcx, %%xmm0, %%xmm0;"
    "vpcmpeqd %%xmm1, %%xmm1, %%xmm1; vpsrldq $4, %%xmm1, %%xmm1;"
    "vpgatherdd %%xmm1, (%%rdi, %%xmm0), %%xmm2; add $256, %%rdi")
LOOP(scatter, LINES / 4,
     "movabs $0x4000000000, %%rcx; vmovq %%rcx, %%xmm0; mov $3, %%ecx; kmovw %%ecx, %%k1;"
     "vpscatterdd %%zmm2, (%%rdi, %%zmm0) %{%%k1%}; add $256, %%rdi; vzeroupper")

TEST(gathers_touch_their_enabled_elements)
{
    if (!__builtin_cpu_supports("avx2"))
        SKIP("this processor has no AVX2");
    ASSERT_COUNT("l1-misses", gather, LINES * 0.75);
    if (!__builtin_cpu_supports("avx512f"))
        SKIP("this processor has no AVX-512");
    ASSERT_COUNT("L1-dcache-store-misses", scatter, LINES * 0.5);
}

LOOP(patterned, ROUNDS, "test $3, %%esi; jz 2f; nop; 2:")
LOOP(coin, ROUNDS,
     "movabs $6364136223846793005, %%rcx; imul %%rcx, %%rax; inc %%rax; js 2f; nop; 2:")

TEST(only_random_branches_are_mispredicted)
{
    ASSERT_COUNT("branch-misses", patterned, 0);
    ASSERT_NEAR("branch-misses", coin, ROUNDS * 0.5);
}

LOOP(chain, 10 * ROUNDS, "imul %%rax, %%rax; imul %%rax, %%rax")
LOOP(unchained, 10 * ROUNDS, "imul $3, %%rax, %%rcx; imul $3, %%rax, %%rdx")

TEST(cycles_follow_dependences)
{
    ASSERT_NEAR("cycles", chain, 6 * 10 * ROUNDS);
    ASSERT_NEAR("cycles", unchained, 2 * 10 * ROUNDS);
}

static sigjmp_buf escape;

static void on_fault(int number)
{
    siglongjmp(escape, number);
}

LOOP(fault, 1, "addpd %%xmm0, %%xmm1; mov 16, %%rcx; .rept 40; addpd %%xmm0, %%xmm1; .endr")

static void catch_fault(void)
{
    if (!sigsetjmp(escape, 1))
        fault();
}

TEST(what_follows_a_fault_is_not_counted)
{
    signal(SIGSEGV, on_fault);
    ck_assert_double_eq(count("fp-instructions", catch_fault), 1);
}

static void loop_and_catch_fault(void)
{
    mixed();
    catch_fault();
}

/* A process keeps the model once a set has asked for it, so the counts without it come first. */
TEST_EACH(exact_counts_are_the_same_with_the_model, 4)
{
    static const char *const events[] = {"instructions", "branches", "loads", "stores"};
    char with_cycles[32];

    snprintf(with_cycles, sizeof with_cycles, "%s,cycles", events[_i]);
    signal(SIGSEGV, on_fault);
    count(events[_i], loop_and_catch_fault); /* binds the functions that it calls */
    const double alone = count(events[_i], loop_and_catch_fault);
    ck_assert_double_ge(alone, ROUNDS);
    ck_assert_double_eq(count(with_cycles, loop_and_catch_fault), alone);
}
