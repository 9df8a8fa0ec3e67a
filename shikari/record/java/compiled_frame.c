#include "shikari/record/java/compiled_frame.h"

#include <string.h>

enum {
    SLOT = 8,
    LONGEST_ENTRY = 256, /* the checks of the receiver's class and such come before the prologue */
};

#define PUSH_FP "\x55"
#define POP_FP "\x5d"
#define RETURN "\xc3"
#define COPY_SP "\x48\x8b\xec"
#define SUBTRACT_8_BITS "\x48\x83\xec"
#define SUBTRACT_32_BITS "\x48\x81\xec"
#define STORE_FP "\x48\x89"
#define POLL_8_BITS "\x49\x3b\x67" /* compares the stack pointer with a field of the thread */
#define POLL_32_BITS "\x49\x3b\xa7"

/* An offset that has wrapped round matches nothing. */
static bool has_bytes(const struct jvm_code *code, uint64_t offset, const void *bytes, size_t size)
{
    return offset < code->about.size && code->about.size - offset >= size &&
           memcmp(code->bytes + offset, bytes, size) == 0;
}

static bool has(const struct jvm_code *code, uint64_t offset, const char *bytes)
{
    return has_bytes(code, offset, bytes, strlen(bytes));
}

/* The length of an instruction that takes `amount` from the stack pointer, or 0. */
static uint64_t subtracts(const struct jvm_code *code, uint64_t offset, uint32_t amount)
{
    if (has(code, offset, SUBTRACT_32_BITS) && has_bytes(code, offset + 3, &amount, 4))
        return 7;
    return amount < 128 && has(code, offset, SUBTRACT_8_BITS) &&
                   has_bytes(code, offset + 3, &amount, 1)
               ? 4
               : 0;
}

/* Either the frame pointer is pushed and the rest of the frame subtracted, or the whole frame is
 * subtracted and the frame pointer stored in it. Returns whether `offset` is before the end. */
static bool find_in_prologue(const struct jvm_code *code, uint64_t offset,
                             struct compiled_frame *frame)
{
    const uint32_t bytes = code->about.frame_bytes;

    for (uint64_t at = 0; at < LONGEST_ENTRY; at++) {
        const uint64_t rest = at + 1 + (has(code, at + 1, COPY_SP) ? 3 : 0);
        if (has(code, at, PUSH_FP) && subtracts(code, rest, bytes - 2 * SLOT)) {
            *frame = (struct compiled_frame){offset > at ? SLOT : 0, offset > at};
            return offset <= rest;
        }
        const uint64_t length = subtracts(code, at, bytes - SLOT);
        if (length && has(code, at + length, STORE_FP)) {
            *frame = (struct compiled_frame){offset > at ? bytes - SLOT : 0, false};
            return offset <= at + length;
        }
    }
    return false;
}

static bool follows_epilogue(const struct jvm_code *code, uint64_t offset)
{
    return has(code, offset, RETURN) || has(code, offset - 1, POP_FP POLL_8_BITS) ||
           has(code, offset - 1, POP_FP POLL_32_BITS) ||
           has(code, offset - 5, POP_FP POLL_8_BITS) || has(code, offset - 8, POP_FP POLL_32_BITS);
}

struct compiled_frame compiled_frame_at(const struct jvm_code *code, uint64_t offset)
{
    struct compiled_frame frame;

    if (code->about.frame_bytes < 2 * SLOT || follows_epilogue(code, offset))
        return (struct compiled_frame){0, false};
    if (has(code, offset, POP_FP))
        return (struct compiled_frame){SLOT, true};
    if (offset < LONGEST_ENTRY + 16 && find_in_prologue(code, offset, &frame))
        return frame;
    return (struct compiled_frame){code->about.frame_bytes - SLOT, true};
}

/* A direct call, or one through a register, with or without a displacement. */
bool compiled_follows_call(const struct jvm_code *code, uint64_t offset)
{
    static const uint8_t lengths[] = {2, 3, 6};

    for (size_t i = 0; i < sizeof lengths && offset <= code->about.size; i++)
        if (has(code, offset - lengths[i], "\xff") &&
            (code->bytes[offset - lengths[i] + 1] & 0x38) == 0x10)
            return true;
    return has(code, offset - 5, "\xe8");
}
