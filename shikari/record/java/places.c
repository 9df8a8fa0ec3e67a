#include "shikari/record/java/places.h"

#include "cli/exit.h"
#include "shikari/store/memory.h"

enum {
    MOST_LEVELS = 128, /* of inlining; the outer ones beyond that are left out */
    NO_PLACE = 0,
};

static const char unnamed[] = "[jit]";

/* Its number is one more than its index. */
struct place {
    uint32_t is_stub;
    uint32_t index; /* of the method, or of the stub's name */
    uint32_t line;
    uint32_t caller; /* the place at which it was inlined */
};

static uint32_t add_place(struct jvm *jvm, struct place place)
{
    return 1 + (uint32_t)or_die(hpci_intern_bytes(&jvm->places, &place, sizeof place));
}

static uint32_t add_stub(struct jvm *jvm, const char *name, uint32_t caller)
{
    const uint32_t index = (uint32_t)or_die(hpci_intern_text(&jvm->stub_names, name));

    return add_place(jvm, (struct place){.is_stub = true, .index = index, .caller = caller});
}

static uint32_t add_line(struct jvm *jvm, const struct method *method, int32_t bci, uint32_t caller)
{
    if (!method)
        return add_stub(jvm, unnamed, caller);
    return add_place(jvm, (struct place){.index = method->index,
                                         .line = method_line_at(method, bci),
                                         .caller = caller});
}

uint64_t place_in_method(struct jvm *jvm, const struct method *method, int32_t bci)
{
    const uint64_t key = method ? (uint64_t)method->index << 32 | (uint32_t)bci : UINT64_MAX;
    uint64_t *place = must(hpci_map_slot(&jvm->place_by_bci, key));

    if (*place == NO_PLACE)
        *place = add_line(jvm, method, bci, NO_PLACE);
    return PLACE_BIT | *place;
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

static uint32_t place_of_scope(struct jvm *jvm, struct jvm_code *code, uint32_t index,
                               unsigned level)
{
    const struct java_scope *scope = &code->scopes[index];

    if (code->places[index] == NO_PLACE) {
        const uint32_t caller = scope->caller < index && level + 1 < MOST_LEVELS
                                    ? place_of_scope(jvm, code, scope->caller, level + 1)
                                    : NO_PLACE;
        code->places[index] = add_line(jvm, jvm_method(jvm, scope->method), scope->bci, caller);
    }
    return code->places[index];
}

uint64_t place_in_code(struct jvm *jvm, struct jvm_code *code, uint64_t address)
{
    if (!code || code->name)
        return PLACE_BIT | add_stub(jvm, code ? code->name : unnamed, NO_PLACE);
    const uint32_t scope = scope_at(code, address - code->about.start);
    if (scope >= code->about.scope_count)
        return place_in_method(jvm, jvm_method(jvm, code->about.method), -1);
    if (!code->places)
        code->places = NEW_ARRAY(uint32_t, code->about.scope_count);
    return PLACE_BIT | place_of_scope(jvm, code, scope, 0);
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

static struct site make_site(const struct jvm *jvm, struct catalog *catalog, uint32_t binary,
                             const struct place *place)
{
    struct function function = {.binary = binary};

    if (place->is_stub) {
        function.name = catalog_add_text(catalog, hpci_intern_get(&jvm->stub_names, place->index));
        function.flags = function.name == catalog_add_text(catalog, unnamed) ? FUNCTION_UNNAMED : 0;
    } else {
        const struct method *method = jvm->methods.items[place->index];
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

    for (uint64_t number = where.address & ~PLACE_BIT;
         number - 1 < jvm->places.all.count && first > 0;) {
        const struct place *place = (const struct place *)hpci_intern_get(&jvm->places, number - 1);
        sites[--first] = make_site(jvm, catalog, where.binary, place);
        number = place->caller;
    }
    if (first < MOST_LEVELS)
        catalog_name_frame(catalog, frame, sites + first, MOST_LEVELS - first);
}
