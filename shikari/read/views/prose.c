#include "shikari/read/views/prose.h"

#include "base/escape.h"
#include "base/table.h"
#include "base/text.h"

#include <string.h>

enum {
    FILE_WIDTH = 100,
    INDENT = 2
};

size_t prose_width(FILE *out)
{
    size_t width = hpci_terminal_width(fileno(out));
    return width ? width : FILE_WIDTH;
}

static void put_words(FILE *out, char *rest)
{
    /* In a file a sentence stays on one line, where grep finds it. */
    size_t width = hpci_terminal_width(fileno(out)), used = 0;
    for (const char *word; (word = strsep(&rest, " "));) {
        size_t needed = hpci_text_width(word);
        if (width && used > INDENT && used + 1 + needed > width) {
            fprintf(out, "\n%*s", INDENT - 1, "");
            used = INDENT - 1;
        }
        fprintf(out, "%s%s", used ? " " : "", word);
        used += (used ? 1 : 0) + needed;
    }
    fputc('\n', out);
}

void prose(FILE *out, const char *format, ...)
{
    struct hpci_buffer text = {0}, safe = {0};
    va_list arguments;
    va_start(arguments, format);
    hpci_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    hpci_escape_terminal(&safe, hpci_buffer_string(&text));
    put_words(out, safe.data);
    hpci_buffer_free(&text);
    hpci_buffer_free(&safe);
}

void prose_line(FILE *out, const char *text)
{
    struct hpci_buffer safe = {0}, line = {0};
    hpci_escape_terminal(&safe, text);
    hpci_text_fit(&line, hpci_buffer_string(&safe), prose_width(out));
    fprintf(out, "%s\n", hpci_buffer_string(&line));
    hpci_buffer_free(&safe);
    hpci_buffer_free(&line);
}
