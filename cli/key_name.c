#include "cli/key_name.h"

#include "base/array.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum {
    LONGEST_NAME = 63,
    KEYSYM_F1 = 0xffbe,
    FUNCTION_KEYS = 24,
};

struct named {
    const char *name;
    uint32_t value;
};

static const struct named modifiers[] = {
    {"shift", 1 << 0}, {"ctrl", 1 << 2},  {"control", 1 << 2},
    {"alt", 1 << 3},   {"super", 1 << 6}, {"win", 1 << 6},
};

static const struct named keys[] = {
    {"space", ' '},     {"plus", '+'},      {"minus", '-'},        {"tab", 0xff09},
    {"return", 0xff0d}, {"enter", 0xff0d},  {"pause", 0xff13},     {"scroll_lock", 0xff14},
    {"escape", 0xff1b}, {"esc", 0xff1b},    {"home", 0xff50},      {"left", 0xff51},
    {"up", 0xff52},     {"right", 0xff53},  {"down", 0xff54},      {"page_up", 0xff55},
    {"end", 0xff57},    {"print", 0xff61},  {"page_down", 0xff56}, {"insert", 0xff63},
    {"menu", 0xff67},   {"delete", 0xffff}, {"backspace", 0xff08},
};

static uint32_t look_up(const struct named *table, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (hpci_same_name(table[i].name, name))
            return table[i].value;
    return 0;
}

static uint32_t find_keysym(const char *name)
{
    if (name[0] > ' ' && name[0] <= '~' && !name[1])
        return (uint32_t)hpci_lower(name[0]); /* an ASCII character is its own keysym */
    if (hpci_lower(name[0]) == 'f') {
        char *end;
        long number = strtol(name + 1, &end, 10);
        if (!*end && number >= 1 && number <= FUNCTION_KEYS)
            return (uint32_t)(KEYSYM_F1 + number - 1);
    }
    return look_up(keys, HPCI_COUNT_OF(keys), name);
}

static int bad_key(const char *text)
{
    return hpci_fail(EINVAL,
                     "'%s' is not a key; join any of ctrl, alt, shift and super to a character, "
                     "F1 to F24, or a name such as Pause, as in " CLI_DEFAULT_GLOBAL_KEY,
                     text);
}

int cli_key_parse(const char *text, struct cli_key *key)
{
    char copy[LONGEST_NAME + 1];
    *key = (struct cli_key){0};
    if (hpci_same_name(text, "none"))
        return 0;
    if (snprintf(copy, sizeof copy, "%s", text) > LONGEST_NAME)
        return bad_key(text);
    char *rest = copy;
    char *part = strsep(&rest, "+-");
    for (; rest; part = strsep(&rest, "+-")) {
        uint32_t mask = look_up(modifiers, HPCI_COUNT_OF(modifiers), hpci_trim(part));
        if (!mask)
            return bad_key(text);
        key->modifiers |= (uint16_t)mask;
    }
    key->keysym = find_keysym(hpci_trim(part));
    return key->keysym ? 0 : bad_key(text);
}
