#include "shikari/symbols/v8.h"

#include "base/buffer.h"
#include "base/text.h"
#include "cli/exit.h"

#include <ctype.h>
#include <string.h>

enum {
    /* What an allocator writes into a block that it gets back: two links, or up to four. */
    USUALLY_LOST = 16,
    AT_MOST_LOST = 32,
    LAST_LOST = 8, /* and its size, at the end */
    MAX_SEARCHED_SCRIPTS = 4096,
};

void v8_scripts_free(struct v8_scripts *scripts)
{
    HPCI_ARRAY_FREE(&scripts->all);
    hpci_map_free(&scripts->by_name);
}

/* A module is named by a URL, in which a space is "%20". */
static const char *file_of_script(struct code_table *table, const char *name)
{
    static const char scheme[] = "file://";
    if (!hpci_starts_with(name, scheme))
        return name;
    struct hpci_buffer path = {0};
    for (const char *at = name + sizeof scheme - 1; *at && *at != '?' && *at != '#'; at++) {
        char character = *at;
        if (*at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            character = (char)strtoul((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        hpci_buffer_char(&path, character);
    }
    const char *file = code_table_keep(table, hpci_buffer_string(&path), path.size);
    hpci_buffer_free(&path);
    return file;
}

/* Where ":NUMBER" begins, if that is what comes before `end`; or NULL. */
static const char *number_before(const char *text, const char *end)
{
    const char *colon = end ? memrchr(text, ':', (size_t)(end - text)) : NULL;
    return colon && colon + 1 < end && colon + 1 + strspn(colon + 1, "0123456789") == end ? colon
                                                                                          : NULL;
}

/* Both a function's name, such as "get size", and a path may hold spaces. */
static const char *space_before_script(const char *name, const char *end)
{
    const char *last = NULL;
    for (const char *at = name; (at = memchr(at, ' ', (size_t)(end - at))); last = at++)
        if (at[1] == '/' || hpci_starts_with(at, " file:"))
            return at;
    return last;
}

bool v8_split_name(const char *name, struct v8_name *parts)
{
    parts->position = number_before(name, number_before(name, name + strlen(name)));
    const char *space = parts->position ? space_before_script(name, parts->position) : NULL;
    parts->script = space ? space + 1 : NULL;
    return space;
}

struct v8_script v8_place(struct v8_scripts *scripts, struct code_table *table,
                          struct code_piece *piece)
{
    struct v8_name name;
    if (!v8_split_name(piece->name, &name) || name.script == name.position)
        return (struct v8_script){0};
    const size_t length = (size_t)(name.position - name.script);
    const char *kept = code_table_keep(table, name.script, length);
    uint64_t *known = must(hpci_map_slot(&scripts->by_name, (uintptr_t)kept));
    if (!*known) {
        or_die(HPCI_PUSH(&scripts->all,
                         (struct v8_script){kept, file_of_script(table, kept), length}));
        *known = scripts->all.count;
    }
    piece->file = scripts->all.items[*known - 1].file;
    piece->line = (uint32_t)strtoul(name.position + 1, NULL, 10);
    return scripts->all.items[*known - 1];
}

static bool fits(const struct v8_script *script, const char *bytes, size_t least, size_t most,
                 size_t lost, size_t lost_at_end)
{
    const size_t length = script->length;
    if (!script->name || length < least || length > most)
        return false;
    return length <= lost + lost_at_end ||
           memcmp(script->name + lost, bytes + lost, length - lost - lost_at_end) == 0;
}

const char *v8_file_of(const struct v8_scripts *scripts, struct v8_script own, const char *bytes,
                       size_t least, size_t most)
{
    if (fits(&own, bytes, least, most, USUALLY_LOST, 0))
        return own.file;
    /* A length alone may confirm a guess, but is too little to search by. */
    const uint32_t count = scripts->all.count;
    for (uint32_t i = 0; least > USUALLY_LOST && i < count && i < MAX_SEARCHED_SCRIPTS; i++)
        if (fits(&scripts->all.items[count - 1 - i], bytes, least, most, USUALLY_LOST, 0))
            return scripts->all.items[count - 1 - i].file;
    return fits(&own, bytes, least, most, AT_MOST_LOST, LAST_LOST) ? own.file : NULL;
}
