/* One line of /proc/PID/maps. */
#ifndef HPC_BASE_MAPS_LINE_H
#define HPC_BASE_MAPS_LINE_H

#include <hpc/sampler.h>
#include <stdbool.h>

struct hpci_maps_line {
    /* Its path points into the line, or is "//anon" where the line has none, as in the kernel's
     * own records. */
    struct hpc_mapping mapping;
    bool readable, writable, executable, shared;
};

/* "START-END rwxp OFFSET MAJOR:MINOR INODE   PATH", without the newline. */
bool hpci_maps_line_parse(const char *line, struct hpci_maps_line *parsed);

#endif
