/* random_code FIRST_SEED COUNT: runs random instruction sequences, and prints a digest of each
 * one's registers, flags and memory, and of what its signal handlers saw. The simulator must print
 * what the processor does. */
#include <Zydis/Zydis.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>

enum {
    PAGE = 4096,
    STEPS = 200,
    RSP = 4,
    GENERAL_REGISTERS = 16,
};

/* At a fixed address, so that the digests repeat. */
struct area {
    uint8_t code[8 * PAGE];
    uint8_t data[2 * PAGE];
    uint8_t trapped[2 * PAGE]; /* the first access faults, and the handler lets it through */
    uint8_t stack[16 * PAGE];
    _Alignas(64) uint8_t vectors[512];
    uint64_t caller_stack;
};

static struct area *const area = (struct area *)0x200000000000;
static ZydisDecoder decoder;
static uint64_t state, digest;
static uint8_t *at;

static uint64_t next_random(void)
{
    state += 0x9e3779b97f4a7c15U;
    const uint64_t mixed = (state ^ state >> 30) * 0xbf58476d1ce4e5b9U;
    return mixed ^ mixed >> 31;
}

static void absorb(const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U;
}

static void put(const void *bytes, size_t size)
{
    memcpy(at, bytes, size);
    at += size;
}

#define PUT(...) put((const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void put_distance(const void *target)
{
    put(&(int32_t){(int32_t)((const uint8_t *)target - (at + 4))}, 4);
}

static void put_constant(int reg, uint64_t value)
{
    PUT((uint8_t)(0x48 | reg >> 3), (uint8_t)(0xb8 | (reg & 7)));
    put(&value, sizeof value);
}

static int number_of(ZydisRegister reg)
{
    return (int)ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg) -
           ZYDIS_REGISTER_RAX;
}

/* What is left out would leave the sequence, or give results that differ from run to run. */
static bool is_wanted(const ZydisDecodedInstruction *decoded)
{
    static const char categories[] =
        " ADOX_ADCX AES AVX AVX2 AVX2GATHER AVX512 BINARY BITBYTE BLEND BMI1 BMI2 BROADCAST CMOV"
        " COMPRESS CONVERT DATAXFER EXPAND FLAGOP KMASK LOGICAL LOGICAL_FP LZCNT NOP WIDENOP"
        " PREFETCH ROTATE SEMAPHORE SETCC SHIFT SSE STRINGOP STTNI VFMA ";
    char word[32];

    snprintf(word, sizeof word, " %s ", ZydisCategoryGetString(decoded->meta.category));
    return (strstr(categories, word) || decoded->mnemonic == ZYDIS_MNEMONIC_LEA) &&
           decoded->address_width == 64 && decoded->meta.isa_ext != ZYDIS_ISA_EXT_MMX &&
           !strstr(ZydisMnemonicGetString(decoded->mnemonic), "mxcsr") &&
           !strstr(ZydisMnemonicGetString(decoded->mnemonic), "fx") &&
           !(decoded->attributes & (ZYDIS_ATTRIB_HAS_SEGMENT | ZYDIS_ATTRIB_IS_PRIVILEGED));
}

static bool is_safe(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operand)
{
    const ZydisRegisterClass kind = ZydisRegisterGetClass(operand->reg.value);

    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return number_of(operand->reg.value) != RSP && kind != ZYDIS_REGCLASS_SEGMENT &&
               kind != ZYDIS_REGCLASS_MMX;
    /* A bit test adds a register to its address, and a misaligned lock stalls the machine. */
    return operand->type != ZYDIS_OPERAND_TYPE_MEMORY ||
           (operand->mem.base != ZYDIS_REGISTER_NONE && operand->mem.base != ZYDIS_REGISTER_RSP &&
            operand->mem.base != operand->mem.index &&
            decoded->meta.category != ZYDIS_CATEGORY_BITBYTE);
}

