/* A run for people: its rows or its graphs, then histograms, the summary and the caveats. On a
 * terminal that watches a run, fast rows are merged and graphs are redrawn as they grow. */
#ifndef MONSTER_OUTPUT_DISPLAY_H
#define MONSTER_OUTPUT_DISPLAY_H

#include "monster/output/choice.h"
#include "monster/output/stream.h"

struct display_opts {
    struct stream *stream;
    struct digest *digest;
    const struct choice *graphs, *histograms;
    bool is_live;    /* a terminal that is watching the run */
    bool no_rows;    /* nothing before the end */
    bool rows_saved; /* every row also goes to a file */
};

struct display;

/* What the options point at must outlive the display. */
struct display *display_new(const struct display_opts *opts);

void display_add(struct display *display, const struct row *row);

/* Brings a live display up to date; call before flushing the stream. */
void display_refresh(struct display *display);

/* The digest must be finished. Notes before `first_note` have been said already. */
void display_finish(struct display *display, const struct ending *ending, size_t first_note);

void display_free(struct display *display);

#endif
