#include "shikari/browse/help.h"

#include "base/array.h"
#include "base/buffer.h"
#include "shikari/store/honesty.h"

#include <string.h>
#include <sys/param.h>

/* Lines that start in the first column are headings. */
static const char *const keys[] = {
    "Views",
    "  f h t Tab  flat, heavy, tree, the next    w      the next weight",
    "  Right Left open or close a branch         e      open all below",
    "  p          jump down the hot path         / n N  search, next, previous",
    "  Enter a    annotated code                 q      quit",
    "Mining, on the selected row",
    "  c C        charge the function, or its library, to callers",
    "  o O        focus on the function, or its library",
    "  K D        keep, or drop, the stacks that hold the function",
    "  L          flatten its library            s      charge system libraries",
    "  r          collapse recursion             u      undo the last step",
    "Annotated code",
    "  Enter      follow a call or a branch      Left   go back",
    "  p n N      hottest, next, previous cost   m      source, assembly or both",
    "Stack depth over time",
    "  g          go to the chart; there, Left, Right, < and > move",
    "  Space      start a range                  Enter  keep only that range",
};

struct page {
    struct band band;
    int line; /* counted from the band's top, so negative above it */
};

static void add_line(struct page *page, const char *text, attr_t style)
{
    if (page->line >= 0 && page->line < page->band.height) {
        screen_row(page->band.top + page->line, A_NORMAL);
        screen_text(text, style);
    }
    page->line++;
}

static void add_warning(void *page, const char *text)
{
    struct hpci_buffer line = {0};

    add_line(page, "Warning", A_BOLD);
    while (*text) {
        size_t word = strcspn(text, " ");

        if (line.size && line.size + word + 2 > (size_t)COLS) {
            add_line(page, hpci_buffer_string(&line), A_NORMAL);
            hpci_buffer_truncate(&line, 0);
        }
        hpci_buffer_text(&line, line.size ? " " : "  ");
        hpci_buffer_add(&line, text, word);
        text += word + strspn(text + word, " ");
    }
    add_line(page, hpci_buffer_string(&line), A_NORMAL);
    hpci_buffer_free(&line);
}

/* Returns the line after the last. */
static int lay_out(const struct recording *recording, struct page page)
{
    for (size_t i = 0; i < HPCI_COUNT_OF(keys); i++)
        add_line(&page, keys[i], keys[i][0] == ' ' ? A_NORMAL : A_BOLD);
    if (*recording->damage)
        add_warning(&page, "The file is damaged or cut short; only part of it could be read.");
    honesty_each(recording, add_warning, &page);
    return page.line;
}

void help_draw(const struct recording *recording, struct band band, int *first)
{
    int count = lay_out(recording, (struct page){{0, 0}, 0});

    *first = MAX(MIN(*first, count - band.height), 0);
    lay_out(recording, (struct page){band, -*first});
}
