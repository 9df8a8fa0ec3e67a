#include "base/text.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>

static const char SPACES[] = " \t\r\n\f\v";

char *hpci_trim(char *text)
{
    text += strspn(text, SPACES);
    size_t length = strlen(text);
    while (length && strchr(SPACES, text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

bool hpci_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool hpci_name_starts_with(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (hpci_lower(*text) != hpci_lower(*prefix))
            return false;
    return true;
}

bool hpci_same_name(const char *a, const char *b)
{
    return hpci_name_starts_with(a, b) && a[strlen(b)] == '\0';
}

bool hpci_name_ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text);

    return length >= strlen(suffix) && hpci_same_name(text + length - strlen(suffix), suffix);
}

bool hpci_name_contains(const char *text, const char *part)
{
    while (!hpci_name_starts_with(text, part))
        if (!*text++)
            return false;
    return true;
}

const char *hpci_base_name(const char *path)
{
    const char *const slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

uint32_t hpci_utf8_next(const char **text)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t *const bytes = (const uint8_t *)(*text)++;

    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
        return HPCI_BAD_UTF8;
    const size_t more = bytes[0] < 0xe0 ? 1 : bytes[0] < 0xf0 ? 2 : 3;
    uint32_t character = bytes[0] & (0x3fU >> more);
    for (size_t i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return HPCI_BAD_UTF8;
        character = character << 6 | (bytes[i] & 0x3fU);
    }
    if (character < smallest[more] || character > 0x10ffff || character >> 11 == 0xd800 >> 11)
        return HPCI_BAD_UTF8;
    *text += more;
    return character;
}

static locale_t utf8_locale;

static void open_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static size_t character_width(uint32_t character)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (character < 0x80)
        return 1;
    pthread_once(&once, open_utf8_locale);
    const locale_t before = uselocale(utf8_locale);
    const int width = wcwidth((wchar_t)character);
    uselocale(before);
    return width < 0 ? 1 : (size_t)width;
}

size_t hpci_text_width(const char *text)
{
    size_t width = 0;

    while (*text)
        width += character_width(hpci_utf8_next(&text));
    return width;
}

size_t hpci_text_fit(struct hpci_buffer *out, const char *text, size_t width)
{
    const size_t dots = hpci_text_width(text) <= width ? 0 : width < 3 ? width : 3;
    const char *end = text;
    size_t used = dots;

    for (const char *next = text; *next; end = next) {
        const size_t more = character_width(hpci_utf8_next(&next));
        if (used + more > width)
            break;
        used += more;
    }
    hpci_buffer_add(out, text, (size_t)(end - text));
    hpci_buffer_repeat(out, ".", dots);
    return used;
}
