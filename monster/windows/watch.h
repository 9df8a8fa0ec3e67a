/* One run of `monster windows`. */
#ifndef MONSTER_WINDOWS_WATCH_H
#define MONSTER_WINDOWS_WATCH_H

#include "cli/format.h"
#include "cli/options.h"

struct windows_request {
    struct cli_options session;
    enum format format;
    uint64_t interval_ns; /* 0 for one row */
    bool has_rows;
    bool flashes;
};

/* Returns the exit status. */
int windows_watch(const struct windows_request *request);

#endif
