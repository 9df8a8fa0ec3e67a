#include "shikari/record/java/jvm.h"

#include "base/text.h"
#include "cli/exit.h"
#include "shikari/store/memory.h"

#include <string.h>
#include <sys/param.h>

enum {
    OVERHEAD = 128 /* bytes that the indexes take for a record, roughly */
};

static void code_free(struct jvm_code *code)
{
    if (code)
        free(code->positions);
    free(code);
}

void jvm_free(struct jvm *jvm)
{
    HPCI_EACH(method, &jvm->methods)
        free(*method);
    HPCI_EACH(code, &jvm->codes)
        code_free(*code);
    HPCI_EACH(code, &jvm->replaced)
        code_free(*code);
    HPCI_ARRAY_FREE(&jvm->replaced);
    HPCI_ARRAY_FREE(&jvm->methods);
    HPCI_ARRAY_FREE(&jvm->codes);
    hpci_map_free(&jvm->by_id);
    hpci_map_free(&jvm->by_address);
    hpci_map_free(&jvm->position_by_bci);
    ranges_free(&jvm->code);
    ranges_free(&jvm->stub_groups);
    HPCI_ARRAY_FREE(&jvm->positions);
    hpci_map_free(&jvm->position_numbers);
    hpci_intern_free(&jvm->stub_names);
}

static const struct method *find_method(const struct jvm *jvm, const struct hpci_map *map,
                                        uint64_t key)
{
    const uint64_t *index = key ? hpci_map_find(map, key) : NULL;

    return index ? jvm->methods.items[*index] : NULL;
}

const struct method *jvm_method(const struct jvm *jvm, uint64_t id)
{
    return find_method(jvm, &jvm->by_id, id);
}

const struct method *jvm_method_at(const struct jvm *jvm, uint64_t address)
{
    const struct method *method = find_method(jvm, &jvm->by_address, address);

    while (method && method->older && method->described > jvm->time)
        method = method->older;
    return method;
}

static void add_method(struct jvm *jvm, uint64_t time, const void *body, size_t size)
{
    struct method *method = method_parse(body, size);
    const struct method *old = method ? jvm_method(jvm, method->about.id) : NULL;

    if (!method || (old && memcmp(&old->about, &method->about, sizeof old->about) == 0)) {
        free(method);
        return;
    }
    method->described = time;
    method->older = find_method(jvm, &jvm->by_address, method->about.address);
    method->index = jvm->methods.count;
    or_die(HPCI_PUSH(&jvm->methods, method));
    or_die(hpci_map_put(&jvm->by_id, method->about.id, method->index));
    or_die(hpci_map_put(&jvm->by_address, method->about.address, method->index));
    jvm->bytes += size + OVERHEAD;
}

static bool parse_compiled(struct jvm_code *code, const char *rest, size_t size)
{
    const struct java_code *about = &code->about;
    const uint64_t scope_bytes = (uint64_t)about->scope_count * sizeof *code->scopes;
    const uint64_t range_bytes = (uint64_t)about->range_count * sizeof *code->ranges;

    if (scope_bytes + range_bytes + about->size > size)
        return false;
    code->scopes = (const struct java_scope *)rest;
    code->ranges = (const struct java_range *)(rest + scope_bytes);
    code->bytes = (const uint8_t *)rest + scope_bytes + range_bytes;
    return true;
}

static enum jvm_code_kind kind_of_stub(const char *name)
{
    if (strcmp(name, "Interpreter") == 0)
        return JVM_INTERPRETER;
    if (hpci_name_starts_with(name, "cont_") || hpci_name_starts_with(name, "cont "))
        return JVM_THAW;
    if (hpci_starts_with(name, "flush_icache"))
        return JVM_NATIVE_LEAF;
    return strcmp(name, "call_stub") == 0 || hpci_starts_with(name, "upcall_stub") ? JVM_ENTRY
                                                                                   : JVM_STUB;
}

static struct jvm_code *parse_code(const char *body, size_t size)
{
    if (size < sizeof(struct java_code))
        return NULL;
    const size_t rest_size = size - sizeof(struct java_code);
    struct jvm_code *code = must(malloc(sizeof *code + rest_size + 1));
    char *rest = memcpy(code + 1, body + sizeof code->about, rest_size);

    rest[rest_size] = '\0';
    *code = (struct jvm_code){.unloaded = UINT64_MAX, .record_size = size};
    memcpy(&code->about, body, sizeof code->about);
    if (!code->about.method) {
        code->name = rest;
        code->kind = kind_of_stub(rest);
    }
    if (code->about.start + code->about.size > code->about.start &&
        (code->name || parse_compiled(code, rest, rest_size)))
        return code;
    free(code);
    return NULL;
}

