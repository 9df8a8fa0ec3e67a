#include "shikari/record/java/places.h"

#include "cli/exit.h"
#include "shikari/store/memory.h"

#include <string.h>

enum {
    MOST_LEVELS = 128, /* of inlining; the outer ones beyond that are left out */
    NO_PLACE = 0,
};

static const char unnamed[] = "[jit]";

/* The address is a hash of the names and lines, so that two recordings of one JVM can be merged. */
static uint64_t add_place(struct jvm *jvm, uint64_t name_hash, struct jvm_place place)
{
    const uint64_t address =
        PLACE_BIT | hpci_hash_u64(name_hash + hpci_hash_u64(place.caller + place.line));
    uint64_t *number = must(hpci_map_slot(&jvm->place_numbers, address));

    if (!*number) {
        or_die(HPCI_PUSH(&jvm->places, place));
        *number = jvm->places.count;
    }
    return address;
}

static uint64_t add_stub(struct jvm *jvm, const char *name, uint64_t caller)
{
    const size_t index = (size_t)or_die(hpci_intern_text(&jvm->stub_names, name));

    return add_place(
        jvm, hpci_hash_bytes(name, strlen(name)),
        (struct jvm_place){.stub = hpci_intern_get(&jvm->stub_names, index), .caller = caller});
}

static uint64_t add_line(struct jvm *jvm, const struct method *method, int32_t bci, uint64_t caller)
{
    if (!method)
        return add_stub(jvm, unnamed, caller);
    return add_place(jvm, method->name_hash,
                     (struct jvm_place){
                         .method = method, .line = method_line_at(method, bci), .caller = caller});
}

uint64_t place_in_method(struct jvm *jvm, const struct method *method, int32_t bci)
{
    const uint64_t key = method ? (uint64_t)method->index << 32 | (uint32_t)bci : UINT64_MAX;
    uint64_t *place = must(hpci_map_slot(&jvm->place_by_bci, key));

    if (*place == NO_PLACE)
        *place = add_line(jvm, method, bci, NO_PLACE);
    return *place;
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

static uint64_t place_of_scope(struct jvm *jvm, struct jvm_code *code, uint32_t index,
                               unsigned level)
{
    const struct java_scope *scope = &code->scopes[index];

    if (code->places[index] == NO_PLACE) {
        const uint64_t caller = scope->caller < index && level + 1 < MOST_LEVELS
                                    ? place_of_scope(jvm, code, scope->caller, level + 1)
                                    : NO_PLACE;
        code->places[index] = add_line(jvm, jvm_method(jvm, scope->method), scope->bci, caller);
    }
    return code->places[index];
}

uint64_t place_in_code(struct jvm *jvm, struct jvm_code *code, uint64_t address)
{
    if (!code || code->name)
        return add_stub(jvm, code ? code->name : unnamed, NO_PLACE);
    const uint32_t scope = scope_at(code, address - code->about.start);
    if (scope >= code->about.scope_count)
        return place_in_method(jvm, jvm_method(jvm, code->about.method), -1);
    if (!code->places)
        code->places = NEW_ARRAY(uint64_t, code->about.scope_count);
    return place_of_scope(jvm, code, scope, 0);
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
                             const struct jvm_place *place)
{
    const struct method *method = place->method;
    struct function function = {.binary = binary};

    if (!method) {
        function.name = catalog_add_text(catalog, place->stub);
        function.flags = strcmp(place->stub, unnamed) == 0 ? FUNCTION_UNNAMED : 0;
    } else {
        function.name = add_text(catalog, method, method_add_name);
        function.file = add_text(catalog, method, method_add_path);
        function.line = method_first_line(method);
    }
    return (struct site){.function = catalog_add_function(catalog, &function),
                         .file = function.file,
                         .line = place->line};
}

void place_name_frame(const struct jvm *jvm, struct catalog *catalog, uint32_t frame)
{
    const struct frame where = catalog->frames.items[frame];
    struct site sites[MOST_LEVELS];
    size_t first = MOST_LEVELS;

    for (const uint64_t *number = hpci_map_find(&jvm->place_numbers, where.address);
         number && first > 0;) {
        const struct jvm_place *place = &jvm->places.items[*number - 1];
        sites[--first] = make_site(catalog, where.binary, place);
        number = hpci_map_find(&jvm->place_numbers, place->caller);
    }
    if (first < MOST_LEVELS)
        catalog_name_frame(catalog, frame, sites + first, MOST_LEVELS - first);
}
