#include "shikari/trace/maps_line.h"

#include <inttypes.h>
#include <stdio.h>

bool maps_line_parse(const char *line, struct maps_line *parsed)
{
    struct hpc_mapping *const mapping = &parsed->mapping;
    uint64_t end = 0;
    int path_at = 0;

    *parsed = (struct maps_line){0};
    sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %" SCNx32 ":%" SCNx32 " %" SCNu64 " %n",
           &mapping->start, &end, parsed->permissions, &mapping->offset, &mapping->device_major,
           &mapping->device_minor, &mapping->inode, &path_at);
    mapping->length = end - mapping->start;
    mapping->path = line + path_at;
    return path_at > 0 && end > mapping->start;
}
