/* Comparing and measuring text. Letter case is ASCII's and the encoding UTF-8, in any locale. */
#ifndef HPC_BASE_TEXT_H
#define HPC_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

/* Cuts the spaces off both ends, in place. */
char *hpci_trim(char *text);

static inline char hpci_lower(char character)
{
    return (char)(character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character);
}

bool hpci_starts_with(const char *text, const char *prefix);

/* These four ignore letter case. */
bool hpci_same_name(const char *a, const char *b);
bool hpci_name_starts_with(const char *text, const char *prefix);
bool hpci_name_ends_with(const char *text, const char *suffix);
bool hpci_name_contains(const char *text, const char *part);

/* The part after the last slash. */
const char *hpci_base_name(const char *path);

enum {
    HPCI_BAD_UTF8 = 0x110000
};

/* Takes one character off *text. A malformed byte is taken alone and gives HPCI_BAD_UTF8. */
uint32_t hpci_utf8_next(const char **text);

/* Terminal columns, for text that has been through hpci_escape_terminal(). */
size_t hpci_text_width(const char *text);

/* Appends such text, cut to `width` columns with "..." if it is wider. Returns the columns used. */
size_t hpci_text_fit(struct hpci_buffer *out, const char *text, size_t width);

/* The names nearest to a mistyped one. Set `wanted`, offer every candidate, then ask. */
enum {
    HPCI_NEAREST_COUNT = 3,
    HPCI_NEAREST_SIZE = 128
};

struct hpci_nearest {
    const char *wanted;
    size_t count;
    struct hpci_near_name {
        char name[HPCI_NEAREST_SIZE];
        size_t distance;
    } best[HPCI_NEAREST_COUNT];
    char hint[HPCI_NEAREST_COUNT * (HPCI_NEAREST_SIZE + 8) + 32];
};

void hpci_nearest_offer(struct hpci_nearest *nearest, const char *name);

/* "; did you mean a, b or c?", or "" when nothing was near. */
const char *hpci_nearest_hint(struct hpci_nearest *nearest);

#endif
