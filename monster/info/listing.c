#include "monster/info/listing.h"

#include "base/escape.h"
#include "base/table.h"
#include "base/text.h"
#include "cli/exit.h"

#include <hpc/common.h>
#include <string.h>
#include <unistd.h>

enum {
    WIDEST_PARAGRAPH = 100
};

bool listing_wants_json(const char *format)
{
    if (!hpci_same_name(format, "json") && !hpci_same_name(format, "table"))
        die("--format takes table or json here, not '%s'", format);
    return hpci_same_name(format, "json");
}

/* A `command` is kept whole, to be copied. */
static size_t word_length(const char *text)
{
    const char *const close = *text == '`' ? strchr(text + 1, '`') : NULL;
    const size_t quoted = close ? (size_t)(close - text) : 0;

    return quoted + strcspn(text + quoted, " ");
}

void listing_paragraph(struct hpci_buffer *out, const char *lead, const char *text)
{
    const size_t terminal = hpci_terminal_width(STDOUT_FILENO);
    const size_t width = terminal && terminal < WIDEST_PARAGRAPH ? terminal : WIDEST_PARAGRAPH;
    const size_t indent = strlen(lead);
    struct hpci_buffer safe = {0};
    size_t column = indent;

    hpci_escape_terminal(&safe, text);
    hpci_buffer_text(out, lead);
    for (const char *word = hpci_buffer_string(&safe); *word; word += strspn(word, " ")) {
        const size_t length = word_length(word);
        if (column > indent && column + 1 + length >= width) {
            hpci_buffer_char(out, '\n');
            hpci_buffer_repeat(out, " ", indent);
            column = indent;
        }
        hpci_buffer_printf(out, "%s%.*s", column > indent ? " " : "", (int)length, word);
        column += length + (column > indent);
        word += length;
    }
    hpci_buffer_char(out, '\n');
    hpci_buffer_free(&safe);
}

const char *listing_cause(void)
{
    const char *cause = hpc_last_error();

    for (size_t word; (word = strcspn(cause, " ")) && cause[word] && cause[word - 1] == ':';)
        cause += word + 1;
    return cause;
}

int listing_finish(struct hpci_buffer *out)
{
    or_die(hpci_buffer_status(out));
    fputs(hpci_buffer_string(out), stdout);
    hpci_buffer_free(out);
    return finish_stdout(0);
}
