#include "shikari/record/java/agent/probed_class.h"

#include <stdlib.h>

enum {
    CONSTANT_COUNT_OFFSET = 8 /* after the magic number and the version */
};

enum constant_tag {
    TAG_TEXT = 1,
    TAG_LONG = 5,
    TAG_DOUBLE = 6,
    TAG_CLASS = 7,
    TAG_METHOD = 10,
    TAG_NAME_AND_TYPE = 12,
};

/* The entries that put_probe_constants() appends. */
enum added_constant {
    PROBES_NAME,
    PROBES,
    ENTER_NAME,
    ENTER_TYPE,
    ENTER_NAME_AND_TYPE,
    ENTER,
    LEAVE_NAME,
    LEAVE_TYPE,
    LEAVE_NAME_AND_TYPE,
    LEAVE,
    ADDED_CONSTANTS
};

struct rewrite {
    struct hpci_buffer *out;
    struct class_input in;
    struct constant_pool pool;
    _Atomic uint32_t *next_number;
    int32_t left_out;
};

static void put_numbers(struct hpci_buffer *out, const uint32_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put_number(out, 2, numbers[i]);
}

static void put_text(struct hpci_buffer *out, const char *text)
{
    put_number(out, 1, TAG_TEXT);
    put_number(out, 2, strlen(text));
    hpci_buffer_text(out, text);
}

static void put_class(struct hpci_buffer *out, uint32_t first, const char *name)
{
    put_text(out, name);
    put_number(out, 1, TAG_CLASS);
    put_number(out, 2, first);
}

static void put_method(struct hpci_buffer *out, uint32_t first, uint32_t class, const char *name,
                       const char *type)
{
    put_text(out, name);
    put_text(out, type);
    put_number(out, 1, TAG_NAME_AND_TYPE);
    put_numbers(out, (uint32_t[]){first, first + 1}, 2);
    put_number(out, 1, TAG_METHOD);
    put_numbers(out, (uint32_t[]){class, first + 2}, 2);
}

static void put_probe_constants(struct hpci_buffer *out, uint32_t first)
{
    put_class(out, first + PROBES_NAME, PROBE_CLASS);
    put_method(out, first + ENTER_NAME, first + PROBES, ENTER_PROBE, ENTER_PROBE_TYPE);
    put_method(out, first + LEAVE_NAME, first + PROBES, LEAVE_PROBE, LEAVE_PROBE_TYPE);
}

void probed_class_write_probes(struct hpci_buffer *out)
{
    enum {
        JAVA_8 = 52,
        PUBLIC_FINAL = 0x11,
        PUBLIC_STATIC_NATIVE = 0x109,
        OBJECT = 1 + ADDED_CONSTANTS + 1,
    };
    /* Flags, this class and its parent; no interfaces or fields, and two methods. */
    static const uint32_t class[] = {PUBLIC_FINAL, 1 + PROBES, OBJECT, 0, 0, 2};

    put_number(out, 4, 0xcafebabe);
    put_number(out, 4, JAVA_8);
    put_number(out, 2, OBJECT + 1);
    put_probe_constants(out, 1);
    put_class(out, OBJECT - 1, "java/lang/Object");
    put_numbers(out, class, sizeof class / sizeof *class);
    put_numbers(out, (uint32_t[]){PUBLIC_STATIC_NATIVE, 1 + ENTER_NAME, 1 + ENTER_TYPE, 0}, 4);
    put_numbers(out, (uint32_t[]){PUBLIC_STATIC_NATIVE, 1 + LEAVE_NAME, 1 + LEAVE_TYPE, 0}, 4);
    put_number(out, 2, 0);
}

/* Takes all up to the end of the constant pool. The caller frees the items. */
static struct constant_pool take_constants(struct class_input *in)
{
    static const uint8_t sizes[] = {[3] = 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, [15] = 3, 2, 4, 4, 2, 2};

