/* Takes a run's rows, live or saved, to everywhere that the user asked to have them. */
#ifndef MONSTER_OUTPUT_REPORT_H
#define MONSTER_OUTPUT_REPORT_H

#include "monster/data/run.h"
#include "monster/output/stream.h"

struct view {
    const char *path;  /* as -o takes it; NULL for the standard stream */
    const char *graph; /* as choice_parse() takes them */
    const char *histogram;
    enum format format;
    bool no_rows;      /* a table has only its summary */
    bool summary_only; /* CSV and JSON have only the summary */
    bool is_measuring; /* the standard stream is stderr, and beside a file it still has a table */
};

struct report;

/* NULL on failure. The run must outlive the report. */
struct report *report_open(const struct run *run, const struct view *view);

/* A row_handler, with the report as its context. */
void report_add(void *context, const struct row *row);

/* Writes what has been added. Fails if the output does, now or earlier; rows may still follow. */
int report_flush(void *context);

/* Writes the end, or nothing more if `ending` is NULL, and frees the report. */
int report_close(struct report *report, const struct ending *ending);

#endif
