#include "shikari/symbols/namer.h"

#include "base/text.h"
#include "cli/exit.h"
#include "shikari/store/memory.h"
#include "shikari/symbols/contents.h"
#include "shikari/symbols/demangle.h"
#include "shikari/symbols/generated.h"
#include "shikari/symbols/line_index.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_CODE_BYTES = 1 << 20, /* of one function; the rest is left out */
    X86_JUMP_BYTES = 5,
};

struct machine_function {
    uint64_t start, size;
    const char *symbol; /* or NULL */
    const char *module;
    bool is_stub;
};

/* An exported function of the x86 vDSO may be one jump to a body that has no symbol. */
static const char *vdso_body_name(struct binary *binary, uint64_t start)
{
    const struct symbol_table *table = binary_symbols(binary);
    for (uint32_t i = 0; i < table->symbols.count; i++) {
        const struct symbol *symbol = &table->symbols.items[i];
        uint8_t jump[X86_JUMP_BYTES];
        int32_t distance;
        if (symbol->end - symbol->start > 16 ||
            !binary_read(binary, symbol->end - sizeof jump, jump, sizeof jump) || jump[0] != 0xe9)
            continue;
        memcpy(&distance, jump + 1, sizeof distance);
        if (symbol->end + (uint64_t)distance == start)
            return symbol_table_find(table, symbol->start)->name;
    }
    return NULL;
}

/* The start has the tag of the address. */
static struct machine_function function_of_piece(const struct code_piece *piece, uint64_t address)
{
    return (struct machine_function){.start = address - piece_offset(piece, address),
                                     .size = piece->size,
                                     .symbol = piece->name};
}

static struct machine_function function_at(struct binary *binary, uint64_t address)
{
    if (binary->identity.kind == BINARY_JIT)
        address = untagged(address);
    const struct symbol *range = symbol_table_find(binary_stubs(binary), address);
    bool is_stub = range;
    if (!range)
        range = symbol_table_find(binary_symbols(binary), address);
    if (!range)
        range = symbol_table_find(binary_bounds(binary), address);
    if (!range)
        return (struct machine_function){.start = address};
    struct machine_function function = {range->start, range->end - range->start, range->name,
                                        range->module, is_stub};
    if (!function.symbol && binary->identity.kind == BINARY_VDSO)
        function.symbol = vdso_body_name(binary, function.start);
    return function;
}

static const char *keep_buffer(struct binary *binary, struct hpci_buffer *text)
{
    const char *kept = binaries_keep(binary->set, hpci_buffer_string(text));
    hpci_buffer_free(text);
    return kept;
}

static bool is_go(struct binary *binary, uint64_t address)
{
    const struct go_table *go = binary_go_table(binary);
    return go && go_table_covers(go, address);
}

/* In Go a dot begins a part of the name, such as main.cold, and only assembly code has a suffix. */
static void add_go_name(struct hpci_buffer *text, const char *symbol)
{
    static const char suffix[] = ".abi0";
    size_t dropped = hpci_name_ends_with(symbol, suffix) ? sizeof suffix - 1 : 0;
    hpci_buffer_add(text, symbol, strlen(symbol) - dropped);
}

static const char *function_name(struct binary *binary, const struct machine_function *function)
{
    struct hpci_buffer text = {0};
    enum binary_kind kind = binary->identity.kind;
    if (function->symbol && kind == BINARY_JIT)
        hpci_buffer_text(&text, function->symbol);
    else if (function->symbol && is_go(binary, function->start))
        add_go_name(&text, function->symbol);
    else if (function->symbol)
        demangle(&text, function->symbol);
    else if (kind == BINARY_JIT || kind == BINARY_KERNEL || kind == BINARY_UNKNOWN)
        /* A row for each address of code that nothing describes would only hide its sum. */
        hpci_buffer_text(&text, binary->identity.path);
    else
        hpci_buffer_printf(&text, "%s+0x%" PRIx64, hpci_base_name(binary->identity.path),
                           function->start);
    if (function->is_stub)
        hpci_buffer_text(&text, "@plt");
    return keep_buffer(binary, &text);
}