/* Points a memory operand into the area. A gather's indices are cleared by VPXOR. */
static void aim(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operand,
                uint8_t *bytes)
{
    const bool is_locked = decoded->attributes & ZYDIS_ATTRIB_ACCEPTS_LOCK;
    const uint8_t *const target = (next_random() % 16 ? area->data : area->trapped) + PAGE / 2 +
                                  next_random() % PAGE / (is_locked || next_random() % 4 ? 64 : 1) *
                                      (is_locked ? 64 : 1) % PAGE;

    if (operand->mem.base == ZYDIS_REGISTER_RIP) {
        memcpy(bytes + decoded->raw.disp.offset,
               &(int32_t){(int32_t)(target - at - decoded->length)}, 4);
        return;
    }
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB) {
        const uint8_t id = (uint8_t)ZydisRegisterGetId(operand->mem.index);

        PUT(0xc5, id < 8 ? 0xf9 : 0x79, 0xef, (uint8_t)(0xc0 | (id & 7) << 3));
    } else if (operand->mem.index != ZYDIS_REGISTER_NONE) {
        put_constant(number_of(operand->mem.index), 0);
    }
    put_constant(number_of(operand->mem.base), (uint64_t)(target - operand->mem.disp.value));
}

/* Random bytes are mostly old one-byte instructions, so most get the start of a later kind. */
static void draw_bytes(uint8_t *bytes)
{
    static const char *const starts[] = {"",         "\x48",     "\x4d",     "\x0f",
                                         "\x48\x0f", "\x66\x0f", "\xf3",     "\xc5",
                                         "\xc4\xe2", "\xc4\x43", "\x62\xf1", "\x62\xd2"};
    const char *const start = starts[next_random() % (sizeof starts / sizeof *starts)];

    for (size_t i = 0; i < ZYDIS_MAX_INSTRUCTION_LENGTH; i++)
        bytes[i] = i < strlen(start) ? (uint8_t)start[i] : (uint8_t)next_random();
}

static void put_random_instruction(void)
{
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    bool is_usable;

    do {
        draw_bytes(bytes);
        is_usable = ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, sizeof bytes, &decoded,
                                                        operands)) &&
                    is_wanted(&decoded);
        for (int i = 0; is_usable && i < decoded.operand_count; i++)
            is_usable = is_safe(&decoded, &operands[i]);
    } while (!is_usable);
    if (decoded.meta.category == ZYDIS_CATEGORY_STRINGOP)
        put_constant(1, next_random() % 100);
    for (int i = 0; i < decoded.operand_count; i++)
        if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            aim(&decoded, &operands[i], bytes);
    put(bytes, decoded.length);
}

/* Control passes in each of these ways with the flags and all registers live. */
static void put_step(void)
{
    const int reg = (int)(next_random() % 4);
    uint8_t *const start = at;

    switch (next_random() % 24) {
    case 0:
    case 1:
        PUT((uint8_t)(next_random() % 4 ? 0x70 + next_random() % 16 : 0xe0 + next_random() % 4), 0);
        put_random_instruction();
        start[1] = (uint8_t)(at - start - 2);
        break;
    case 2:
        PUT(0xe8, 2, 0, 0, 0, 0xeb, 0); /* call, and then jump over what was called */
        put_random_instruction();
        PUT(0xc3);
        start[6] = (uint8_t)(at - start - 7);
        break;
    case 3:
        put_constant(reg, (uint64_t)at + 12);
        PUT(0xff, (uint8_t)(0xe0 | reg)); /* jmp *reg */
        break;
    case 4:
        PUT(0xff, 0x15, 2, 0, 0, 0, 0xeb, 9); /* call *address, which leads to the return */
        put(&(uint64_t){(uint64_t)at + 8}, 8);
        PUT(0xc3);
        break;
    case 5:
        PUT((uint8_t)(0x50 | reg)); /* push */
        put_random_instruction();
        PUT(0x41, (uint8_t)(0x58 | next_random() % 8)); /* pop */
        break;
    default:
        put_random_instruction();
    }
}

static void put_entry(void)
{
    PUT(0x53, 0x55, 0x41, 0x54, 0x41, 0x55, 0x41, 0x56, 0x41,
        0x57);             /* push the callee's registers */
    PUT(0x48, 0x89, 0x25); /* mov %rsp, address */
    put_distance(&area->caller_stack);
    if (__builtin_cpu_supports("avx"))
        PUT(0xc5, 0xfc, 0x77); /* vzeroall */
    for (uint8_t reg = 0; reg < 32 && __builtin_cpu_supports("avx512bw"); reg++) {
        const uint8_t extension = (uint8_t)(0xf1 ^ (reg & 8) << 4 ^ (reg & 16));

        PUT(0x62, extension, 0xfe, 0x48, 0x6f, (uint8_t)(0x05 | (reg & 7) << 3)); /* vmovdqu64 */
        put_distance(area->data + 64 * reg);
        PUT(0xc4, 0xe1, 0xf8, 0x90, (uint8_t)(0x05 | (reg & 7) << 3)); /* kmovq */
        put_distance(area->data + 8 * reg);
    }
    PUT(0x31, 0xc0); /* xor %eax, %eax, for the flags */
    for (int reg = 0; reg < GENERAL_REGISTERS; reg++)
        put_constant(reg,
                     reg == RSP ? (uint64_t)(area->stack + sizeof area->stack) : next_random());
}

