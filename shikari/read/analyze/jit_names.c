#include "shikari/read/analyze/jit_names.h"

#include "base/buffer.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/read/analyze/keys.h"
#include "shikari/store/memory.h"
#include "shikari/symbols/python.h"
#include "shikari/symbols/v8.h"

#include <ctype.h>
#include <string.h>

struct jit_name {
    struct hpci_buffer function, library;
    bool library_is_source;
};

/* "TYPE PACKAGE.CLASS.METHOD(PARAMETERS)" */
static bool read_java(const char *name, struct jit_name *out)
{
    const char *const start = name + strcspn(name, " (:");
    if (*start != ' ' || !hpci_name_ends_with(name, ")"))
        return false;
    const char *const parameters = start + 1 + strcspn(start + 1, " (:");
    const char *const method = memrchr(start, '.', (size_t)(parameters - start));
    if (*parameters != '(' || !method)
        return false;
    const char *const class = memrchr(start, '.', (size_t)(method - start));
    hpci_buffer_text(&out->function, name);
    if (class)
        hpci_buffer_add(&out->library, start + 1, (size_t)(class - start - 1));
    else
        hpci_buffer_text(&out->library, "[default package]");
    return true;
}

const char *jit_names_after_tier(const char *name)
{
    const char *at = name;
    while (isalpha((unsigned char)*at))
        at++;
    if (at == name || *at != ':' || !at[1] || !strchr("*~^+", at[1]))
        return NULL;
    return at + 2 + (at[2] == '\'');
}

/* "KIND:TIER NAME SCRIPT:LINE:COLUMN". The position tells a script's namesakes apart. */
static bool read_node(const char *name, struct jit_name *out)
{
    const char *const own = jit_names_after_tier(name);
    struct v8_name parts;
    if (!own || !v8_split_name(own, &parts))
        return false;
    const int length = (int)(parts.script - own - 1);
    hpci_buffer_printf(&out->function, "JS:%.*s%s%s", length, own, length ? "" : "anonymous",
                       parts.position);
    if (parts.script == parts.position)
        hpci_buffer_text(&out->library, "[eval]");
    hpci_buffer_add(&out->library, parts.script, (size_t)(parts.position - parts.script));
    return true;
}

/* "py::NAME:FILE" */
static bool read_python(const char *name, struct jit_name *out)
{
    const char *const colon =
        hpci_starts_with(name, PYTHON_PREFIX) ? strchr(name + strlen(PYTHON_PREFIX), ':') : NULL;
    if (!colon || !colon[1])
        return false;
    hpci_buffer_add(&out->function, name, (size_t)(colon - name));
    hpci_buffer_text(&out->library, colon + 1);
    out->library_is_source = true;
    return true;
}

/* Fills `renamed`, if the function has a name of one of those kinds. */
static bool rename_function(struct catalog *catalog, uint32_t id, struct function *renamed)
{
    const char *const name = catalog_function_name(catalog, id);
    struct image binary = catalog->binaries.items[catalog->functions.items[id].binary];
    struct jit_name parts = {0};
    if (binary.kind != IMAGE_JIT ||
        !(read_python(name, &parts) || read_node(name, &parts) || read_java(name, &parts)))
        return false;
    binary.path = catalog_add_text(catalog, hpci_buffer_string(&parts.library));
    *renamed = catalog->functions.items[id];
    renamed->binary = catalog_add_binary(catalog, &binary);
    renamed->name = catalog_add_text(catalog, hpci_buffer_string(&parts.function));
    if (parts.library_is_source && !renamed->file)
        renamed->file = binary.path;
    hpci_buffer_free(&parts.function);
    hpci_buffer_free(&parts.library);
    return true;
}

void jit_names_apply(struct catalog *catalog)
{
    const uint32_t count = catalog->functions.count;
    struct function *const merged = NEW_ARRAY(struct function, count);
    uint32_t *const replacements = NEW_ARRAY(uint32_t, count);
    struct keys keys = {0};

    for (uint32_t i = 0; i < count; i++) {
        struct function renamed;
        if (!rename_function(catalog, i, &renamed))
            continue;
        const uint32_t at = keys_add(&keys, renamed.binary, renamed.name, 0);
        /* A tier may come without its source. */
        if (!merged[at].file)
            merged[at] = renamed;
        replacements[i] = at + 1;
    }
    for (uint32_t i = 0; i < count; i++)
        replacements[i] =
            replacements[i] ? catalog_add_function(catalog, &merged[replacements[i] - 1]) : i;
    if (keys.all.count)
        catalog_replace_functions(catalog, replacements, count);
    keys_free(&keys);
    free(replacements);
    free(merged);
}