static uint32_t go_frames_at(struct binary *binary, uint64_t address, struct line_frame *frames)
{
    uint32_t depth = go_table_lines(binary->go, address, frames);
    for (struct line_frame *frame = frames; frame < frames + depth; frame++) {
        const char **texts[] = {&frame->function, &frame->file, &frame->definition_file};
        for (size_t i = 0; i < HPCI_COUNT_OF(texts); i++)
            if (*texts[i])
                *texts[i] = binaries_keep(binary->set, *texts[i]);
    }
    return depth;
}

/* The next address at which the line or the inlined function may change, or UINT64_MAX. */
static uint64_t next_change(struct binary *binary, const struct code_piece *piece, uint64_t address)
{
    if (piece) {
        const uint64_t offset = piece_offset(piece, address);
        return address - offset + piece_next_change(piece, offset);
    }
    struct line_index *lines = binary_lines(binary);
    if (lines)
        return line_index_next_change(lines, address);
    return is_go(binary, address) ? go_table_next_change(binary->go, address) : UINT64_MAX;
}

static uint32_t frames_at(struct binary *binary, const struct code_piece *piece, uint64_t address,
                          struct line_frame *frames)
{
    if (piece) {
        const struct piece_row row = piece_row_at(piece, piece_offset(piece, address));
        *frames = (struct line_frame){piece->name, row.file, piece->file, row.line, piece->line};
        return 1;
    }
    struct line_index *lines = binary_lines(binary);
    uint32_t depth = lines ? line_index_frames_at(lines, address, frames) : 0;
    if (!lines && is_go(binary, address))
        depth = go_frames_at(binary, address, frames);
    if (depth == 0)
        frames[depth++] = (struct line_frame){0};
    for (uint32_t i = 0; i + 1 < depth; i++)
        if (!frames[i].function)
            frames[i].function = "[inlined]";
    return depth;
}

void name_address(struct code_address where, struct address_name *name)
{
    struct binary *binary = where.binary;
    bool by_offset = binary->identity.kind == BINARY_UNREAD;
    uint64_t address = by_offset ? binary_address_at(binary, where.address) : where.address;
    /* Only the binary's own segments can turn an offset into an address. */
    bool is_known = !by_offset || binary->segments.count;
    const struct code_piece *piece = generated_piece(where);
    struct machine_function function =
        piece ? function_of_piece(piece, address) : function_at(binary, is_known ? address : 0);
    if (!function.size)
        function.start = address;

    name->start = function.start + (where.address - address);
    name->size = function.size;
    name->module = function.module ? binaries_keep(binary->set, function.module) : NULL;
    name->depth = frames_at(binary, piece, is_known ? address : 0, name->frames);
    struct line_frame *outer = &name->frames[name->depth - 1];
    name->has_symbol = function.symbol || outer->function;
    if (function.symbol || !outer->function)
        outer->function = function_name(binary, &function);
}

static bool is_same_line(const struct code_line *a, const struct code_line *b)
{
    return a->file == b->file && a->line == b->line && a->inlined == b->inlined &&
           a->outer_file == b->outer_file && a->outer_line == b->outer_line;
}

static void read_lines(struct binary *binary, const struct code_piece *piece,
                       struct function_code *code)
{
    HPCI_ARRAY(struct code_line) rows = {0};
    for (uint64_t at = code->start; at - code->start < code->size;
         at = next_change(binary, piece, at)) {
        struct line_frame frames[INLINE_DEPTH_MAX];
        const struct line_frame *outer = &frames[frames_at(binary, piece, at, frames) - 1];
        struct code_line row = {.address = at,
                                .file = frames->file,
                                .line = frames->line,
                                .inlined = outer != frames ? frames->function : NULL,
                                .outer_file = outer->file,
                                .outer_line = outer->line};
        if (rows.count ? !is_same_line(&row, &rows.items[rows.count - 1]) : row.file != NULL)
            or_die(HPCI_PUSH(&rows, row));
    }
    code->lines = rows.items;
    code->line_count = rows.count;
}

void function_code_read_lines(struct binary *binary, struct function_code *code)
{
    read_lines(binary, NULL, code);
}