static void put_exit(void)
{
    PUT(0x9c); /* pushf */
    for (int reg = 0; reg < GENERAL_REGISTERS; reg++)
        PUT((uint8_t)(0x40 | reg >> 3), (uint8_t)(0x50 | (reg & 7)));
    PUT(0x0f, 0xae, 0x05); /* fxsave */
    put_distance(area->vectors);
    PUT(0x48, 0x8b, 0x25); /* mov address, %rsp */
    put_distance(&area->caller_stack);
    PUT(0xfc, 0x41, 0x5f, 0x41, 0x5e, 0x41, 0x5d, 0x41, 0x5c, 0x5d, 0x5b, 0xc3); /* cld, pop, ret */
}

/* An instruction that cannot be let through is skipped, and the flags are then made known. */
static void on_fault(int number, siginfo_t *info, void *context)
{
    greg_t *const registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    ZydisDecodedInstruction decoded;

    absorb(&number, sizeof number);
    absorb(&info->si_addr, sizeof info->si_addr);
    absorb(registers, (REG_RIP + 1) * sizeof *registers);
    if ((uint64_t)info->si_addr - (uint64_t)area->trapped < sizeof area->trapped) {
        mprotect(area->trapped, sizeof area->trapped, PROT_READ | PROT_WRITE);
        return;
    }
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, (void *)registers[REG_RIP],
                                                    ZYDIS_MAX_INSTRUCTION_LENGTH, &decoded)))
        abort();
    registers[REG_RIP] += decoded.length;
    registers[REG_EFL] = 0;
    mprotect(area->trapped, sizeof area->trapped, PROT_NONE);
}

static void on_timer(int number)
{
    (void)number;
}

/* Odd seeds stay writable, so that the simulator must check their code each time. */
static void run_seed(uint64_t seed)
{
    const size_t pushed = (GENERAL_REGISTERS + 1) * sizeof(uint64_t);

    state = seed << 32;
    digest = 0;
    at = area->code;
    mprotect(area, sizeof *area, PROT_READ | PROT_WRITE | PROT_EXEC);
    for (size_t i = 0; i < sizeof area->data; i++)
        area->data[i] = area->trapped[i] = (uint8_t)next_random();
    put_entry();
    for (int i = 0; i < STEPS; i++)
        put_step();
    put_exit();
    if (seed % 2 == 0)
        mprotect(area->code, sizeof area->code, PROT_READ | PROT_EXEC);
    for (int round = 0; round < 3; round++) { /* the later ones run linked blocks */
        mprotect(area->trapped, sizeof area->trapped, PROT_NONE);
        ((void (*)(void))(uintptr_t)area->code)();
        absorb(area->stack + sizeof area->stack - pushed, pushed);
        absorb(area->vectors + 160, 256);
    }
    mprotect(area->trapped, sizeof area->trapped, PROT_READ);
    absorb(area->data, sizeof area->data);
    absorb(area->trapped, sizeof area->trapped);
    printf("%lu %016lx\n", seed, digest);
}

int main(int argc, char **argv)
{
    const struct sigaction fault = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    const struct itimerval timer = {{0, 1000}, {0, 1000}};

    if (argc != 3 ||
        !ZYAN_SUCCESS(
            ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64)) ||
        mmap(area, sizeof *area, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != area)
        return 2;
    sigaction(SIGSEGV, &fault, NULL);
    sigaction(SIGILL, &fault, NULL);
    sigaction(SIGFPE, &fault, NULL);
    sigaction(SIGBUS, &fault, NULL);
    signal(SIGALRM, on_timer);
    setitimer(ITIMER_REAL, &timer, NULL);
    for (uint64_t i = 0; i < strtoul(argv[2], NULL, 10); i++)
        run_seed(strtoul(argv[1], NULL, 10) + i);
    return 0;
}
