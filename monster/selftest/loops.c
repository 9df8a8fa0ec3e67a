#include "monster/selftest/loops.h"

#include <sys/prctl.h>

#define REPEAT(times, text) ".rept " #times "\n" text "\n.endr\n"

#if defined(__x86_64__)

#define LOOP(body) ".p2align 6\n1:\n" body "dec %[steps]\n jnz 1b\n"
#define TWO_DEPENDENT "add %[y], %[x]\n xor %[x], %[y]\n"
#define NEXT_RANDOM "imul %[factor], %[x]\n add $1, %[x]\n"
#define SKIP_IF_NEGATIVE "test %[x], %[x]\n js 2f\n"
#define SKIPPED "add %[x], %[y]\n"
#define RANDOM_LOAD                                                                                \
    "mov %[x], %[y]\n shr $32, %[y]\n imul %[count], %[y]\n shr $32, %[y]\n"                       \
    "imul %[stride], %[y]\n add (%[memory], %[y]), %[x]\n"
#define READ "mov (%[memory]), %[y]\n"
#define WRITE "mov %[y], (%[memory])\n"
#define ADVANCE "add %[stride], %[memory]\n"

#define FLOAT_REGISTERS "xmm0", "xmm1"
#define CLEAR "xorps %%xmm0, %%xmm0\n xorps %%xmm1, %%xmm1\n"
#define FLOATS(instruction) CLEAR LOOP(REPEAT(8, instruction))
#define WIDE_FLOATS(instruction) "vzeroupper\n" FLOATS(instruction) "vzeroupper\n"
#define SCALAR FLOATS("addsd %%xmm1, %%xmm0")
#define DOUBLES FLOATS("mulpd %%xmm1, %%xmm0")
#define SINGLES FLOATS("addps %%xmm1, %%xmm0")
#define FUSED WIDE_FLOATS("vfmadd231ps %%ymm1, %%ymm1, %%ymm0")
#define WIDEST WIDE_FLOATS("vaddps %%zmm1, %%zmm0, %%zmm0")

static unsigned optional_operations(enum float_form form)
{
    if (form == FLOAT_FUSED)
        return __builtin_cpu_supports("fma") ? 16 : 0;
    return __builtin_cpu_supports("avx512f") ? 16 : 0;
}

#else

#define LOOP(body) ".p2align 6\n1:\n" body "subs %[steps], %[steps], #1\n b.ne 1b\n"
#define TWO_DEPENDENT "add %[x], %[x], %[y]\n eor %[y], %[y], %[x]\n"
#define NEXT_RANDOM "mul %[x], %[x], %[factor]\n add %[x], %[x], #1\n"
#define SKIP_IF_NEGATIVE "cmp %[x], #0\n b.mi 2f\n"
#define SKIPPED "add %[y], %[y], %[x]\n"
#define RANDOM_LOAD                                                                                \
    "lsr %[y], %[x], #32\n mul %[y], %[y], %[count]\n lsr %[y], %[y], #32\n"                       \
    "mul %[y], %[y], %[stride]\n ldr %[y], [%[memory], %[y]]\n add %[x], %[x], %[y]\n"
#define READ "ldr %[y], [%[memory]]\n"
#define WRITE "str %[y], [%[memory]]\n"
#define ADVANCE "add %[memory], %[memory], %[stride]\n"

#define FLOAT_REGISTERS "v0", "v1"
#define FLOATS(instruction) "movi v0.2d, #0\n movi v1.2d, #0\n" LOOP(REPEAT(8, instruction))
#define SCALAR FLOATS("fadd d0, d0, d1")
#define DOUBLES FLOATS("fmul v0.2d, v0.2d, v1.2d")
#define SINGLES FLOATS("fadd v0.4s, v0.4s, v1.4s")
#define FUSED FLOATS("fmla v0.4s, v1.4s, v1.4s")
#define WIDEST FLOATS(".inst 0x65810000") /* fadd z0.s, z0.s, z1.s, for assemblers without SVE */

