#include "shikari/read/browse/pane.h"

#include "base/buffer.h"

#include <string.h>

void pane_line(struct pane *pane, const char *text, attr_t style)
{
    if (pane->line >= 0 && pane->line < pane->band.height) {
        screen_row(pane->band.top + pane->line, A_NORMAL);
        screen_text(text, style);
    }
    pane->line++;
}

void pane_paragraph(struct pane *pane, const char *lead, const char *text)
{
    struct hpci_buffer line = {0};

    hpci_buffer_text(&line, lead);
    while (*text) {
        size_t word = strcspn(text, " ");

        if (line.size + 1 + word >= (size_t)COLS) {
            pane_line(pane, hpci_buffer_string(&line), A_NORMAL);
            hpci_buffer_truncate(&line, 0);
            hpci_buffer_char(&line, ' ');
        }
        hpci_buffer_char(&line, ' ');
        hpci_buffer_add(&line, text, word);
        text += word + strspn(text + word, " ");
    }
    pane_line(pane, hpci_buffer_string(&line), A_NORMAL);
    hpci_buffer_free(&line);
}
