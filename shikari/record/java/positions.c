#include "shikari/record/java/positions.h"

#include "cli/exit.h"
#include "shikari/store/memory.h"

#include <string.h>

enum {
    MOST_LEVELS = 128, /* of inlining; the outer ones beyond that are left out */
    NO_POSITION = 0,
};

static const char unnamed[] = "[jit]";

/* The address is a hash of the names and lines, so that two recordings of one JVM can be merged. */
static uint64_t add_position(struct jvm *jvm, uint64_t name_hash, struct jvm_position position)
{
    const uint64_t address =
        POSITION_BIT | hpci_hash_u64(name_hash + hpci_hash_u64(position.caller + position.line));
    uint64_t *number = must(hpci_map_slot(&jvm->position_numbers, address));

    if (!*number) {
        or_die(HPCI_PUSH(&jvm->positions, position));
        *number = jvm->positions.count;
    }
    return address;
}

static uint64_t add_stub(struct jvm *jvm, const char *name, uint64_t caller)
{
    const size_t index = (size_t)or_die(hpci_intern_text(&jvm->stub_names, name));

    return add_position(
        jvm, hpci_hash_bytes(name, strlen(name)),
        (struct jvm_position){.stub = hpci_intern_get(&jvm->stub_names, index), .caller = caller});
}

static uint64_t add_line(struct jvm *jvm, const struct method *method, int32_t bci, uint64_t caller)
{
    if (!method)
        return add_stub(jvm, unnamed, caller);
    return add_position(jvm, method->name_hash,
                        (struct jvm_position){.method = method,
                                              .line = method_line_at(method, bci),
                                              .caller = caller});
}

uint64_t position_in_method(struct jvm *jvm, const struct method *method, int32_t bci)
{
    const uint64_t key = method ? (uint64_t)method->index << 32 | (uint32_t)bci : UINT64_MAX;
    uint64_t *position = must(hpci_map_slot(&jvm->position_by_bci, key));

    if (*position == NO_POSITION)
        *position = add_line(jvm, method, bci, NO_POSITION);
    return *position;
}

static uint32_t scope_at(const struct jvm_code *code, uint64_t offset)
{
    uint32_t low = 0, high = code->about.range_count;

    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (code->ranges[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < code->about.range_count ? code->ranges[low].scope : JAVA_NO_SCOPE;
}

static uint64_t position_of_scope(struct jvm *jvm, struct jvm_code *code, uint32_t index,
                                  unsigned level)
{
    const struct java_scope *scope = &code->scopes[index];

    if (code->positions[index] == NO_POSITION) {
        const uint64_t caller = scope->caller < index && level + 1 < MOST_LEVELS
                                    ? position_of_scope(jvm, code, scope->caller, level + 1)
                                    : NO_POSITION;
        code->positions[index] = add_line(jvm, jvm_method(jvm, scope->method), scope->bci, caller);
    }
    return code->positions[index];
}

uint64_t position_in_code(struct jvm *jvm, struct jvm_code *code, uint64_t address)
{
    if (!code || code->name)
        return add_stub(jvm, code ? code->name : unnamed, NO_POSITION);
    const uint32_t scope = scope_at(code, address - code->about.start);
    if (scope >= code->about.scope_count)
        return position_in_method(jvm, jvm_method(jvm, code->about.method), -1);
    if (!code->positions)
        code->positions = NEW_ARRAY(uint64_t, code->about.scope_count);
    return position_of_scope(jvm, code, scope, 0);
}

static uint32_t add_text(struct catalog *catalog, const struct method *method,
                         void (*add)(const struct method *, struct hpci_buffer *))
{
    struct hpci_buffer text = {0};

    add(method, &text);
    or_die(hpci_buffer_status(&text));
    const uint32_t id = catalog_add_text(catalog, text.data);
    hpci_buffer_free(&text);
    return id;
}

static struct site make_site(struct catalog *catalog, uint32_t binary,
                             const struct jvm_position *position)
{
    const struct method *method = position->method;
    struct function function = {.binary = binary};

    if (!method) {
        function.name = catalog_add_text(catalog, position->stub);
        function.flags = strcmp(position->stub, unnamed) == 0 ? FUNCTION_UNNAMED : 0;
    } else {
        function.name = add_text(catalog, method, method_add_name);
        function.file = add_text(catalog, method, method_add_path);
        function.line = method_first_line(method);
    }
    return (struct site){.function = catalog_add_function(catalog, &function),
                         .file = function.file,
                         .line = position->line};
}

void position_name_frame(const struct jvm *jvm, struct catalog *catalog, uint32_t frame)
{
    const struct frame where = catalog->frames.items[frame];
    struct site sites[MOST_LEVELS];
    size_t first = MOST_LEVELS;

    for (const uint64_t *number = hpci_map_find(&jvm->position_numbers, where.address);
         number && first > 0;) {
        const struct jvm_position *position = &jvm->positions.items[*number - 1];
        sites[--first] = make_site(catalog, where.binary, position);
        number = hpci_map_find(&jvm->position_numbers, position->caller);
    }
    if (first < MOST_LEVELS)
        catalog_name_frame(catalog, frame, sites + first, MOST_LEVELS - first);
}