    take_bytes(in, CONSTANT_COUNT_OFFSET);
    const uint32_t count = take_number(in, 2);
    const struct constant_pool pool = {count ? calloc(count, sizeof *pool.items) : NULL, count};
    in->failed |= !pool.items;
    for (uint32_t i = 1; i < count && !in->failed; i++) {
        const uint32_t tag = take_number(in, 1);
        if (tag == TAG_TEXT)
            pool.items[i] = take_bytes(in, take_number(in, 2));
        else if (tag < sizeof sizes && sizes[tag])
            pool.items[i] = take_bytes(in, sizes[tag]);
        else
            in->failed = true;
        i += tag == TAG_LONG || tag == TAG_DOUBLE;
    }
    return in->failed ? (struct constant_pool){pool.items, 0} : pool;
}

char *probed_class_name(const uint8_t *bytes, size_t size)
{
    struct class_input in = {bytes, size, false};
    const struct constant_pool pool = take_constants(&in);
    char *name = NULL;

    take_bytes(&in, 2);
    uint32_t index = take_number(&in, 2);
    if (index < pool.count && (index = take_number(&pool.items[index], 2)) < pool.count &&
        pool.items[index].left)
        name = strndup((const char *)pool.items[index].at, pool.items[index].left);
    free(pool.items);
    return name;
}

static bool put_probed_code(struct rewrite *rewrite, struct class_input code)
{
    const uint32_t first = rewrite->pool.count;
    const size_t start = rewrite->out->size;
    const struct code_probes probes = {&rewrite->pool, first + ENTER, first + LEAVE,
                                       atomic_fetch_add(rewrite->next_number, NUMBER_STEP)};

    if (probes.number < MAX_PROBED_METHODS && probed_code_write(rewrite->out, code, &probes))
        return true;
    hpci_buffer_truncate(rewrite->out, start);
    rewrite->left_out++;
    return false;
}

static void copy_attribute(struct rewrite *rewrite, bool of_method)
{
    struct class_input *const in = &rewrite->in;
    const uint32_t name = copy_number(rewrite->out, in, 2);
    const size_t size_at = put_number(rewrite->out, 4, 0);
    const struct class_input body = take_bytes(in, take_number(in, 4));
    const bool is_code = of_method && constant_is(&rewrite->pool, name, "Code");

    if (!is_code || !put_probed_code(rewrite, body))
        put_bytes(rewrite->out, body);
    set_size(rewrite->out, size_at);
}

static void copy_members(struct rewrite *rewrite, bool are_methods)
{
    struct class_input *const in = &rewrite->in;

    for (uint32_t members = copy_number(rewrite->out, in, 2); members && !in->failed; members--) {
        put_bytes(rewrite->out, take_bytes(in, 6)); /* flags, name and type */
        for (uint32_t count = copy_number(rewrite->out, in, 2); count && !in->failed; count--)
            copy_attribute(rewrite, are_methods);
    }
}

static void copy_class(struct rewrite *rewrite)
{
    struct class_input *const in = &rewrite->in;
    struct hpci_buffer *const out = rewrite->out;

    put_bytes(out, take_bytes(in, 6)); /* flags, this class and its parent */
    const size_t interfaces = copy_number(out, in, 2);
    put_bytes(out, take_bytes(in, 2 * interfaces));
    copy_members(rewrite, false);
    copy_members(rewrite, true);
    put_bytes(out, *in);
}

int32_t probed_class_write(struct hpci_buffer *out, const uint8_t *bytes, size_t size,
                           _Atomic uint32_t *next_number)
{
    struct rewrite rewrite = {.out = out, .in = {bytes, size, false}, .next_number = next_number};

    rewrite.pool = take_constants(&rewrite.in);
    const uint32_t count = rewrite.pool.count;
    const bool has_room = count && count + ADDED_CONSTANTS <= UINT16_MAX;
    if (has_room) {
        hpci_buffer_add(out, bytes, size - rewrite.in.left);
        set_number(out, CONSTANT_COUNT_OFFSET, 2, count + ADDED_CONSTANTS);
        put_probe_constants(out, count);
        copy_class(&rewrite);
    }
    free(rewrite.pool.items);
    return !has_room || rewrite.in.failed || out->failed ? -1 : rewrite.left_out;
}
