#include "cli/spans.h"

#include "base/error.h"

#include <string.h>

static void remove_span(struct cli_spans *spans, size_t index)
{
    struct cli_span *span = &spans->open.items[index];
    free(span->label);
    memmove(span, span + 1, (--spans->open.count - index) * sizeof *span);
}

static void remove_all(struct cli_spans *spans)
{
    HPCI_EACH(span, &spans->open)
        free(span->label);
    spans->open.count = 0;
}

int cli_spans_start(struct cli_spans *spans, int pid, int tid, const char *label)
{
    if (tid == 0 || (spans->open.count && spans->open.items[0].tid == 0))
        remove_all(spans);
    if (spans->open.count == CLI_MAX_SPANS)
        remove_span(spans, 0);
    char *copy = strdup(label);
    if (copy && HPCI_PUSH(&spans->open, (struct cli_span){pid, tid, copy}) == 0)
        return 0;
    free(copy);
    return hpci_fail_memory();
}

void cli_spans_stop(struct cli_spans *spans, int pid, int tid)
{
    if (tid == 0 || spans->open.count == 0) {
        remove_all(spans);
        return;
    }
    size_t index = spans->open.count - 1;
    while (index > 0 &&
           (spans->open.items[index].pid != pid || spans->open.items[index].tid != tid))
        index--;
    remove_span(spans, index);
}

const char *cli_spans_label(const struct cli_spans *spans)
{
    return spans->open.count ? spans->open.items[spans->open.count - 1].label : NULL;
}

void cli_spans_free(struct cli_spans *spans)
{
    remove_all(spans);
    HPCI_ARRAY_FREE(&spans->open);
}
