#include "base/maps_line.h"

#include <inttypes.h>
#include <stdio.h>

bool hpci_maps_line_parse(const char *line, struct hpci_maps_line *parsed)
{
    struct hpc_mapping mapping = {0};
    char permissions[4];
    uint64_t end = 0;
    int path_at = 0;

    sscanf(line, "%" SCNx64 "-%" SCNx64 " %4c %" SCNx64 " %" SCNx32 ":%" SCNx32 " %" SCNu64 " %n",
           &mapping.start, &end, permissions, &mapping.offset, &mapping.device_major,
           &mapping.device_minor, &mapping.inode, &path_at);
    if (path_at == 0 || end <= mapping.start)
        return false;
    mapping.length = end - mapping.start;
    mapping.path = line[path_at] ? line + path_at : "//anon";
    *parsed = (struct hpci_maps_line){
        .mapping = mapping,
        .readable = permissions[0] == 'r',
        .writable = permissions[1] == 'w',
        .executable = permissions[2] == 'x',
        .shared = permissions[3] == 's',
    };
    return true;
}
