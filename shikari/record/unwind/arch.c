#include "shikari/record/unwind/arch.h"

#include "shikari/symbols/contents.h"

#include <signal.h>
#include <ucontext.h>

#if defined(__x86_64__)

/* mov $SYS_rt_sigreturn, %rax; syscall */
static const uint8_t signal_return[] = {0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05};
enum {
    SYSCALL_AT = 7
};

/* The handler's return has popped the address that precedes the context. */
static size_t signal_slot(unsigned number)
{
    static const uint8_t slots[UNWIND_REGISTERS] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    return offsetof(ucontext_t, uc_mcontext.gregs) + sizeof(uint64_t) * slots[number];
}

/* The length of `call r/m64` without prefixes, from the two bytes after its opcode. */
static size_t indirect_call_length(uint8_t modrm, uint8_t sib)
{
    unsigned mode = modrm >> 6;
    unsigned base = modrm & 7;
    if (mode == 3)
        return 2;
    size_t length = base == 4 ? 3 : 2;
    if (mode == 1)
        return length + 1;
    bool wide = mode == 2 || base == 5 || (base == 4 && (sib & 7) == 5);
    return wide ? length + 4 : length;
}

bool arch_ends_call(struct code_address where)
{
    enum {
        LONGEST = 7
    };
    uint8_t code[LONGEST + 1] = {0};
    if (!binary_read(where.binary, where.address + 1 - LONGEST, code, LONGEST))
        return false;
    for (size_t length = 2; length <= LONGEST; length++) {
        const uint8_t *at = code + LONGEST - length;
        if (at[0] == 0xe8 && length == 5)
            return true;
        if (at[0] == 0xff && (at[1] & 0x38) == 0x10 && indirect_call_length(at[1], at[2]) == length)
            return true;
    }
    return false;
}

bool arch_calls(struct code_address where, struct code_address function)
{
    uint8_t code[5];
    int32_t distance;
    if (!binary_read(where.binary, where.address + 1 - sizeof code, code, sizeof code))
        return false;
    memcpy(&distance, code + 1, sizeof distance);
    return code[0] == 0xe8 && where.binary == function.binary &&
           where.address + 1 + (uint64_t)distance == function.address;
}

#else

/* mov x8, #SYS_rt_sigreturn; svc #0 */
static const uint8_t signal_return[] = {0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4};
enum {
    SYSCALL_AT = 4
};

/* The context holds x0 to x30, sp and pc in a row, which is their order here too. */
static size_t signal_slot(unsigned number)
{
    return sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs) + sizeof(uint64_t) * number;
}

bool arch_ends_call(struct code_address where)
{
    uint32_t instruction;
    if (!binary_read(where.binary, where.address & ~UINT64_C(3), &instruction, sizeof instruction))
        return false;
    bool is_bl = (instruction & 0xfc000000) == 0x94000000;
    bool is_blr = (instruction & 0xfefff000) == 0xd63f0000;
    return is_bl || is_blr;
}

bool arch_calls(struct code_address where, struct code_address function)
{
    const uint64_t at = where.address & ~UINT64_C(3);
    uint32_t instruction;
    return where.binary == function.binary &&
           binary_read(where.binary, at, &instruction, sizeof instruction) &&
           instruction == (0x94000000 | ((function.address - at) >> 2 & 0x3ffffff));
}

#endif

bool arch_is_signal_return(struct code_address where)
{
    const uint64_t starts[] = {where.address + 1, where.address, where.address - SYSCALL_AT};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
        uint8_t code[sizeof signal_return];
        if (binary_read(where.binary, starts[i], code, sizeof code) &&
            memcmp(code, signal_return, sizeof code) == 0)
            return true;
    }
    return false;
}

bool arch_leave_signal_frame(struct registers *registers, const struct stack_copy *stack)
{
    struct registers interrupted = {.known = REGISTER_BIT(UNWIND_REGISTERS) - 1};
    uint64_t frame = registers->value[UNWIND_SP];
    for (unsigned number = 0; number < UNWIND_REGISTERS; number++)
        if (!stack_read(stack, frame + signal_slot(number), &interrupted.value[number]))
            return false;
    *registers = interrupted;
    return true;
}