static unsigned optional_operations(enum float_form form)
{
    if (form == FLOAT_FUSED)
        return 8;
    const int length = prctl(PR_SVE_GET_VL, 0, 0, 0, 0);
    return length < 0 ? 0 : (unsigned)(length & PR_SVE_VL_LEN_MASK) / sizeof(float);
}

#endif

/* A linear congruential generator, whose high bits are the ones used. */
static const uint64_t random_factor = 6364136223846793005;
static uint64_t random_state = 1;

/* The linker marks the ends of a section. */
extern const char integers_start[] __asm__("__start_selftest_integers");
extern const char integers_end[] __asm__("__stop_selftest_integers");

__attribute__((section("selftest_integers"), noinline)) void loop_integers(uint64_t steps)
{
    uint64_t x = 1, y = 3;

    __asm__ volatile(LOOP(REPEAT(4, TWO_DEPENDENT))
                     : [steps] "+r"(steps), [x] "+r"(x), [y] "+r"(y)
                     :
                     : "cc");
}

bool loop_integers_contains(uint64_t address)
{
    return address >= (uintptr_t)integers_start && address < (uintptr_t)integers_end;
}

/* It skips eight instructions, because a core may turn a shorter skip into no branch at all. */
void loop_branches(uint64_t steps)
{
    uint64_t y = 0;

    __asm__ volatile(LOOP(NEXT_RANDOM SKIP_IF_NEGATIVE REPEAT(8, SKIPPED) "2:\n")
                     : [steps] "+&r"(steps), [x] "+&r"(random_state), [y] "+&r"(y)
                     : [factor] "r"(random_factor)
                     : "cc");
}

void loop_loads(uint64_t steps, const char *memory, uint64_t count, uint64_t stride)
{
    uint64_t y = 0;

    __asm__ volatile(LOOP(NEXT_RANDOM RANDOM_LOAD)
                     : [steps] "+&r"(steps), [x] "+&r"(random_state), [y] "+&r"(y)
                     : [factor] "r"(random_factor), [memory] "r"(memory), [count] "r"(count),
                       [stride] "r"(stride)
                     : "cc", "memory");
}

void loop_read(uint64_t steps, const char *memory, uint64_t stride)
{
    uint64_t y = 0;

    __asm__ volatile(LOOP(READ ADVANCE)
                     : [steps] "+&r"(steps), [memory] "+&r"(memory), [y] "+&r"(y)
                     : [stride] "r"(stride)
                     : "cc", "memory");
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes through it. */
void loop_update(uint64_t steps, char *memory, uint64_t stride)
{
    uint64_t y = 0;

    __asm__ volatile(LOOP(READ WRITE ADVANCE)
                     : [steps] "+&r"(steps), [memory] "+&r"(memory), [y] "+&r"(y)
                     : [stride] "r"(stride)
                     : "cc", "memory");
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the text must stay a bare literal. */
#define RUN_FLOATS(text) __asm__ volatile(text : [steps] "+r"(steps) : : "cc", FLOAT_REGISTERS)

void loop_floats(uint64_t steps, enum float_form form)
{
    if (form == FLOAT_SCALAR)
        RUN_FLOATS(SCALAR);
    if (form == FLOAT_DOUBLES)
        RUN_FLOATS(DOUBLES);
    if (form == FLOAT_SINGLES)
        RUN_FLOATS(SINGLES);
    if (form == FLOAT_FUSED)
        RUN_FLOATS(FUSED);
    if (form == FLOAT_WIDEST)
        RUN_FLOATS(WIDEST);
}

unsigned loop_float_operations(enum float_form form)
{
    static const unsigned always[] = {[FLOAT_SCALAR] = 1, [FLOAT_DOUBLES] = 2, [FLOAT_SINGLES] = 4};

    return form < FLOAT_FUSED ? always[form] : optional_operations(form);
}
