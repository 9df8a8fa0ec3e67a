/* Each probe's size is a multiple of 4, so the padding of switches stays right. Probes use no local
 * variable and add no branch, so the verifier's frames only move. */
#include "shikari/record/java/agent/probed_code.h"

#include <stdlib.h>

enum {
    LEAVE_PROBE_BYTES = 4,
    MAX_CODE_BYTES = 65535,
};

enum opcode {
    NOP = 0x00,
    BIPUSH = 0x10,
    SIPUSH = 0x11,
    IINC = 0x84,
    IFEQ = 0x99,
    JSR = 0xa8,
    TABLESWITCH = 0xaa,
    LOOKUPSWITCH = 0xab,
    IRETURN = 0xac,
    RETURN = 0xb1,
    INVOKESTATIC = 0xb8,
    WIDE = 0xc4,
    IFNULL = 0xc6,
    JSR_W = 0xc9,
};

enum frame_type {
    ONE_ITEM = 64, /* the types below twice this hold their own distance */
    ONE_ITEM_EXTENDED = 247,
    SAME_EXTENDED = 251,
    FULL_FRAME = 255,
};

enum {
    ITEM_OBJECT = 7,
    ITEM_UNINITIALIZED = 8,
};

struct move {
    struct hpci_buffer *out;
    struct class_input code;
    /* By old index, and one for the end: the new index, or 0 inside an instruction. That of a
     * return is its probe's. */
    uint16_t *indexes;
    bool failed;
};

static bool is_return(uint32_t opcode)
{
    return opcode >= IRETURN && opcode <= RETURN;
}

static bool is_branch(uint32_t opcode)
{
    return (opcode >= IFEQ && opcode <= JSR) || (opcode >= IFNULL && opcode <= JSR_W);
}

static size_t switch_padding(size_t index)
{
    return 3 - index % 4;
}

/* Returns 0 for what is no instruction. */
static size_t instruction_size(struct class_input code, size_t index)
{
    static const char sizes[] = "11111111111111112323322222111111" /* 0x00 */
                                "11111111111111111111112222211111" /* 0x20 */
                                "11111111111111111111111111111111" /* 0x40 */
                                "11111111111111111111111111111111" /* 0x60 */
                                "11113111111111111111111113333333" /* 0x80 */
                                "33333333320011111133333335532311" /* 0xa0 */
                                "3311043355";
    take_bytes(&code, index);
    const uint32_t opcode = take_number(&code, 1);

    if (opcode == WIDE)
        return take_number(&code, 1) == IINC ? 6 : 4;
    if (opcode != TABLESWITCH && opcode != LOOKUPSWITCH)
        return opcode <= JSR_W ? (size_t)(sizes[opcode] - '0') : 0;
    const size_t to_default = 1 + switch_padding(index);
    take_bytes(&code, switch_padding(index) + 4);
    const uint32_t first = take_number(&code, 4);
    if (opcode == LOOKUPSWITCH)
        return to_default + 8 + 8 * (size_t)first;
    return to_default + 16 + 4 * (size_t)(take_number(&code, 4) - first);
}

static bool find_new_indexes(struct move *move)
{
    size_t index = 0, added = ENTER_PROBE_BYTES;

    for (size_t size = 1; size && index < move->code.left; index += size) {
        move->indexes[index] = (uint16_t)(index + added);
        added += is_return(move->code.at[index]) ? LEAVE_PROBE_BYTES : 0;
        size = instruction_size(move->code, index);
    }
    move->indexes[move->code.left] = (uint16_t)(index + added);
    return index == move->code.left && index + added <= MAX_CODE_BYTES;
}

static uint32_t new_index(struct move *move, uint32_t index)
{
    if (index <= move->code.left && move->indexes[index])
        return move->indexes[index];
    move->failed = true;
    return 0;
}

/* For debug information, in which what begins with the method covers the first probe too. */
static uint32_t new_start(struct move *move, uint32_t index)
{
    return index ? new_index(move, index) : 0;
}

static void move_index(struct move *move, struct class_input *in)
{
    put_number(move->out, 2, new_index(move, take_number(in, 2)));
}

static void move_target(struct move *move, uint32_t from, struct class_input *in, size_t width)
{
    const uint32_t raw = take_number(in, width);
    const uint32_t to = from + (width == 2 ? (uint32_t)(int16_t)raw : raw);
    const int32_t distance = (int32_t)new_index(move, to) - move->indexes[from];

    move->failed |= width == 2 && distance != (int16_t)distance;
    put_number(move->out, width, (uint32_t)distance);
}

static void move_switch(struct move *move, uint32_t index, struct class_input *in, bool has_keys)
{
    put_bytes(move->out, take_bytes(in, switch_padding(index)));
    move_target(move, index, in, 4);
    put_bytes(move->out, take_bytes(in, has_keys ? 4 : 8));
    while (in->left) {
        if (has_keys)
            copy_number(move->out, in, 4);
        move_target(move, index, in, 4);
    }
}

static void put_instruction(struct hpci_buffer *out, enum opcode opcode, uint32_t operand)
{
    put_number(out, 1, opcode);
    put_number(out, opcode == BIPUSH ? 1 : 2, operand);
}

