/* One line of /proc/PID/maps. */
#ifndef SHIKARI_TRACE_MAPS_LINE_H
#define SHIKARI_TRACE_MAPS_LINE_H

#include <hpc/sampler.h>
#include <stdbool.h>

struct maps_line {
    struct hpc_mapping mapping; /* its path points into the line; empty for anonymous memory */
    char permissions[5];
};

/* The line has no newline. */
bool maps_line_parse(const char *line, struct maps_line *parsed);

#endif
