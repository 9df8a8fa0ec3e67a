#include "shikari/symbols/source_path.h"

#include "base/text.h"

#include <string.h>

/* `floor` is the length of what ".." cannot take away: the root, or leading "..". */
static void add_part(struct hpci_buffer *out, size_t *floor, const char *part, size_t length)
{
    bool is_up = length == 2 && memcmp(part, "..", 2) == 0;
    if (length == 0 || (length == 1 && *part == '.'))
        return;
    if (is_up && out->size > *floor) {
        size_t size = out->size - 1;
        while (size > *floor && out->data[size - 1] != '/')
            size--;
        hpci_buffer_truncate(out, size);
        return;
    }
    hpci_buffer_add(out, part, length);
    hpci_buffer_char(out, '/');
    if (is_up)
        *floor = out->size;
}

static void add_parts(struct hpci_buffer *out, size_t *floor, const char *path)
{
    while (*path) {
        size_t length = strcspn(path, "/");
        add_part(out, floor, path, length);
        path += length + (path[length] != '\0');
    }
}

void source_path_join(struct hpci_buffer *out, const char *directory, const char *file)
{
    /* libdw has joined some names to the directory already, which shows if that is relative. */
    if (!directory || file[0] == '/' ||
        (hpci_starts_with(file, directory) && file[strlen(directory)] == '/'))
        directory = "";
    if (directory[0] == '/' || file[0] == '/')
        hpci_buffer_char(out, '/');
    const size_t start = out->size;
    size_t floor = start;
    add_parts(out, &floor, directory);
    add_parts(out, &floor, file);
    if (out->size > start)
        hpci_buffer_truncate(out, out->size - 1);
}