void jvm_set_time(struct jvm *jvm, uint64_t time)
{
    size_t kept = 0;

    jvm->time = time;
    HPCI_EACH(code, &jvm->replaced) {
        if ((*code)->unloaded >= time) {
            jvm->replaced.items[kept++] = *code;
        } else {
            jvm->bytes -= (*code)->record_size;
            code_free(*code);
        }
    }
    jvm->replaced.count = kept;
}

static void replace_code(struct jvm *jvm, struct ranges *ranges, struct range added)
{
    for (struct range *old; (old = ranges_find(ranges, added.start, added.end));) {
        struct jvm_code *code = jvm->codes.items[old->name];
        code->unloaded = MIN(code->unloaded, added.since);
        or_die(HPCI_PUSH(&jvm->replaced, code));
        jvm->codes.items[old->name] = NULL;
        jvm->bytes -= OVERHEAD - sizeof(void *);
        ranges_remove(ranges, old);
    }
    ranges_replace(ranges, added);
}

static bool is_stub_within(const struct jvm *jvm, const struct range *inner,
                           const struct range *outer)
{
    return jvm->codes.items[inner->name]->name && jvm->codes.items[outer->name]->name &&
           inner->start >= outer->start && inner->end <= outer->end &&
           inner->end - inner->start < outer->end - outer->start;
}

/* HotSpot reports both its single stubs and the blocks that hold them, in either order. */
static void add_code(struct jvm *jvm, struct jvm_code *code)
{
    const struct range added = {.start = code->about.start,
                                .end = code->about.start + code->about.size,
                                .since = code->loaded,
                                .name = jvm->codes.count};
    struct range *old = ranges_find(&jvm->code, added.start, added.end);

    or_die(HPCI_PUSH(&jvm->codes, code));
    jvm->bytes += code->record_size + OVERHEAD;
    if (old && is_stub_within(jvm, old, &added)) {
        replace_code(jvm, &jvm->stub_groups, added);
        return;
    }
    if (old && is_stub_within(jvm, &added, old)) {
        replace_code(jvm, &jvm->stub_groups, *old);
        ranges_remove(&jvm->code, old);
    }
    replace_code(jvm, &jvm->code, added);
}

/* The code stays, for samples from before. */
static void unload(struct jvm *jvm, uint64_t start, uint64_t time)
{
    const struct range *range = ranges_at(&jvm->code, start);

    if (range && range->start == start && !jvm->codes.items[range->name]->name)
        jvm->codes.items[range->name]->unloaded = time;
}

void jvm_take(struct jvm *jvm, const struct java_record *record, const void *body)
{
    const size_t size = record->size - sizeof *record;
    struct jvm_code *code;
    uint64_t start;

    jvm->is_full |= jvm->bytes + size > JVM_MAX_BYTES;
    if (record->kind == JAVA_READY && size >= sizeof jvm->ready) {
        memcpy(&jvm->ready, body, sizeof jvm->ready);
        jvm->is_ready = true;
    } else if (record->kind == JAVA_UNLOAD && size >= sizeof start) {
        memcpy(&start, body, sizeof start);
        unload(jvm, start, record->time);
    } else if (record->kind == JAVA_METHOD && !jvm->is_full) {
        add_method(jvm, record->time, body, size);
    } else if (record->kind == JAVA_CODE && !jvm->is_full && (code = parse_code(body, size))) {
        code->loaded = record->time;
        add_code(jvm, code);
    }
}

/* Most return addresses have been seen before, which spares them the search. A stub may be
 * a block of them, in which another has been reported since. */
static struct jvm_code *latest_code_at(struct jvm *jvm, uint64_t address)
{
    uint32_t *recent = &jvm->recent[hpci_hash_u64(address >> 6) >> (64 - JVM_RECENT_BITS)];
    struct jvm_code *code = *recent < jvm->codes.count ? jvm->codes.items[*recent] : NULL;

    if (code && address - code->about.start < code->about.size && code->kind != JVM_STUB)
        return code;
    const struct range *range = ranges_at(&jvm->code, address);
    if (range)
        *recent = range->name;
    else
        range = ranges_at(&jvm->stub_groups, address);
    return range ? jvm->codes.items[range->name] : NULL;
}

/* Code runs before it is reported, so it is the first there that had not been unloaded by then. */
struct jvm_code *jvm_code_at(struct jvm *jvm, uint64_t address)
{
    struct jvm_code *code = latest_code_at(jvm, address);

    for (size_t i = 0; (!code || code->loaded > jvm->time) && i < jvm->replaced.count; i++) {
        struct jvm_code *old = jvm->replaced.items[i];
        if (address - old->about.start < old->about.size && jvm->time <= old->unloaded)
            return old;
    }
    if (code && jvm->time <= code->unloaded)
        return code;
    jvm->has_missed |= address >= jvm->ready.code_start && address < jvm->ready.code_end;
    return NULL;
}
