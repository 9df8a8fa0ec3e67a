#include "base/escape.h"

#include <string.h>

#include "base/number.h"
#include "base/text.h"

/* Appends a character's replacement and returns true, or returns false to keep it. */
typedef bool (*replacer)(struct hpci_buffer *out, uint32_t character);

static void escape(struct hpci_buffer *out, const char *text, replacer replace, const char *slash)
{
    hpci_buffer_add(out, "", 0);
    while (*text) {
        const char *const start = text;
        const uint32_t character = hpci_utf8_next(&text);
        if (character == HPCI_BAD_UTF8)
            hpci_buffer_printf(out, "%sx%02x", slash, (uint8_t)*start);
        else if (!replace(out, character))
            hpci_buffer_add(out, start, (size_t)(text - start));
    }
}

/* Control codes, and the characters that break a line, reorder it or are barred from XML. */
static bool is_control(uint32_t c)
{
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069) || c == 0xfffe || c == 0xffff;
}

static bool replace_space(struct hpci_buffer *out, uint32_t character)
{
    if (character != '\n' && character != '\t' && character != '\r')
        return false;
    hpci_buffer_text(out, character == '\n' ? "\\n" : character == '\t' ? "\\t" : "\\r");
    return true;
}

static bool replace_control(struct hpci_buffer *out, uint32_t character)
{
    if (!is_control(character))
        return false;
    if (!replace_space(out, character))
        hpci_buffer_printf(out, character < 0x80 ? "\\x%02x" : "\\u%04x", character);
    return true;
}

void hpci_escape_terminal(struct hpci_buffer *out, const char *text)
{
    escape(out, text, replace_control, "\\");
}

static bool replace_csv(struct hpci_buffer *out, uint32_t character)
{
    if (character == '"')
        hpci_buffer_text(out, "\"\"");
    return character == '"';
}

static bool replace_csv_and_control(struct hpci_buffer *out, uint32_t character)
{
    return replace_csv(out, character) || replace_control(out, character);
}

/* What a spreadsheet may trim from the start of a field: controls, spaces and a byte order mark. */
static bool is_blank(uint32_t c)
{
    return c <= ' ' || c == 0xa0 || (c >= 0x2000 && c <= 0x200b) || c == 0x3000 || c == 0xfeff;
}

static const char *skip_blanks(const char *text)
{
    for (const char *next = text; *next && is_blank(hpci_utf8_next(&next));)
        text = next;
    return text;
}

static bool reads_as_formula(const char *text)
{
    const char *const first = *text == '\t' || *text == '\r' ? text : skip_blanks(text);
    const char *end;

    if (!*first || !strchr("=+-@\t\r", *first))
        return false;
    hpci_strtod(first, &end);
    return *end != '\0';
}

void hpci_escape_csv(struct hpci_buffer *out, const char *text, bool for_terminal)
{
    const bool padded = *text && (*text == ' ' || text[strlen(text) - 1] == ' ');
    const char *const quote = padded || strpbrk(text, ",\"\r\n") ? "\"" : "";

    hpci_buffer_text(out, quote);
    if (reads_as_formula(text))
        hpci_buffer_char(out, '\'');
    escape(out, text, for_terminal ? replace_csv_and_control : replace_csv, "\\");
    hpci_buffer_text(out, quote);
}

static bool replace_json(struct hpci_buffer *out, uint32_t character)
{
    if (character == '"' || character == '\\')
        hpci_buffer_text(out, character == '"' ? "\\\"" : "\\\\");
    else if (!is_control(character) && character != '<')
        return false;
    else if (!replace_space(out, character))
        hpci_buffer_printf(out, "\\u%04x", character);
    return true;
}

void hpci_escape_json(struct hpci_buffer *out, const char *text)
{
    hpci_buffer_char(out, '"');
    escape(out, text, replace_json, "\\\\");
    hpci_buffer_char(out, '"');
}

static bool replace_xml(struct hpci_buffer *out, uint32_t character)
{
    static const char *const entities[] = {
        ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;", ['\''] = "&#39;"};

    if (character > '>' || !entities[character])
        return replace_control(out, character);
    hpci_buffer_text(out, entities[character]);
    return true;
}

void hpci_escape_xml(struct hpci_buffer *out, const char *text)
{
    escape(out, text, replace_xml, "\\");
}