static void move_code(struct move *move, const struct code_probes *probes)
{
    struct hpci_buffer *const out = move->out;

    put_number(out, 4, move->indexes[move->code.left]);
    put_instruction(out, BIPUSH, probes->number >> 15);
    put_instruction(out, SIPUSH, probes->number & INT16_MAX);
    put_instruction(out, INVOKESTATIC, probes->enter);
    for (struct class_input rest = move->code; rest.left;) {
        const uint32_t index = (uint32_t)(move->code.left - rest.left);
        struct class_input in = take_bytes(&rest, instruction_size(move->code, index));
        if (is_return(*in.at)) {
            put_instruction(out, INVOKESTATIC, probes->leave);
            put_number(out, 1, NOP);
        }
        const uint32_t opcode = copy_number(out, &in, 1);
        if (is_branch(opcode))
            move_target(move, index, &in, in.left);
        else if (opcode == TABLESWITCH || opcode == LOOKUPSWITCH)
            move_switch(move, index, &in, opcode == LOOKUPSWITCH);
        else
            put_bytes(out, in);
    }
}

uint32_t probed_code_number(const uint8_t *code, size_t size)
{
    if (size <= ENTER_PROBE_BYTES || code[0] != BIPUSH || code[2] != SIPUSH ||
        code[5] != INVOKESTATIC)
        return UINT32_MAX;
    return (uint32_t)code[1] << 15 | (uint32_t)code[3] << 8 | code[4];
}

static void move_handler(struct move *move, struct class_input *in)
{
    for (int i = 0; i < 3; i++)
        move_index(move, in);
    copy_number(move->out, in, 2);
}

static void move_line(struct move *move, struct class_input *in)
{
    put_number(move->out, 2, new_start(move, take_number(in, 2)));
    copy_number(move->out, in, 2);
}

static void move_variable(struct move *move, struct class_input *in)
{
    const uint32_t start = take_number(in, 2);

    put_number(move->out, 2, new_start(move, start));
    put_number(move->out, 2, new_index(move, start + take_number(in, 2)) - new_start(move, start));
    put_bytes(move->out, take_bytes(in, 6));
}

static void move_item(struct move *move, struct class_input *in)
{
    const uint32_t tag = copy_number(move->out, in, 1);

    if (tag == ITEM_OBJECT)
        copy_number(move->out, in, 2);
    else if (tag == ITEM_UNINITIALIZED)
        move_index(move, in);
}

typedef void row_mover(struct move *move, struct class_input *in);

static void move_table(struct move *move, struct class_input *in, row_mover *move_row)
{
    for (uint32_t count = copy_number(move->out, in, 2); count && !in->failed; count--)
        move_row(move, in);
}

/* A frame gives its distance from the last, which may grow, so all take their extended form. */
static void move_frames(struct move *move, struct class_input *in)
{
    uint32_t next = 0, new_next = 0;

    for (uint32_t count = copy_number(move->out, in, 2); count && !in->failed; count--) {
        uint32_t type = take_number(in, 1);
        const uint32_t index = next + (type < 2 * ONE_ITEM ? type % ONE_ITEM : take_number(in, 2));
        if (type < 2 * ONE_ITEM)
            type = type < ONE_ITEM ? SAME_EXTENDED : ONE_ITEM_EXTENDED;
        put_number(move->out, 1, type);
        put_number(move->out, 2, new_index(move, index) - new_next);
        next = index + 1;
        new_next = new_index(move, index) + 1;
        if (type == FULL_FRAME) {
            move_table(move, in, move_item);
            move_table(move, in, move_item);
        } else if (type == ONE_ITEM_EXTENDED) {
            move_item(move, in);
        } else {
            for (; type > SAME_EXTENDED; type--)
                move_item(move, in);
        }
    }
}

/* Returns false for an attribute that a running program cannot see, which is dropped. */
static bool move_attribute(struct move *move, struct class_input *in,
                           const struct constant_pool *pool)
{
    const size_t start = move->out->size;
    const uint32_t name = copy_number(move->out, in, 2);
    const size_t size_at = put_number(move->out, 4, 0);
    struct class_input body = take_bytes(in, take_number(in, 4));

    if (constant_is(pool, name, "StackMapTable")) {
        move_frames(move, &body);
    } else if (constant_is(pool, name, "LineNumberTable")) {
        move_table(move, &body, move_line);
    } else if (constant_is(pool, name, "LocalVariableTable") ||
               constant_is(pool, name, "LocalVariableTypeTable")) {
        move_table(move, &body, move_variable);
    } else {
        hpci_buffer_truncate(move->out, start);
        return false;
    }
    set_size(move->out, size_at);
    move->failed |= body.failed || body.left;
    return true;
}

static void move_attributes(struct move *move, struct class_input *in,
                            const struct constant_pool *pool)
{
    const size_t count_at = put_number(move->out, 2, 0);
    uint32_t kept = 0;

    for (uint32_t count = take_number(in, 2); count && !in->failed; count--)
        kept += move_attribute(move, in, pool);
    set_number(move->out, count_at, 2, kept);
}

bool probed_code_write(struct hpci_buffer *out, struct class_input in,
                       const struct code_probes *probes)
{
    const uint32_t stack_size = take_number(&in, 2);

    put_number(out, 2, stack_size < 2 ? 2 : stack_size);
    copy_number(out, &in, 2);
    struct move move = {out, take_bytes(&in, take_number(&in, 4)), NULL, false};
    if (!move.code.left || move.code.left > MAX_CODE_BYTES)
        return false;
    move.indexes = calloc(move.code.left + 1, sizeof *move.indexes);
    move.failed = !move.indexes || !find_new_indexes(&move);
    if (!move.failed) {
        move_code(&move, probes);
        move_table(&move, &in, move_handler);
        move_attributes(&move, &in, probes->pool);
    }
    free(move.indexes);
    return !move.failed && !in.failed && !in.left;
}