/* What would be the target, if a call or jump began at `at`; or 0. x86 code is not decoded: a false
 * guess that hits the start of a function is rare, and only adds a name that nothing uses. */
static uint64_t guess_target(uint16_t machine, const struct function_code *code, uint64_t at)
{
    const uint8_t *bytes = code->bytes + at;
    uint64_t left = code->size - at;
    int32_t word;
    if (machine == EM_AARCH64) {
        if (at % 4 || left < 4)
            return 0;
        memcpy(&word, bytes, sizeof word);
        uint64_t distance = (((uint64_t)word & 0x3ffffff) ^ 0x2000000) - 0x2000000;
        return (word & 0x7c000000) == 0x14000000 ? code->start + at + 4 * distance : 0;
    }
    if (left >= 2 && bytes[0] == 0xeb)
        return code->start + at + 2 + (uint64_t)(int8_t)bytes[1];
    /* The byte before the distance: call, jmp, a conditional jump, or an operand based on rip. */
    if (left < 5 ||
        !((bytes[0] & 0xfe) == 0xe8 || (bytes[0] & 0xf0) == 0x80 || (bytes[0] & 0xc7) == 0x05))
        return 0;
    memcpy(&word, bytes + 1, sizeof word);
    return code->start + at + 5 + (uint64_t)word;
}

static const char *target_name(struct binary *binary, uint64_t target)
{
    const struct symbol *slot = symbol_table_find(binary_slots(binary), target);
    if (slot)
        return function_name(binary, &(struct machine_function){.symbol = slot->name});
    struct machine_function function = function_at(binary, target);
    return function.size && function.start == target ? function_name(binary, &function) : NULL;
}

static int by_address(const void *left, const void *right)
{
    return HPCI_COMPARE(((const struct code_target *)left)->address,
                        ((const struct code_target *)right)->address);
}

/* Generated code calls what was there when it was made, in whichever generation. */
static const char *piece_target_name(struct binary *binary, const struct code_piece *caller,
                                     uint64_t target)
{
    const struct code_piece *callee = generated_callee(binary, caller, untagged(target));
    return callee && callee->start == untagged(target) ? callee->name : NULL;
}

static void read_targets(struct binary *binary, const struct code_piece *piece,
                         struct function_code *code)
{
    struct hpci_map seen = {0};
    HPCI_ARRAY(struct code_target) targets = {0};
    for (uint64_t at = 0; at < code->size; at++) {
        uint64_t target = guess_target(binary->identity.machine, code, at);
        if (!target || target - code->start - 1 < code->size - 1 || hpci_map_find(&seen, target))
            continue;
        hpci_map_put(&seen, target, 0);
        const char *name =
            piece ? piece_target_name(binary, piece, target) : target_name(binary, target);
        if (name)
            or_die(HPCI_PUSH(&targets, (struct code_target){target, name}));
    }
    hpci_map_free(&seen);
    hpci_sort(targets.items, targets.count, sizeof *targets.items, by_address);
    code->targets = targets.items;
    code->target_count = targets.count;
}

int function_code_read(struct code_address where, struct function_code *code)
{
    struct binary *binary = where.binary;
    *code = (struct function_code){0};
    const struct code_piece *piece = generated_piece(where);
    if (piece ? !piece->bytes : !binary->file.elf || binary->identity.kind == BINARY_UNREAD)
        return -ENOENT;
    struct machine_function function =
        piece ? function_of_piece(piece, where.address) : function_at(binary, where.address);
    code->start = function.start;
    code->size = function.size < MAX_CODE_BYTES ? function.size : MAX_CODE_BYTES;
    code->bytes = new_zeroed(code->size, 1);
    if (piece) {
        memcpy(code->bytes, piece->bytes, code->size);
    } else if (!code->size || !binary_read(binary, code->start, code->bytes, code->size)) {
        function_code_release(code);
        return -ENOENT;
    }
    read_lines(binary, piece, code);
    read_targets(binary, piece, code);
    return 0;
}

void function_code_release(struct function_code *code)
{
    free(code->bytes);
    free(code->lines);
    free(code->targets);
    *code = (struct function_code){0};
}
