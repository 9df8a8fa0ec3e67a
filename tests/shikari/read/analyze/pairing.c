/* Which functions of two builds are the same. */
#include "shikari/read/analyze/pairing.h"
#include "base/array.h"
#include "tests/support/unit.h"

struct example {
    const char *path, *build_id, *name;
    const char *code; /* for a function with no symbol */
};

static uint32_t add(struct catalog *catalog, const struct example *example)
{
    const struct image image = {.path = catalog_add_text(catalog, example->path),
                                .build_id = catalog_add_text(catalog, example->build_id)};
    const struct function function = {.binary = catalog_add_binary(catalog, &image),
                                      .name = catalog_add_text(catalog, example->name),
                                      .flags = example->code ? FUNCTION_UNNAMED : 0};
    uint32_t id = catalog_add_function(catalog, &function);
    if (example->code)
        catalog_add_code(catalog, &(struct code){.function = id,
                                                 .size = (uint32_t)strlen(example->code),
                                                 .bytes = (const uint8_t *)example->code});
    return id;
}

static const char loop[] = "push; call 1111; ret", moved_loop[] = "push; call 2222; ret";
static const char other[] = "quite another thing!";

static const struct {
    struct example sides[SIDE_COUNT];
    bool is_pair;
} cases[] = {
    {{{"/a/app", "01", "work", NULL}, {"/b/app", "02", "work.constprop.0.isra.0", NULL}}, true},
    {{{"/a/slow", "01", "f(int)", NULL}, {"/a/fast", "02", "f(int) [clone .cold]", NULL}}, true},
    {{{"libz.so.1.2", "01", "inflate", NULL}, {"libz.so.1.3", "02", "inflate", NULL}}, true},
    {{{"app", "01", "a::b::h0123456789abcdef", NULL},
      {"app", "02", "a::b::hfedcba9876543210", NULL}},
     true},
    {{{"app", "01", "main.sort", NULL}, {"app", "02", "main.partition", NULL}}, false},
    {{{"app", "01", "init", NULL}, {"libboth.so", "02", "init", NULL}}, false},
    {{{"app", "01", "app+0x10", loop}, {"copy", "01", "copy+0x10", ""}}, true},
    {{{"app", "01", "app+0x10", loop}, {"app", "02", "app+0x90", moved_loop}}, true},
    {{{"app", "01", "app+0x10", loop}, {"app", "02", "app+0x10", other}}, false},
    {{{"app", "01", "app+0x10", loop}, {"app", "01", "app+0x90", moved_loop}}, false},
};

TEST_EACH(functions_pair_across_a_rebuild, HPCI_COUNT_OF(cases))
{
    struct catalog old, new;
    struct pairing pairing;
    catalog_init(&old);
    catalog_init(&new);
    add(&old, &(struct example){"libboth.so", "03", "shared", NULL});
    add(&new, &(struct example){"libboth.so", "03", "shared", NULL});
    uint32_t before = add(&old, &cases[_i].sides[SIDE_OLD]),
             after = add(&new, &cases[_i].sides[SIDE_NEW]);
    pair_functions((const struct catalog *[]){&old, &new}, &pairing);
    ck_assert_int_eq(pairing.numbers[SIDE_OLD][before] == pairing.numbers[SIDE_NEW][after],
                     cases[_i].is_pair);
    pairing_free(&pairing);
    catalog_free(&old);
    catalog_free(&new);
}
