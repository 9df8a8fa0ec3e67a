/* Whether to measure and under which label, given every start and stop so far. <hpc/remote.h>
 * states the rules. A zeroed set has no open span. */
#ifndef CLI_SPANS_H
#define CLI_SPANS_H

#include "base/array.h"

/* One more displaces the oldest: a program that only ever starts needs no more memory. */
enum {
    CLI_MAX_SPANS = 16384
};

struct cli_span {
    int pid; /* both 0 for a span that the user opened */
    int tid;
    char *label;
};

struct cli_spans {
    HPCI_ARRAY(struct cli_span) open; /* oldest first */
};

/* Opens a span for a thread, in place of the user's. With tid 0, the user's in place of all. */
int cli_spans_start(struct cli_spans *spans, int pid, int tid, const char *label);

/* Ends the thread's newest span, or else the oldest of all. With tid 0, ends all. */
void cli_spans_stop(struct cli_spans *spans, int pid, int tid);

/* The label to measure under, or NULL to pause. */
const char *cli_spans_label(const struct cli_spans *spans);

void cli_spans_free(struct cli_spans *spans);

#endif
