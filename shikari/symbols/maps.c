#include "shikari/symbols/maps.h"

#include "base/procfs.h"
#include "cli/exit.h"

#include <string.h>

struct maps maps_read(int id)
{
    struct maps maps = {0};
    struct hpci_maps_line line;
    maps.error = hpci_proc_load(id, 0, "maps", &maps.text);
    if (maps.error == 0)
        for (char *rest = maps.text.data, *text; (text = strsep(&rest, "\n"));)
            if (hpci_maps_line_parse(text, &line))
                or_die(HPCI_PUSH(&maps.lines, line));
    return maps;
}

void maps_free(struct maps *maps)
{
    hpci_buffer_free(&maps->text);
    HPCI_ARRAY_FREE(&maps->lines);
}

bool maps_continue_file(const struct maps *maps, size_t at)
{
    const struct hpci_maps_line *lines = maps->lines.items;
    return at > 0 && at < maps->lines.count && lines[at].mapping.inode &&
           lines[at].mapping.inode == lines[at - 1].mapping.inode &&
           strcmp(lines[at].mapping.path, lines[at - 1].mapping.path) == 0;
}

size_t maps_last_of_file(const struct maps *maps, size_t at)
{
    while (maps_continue_file(maps, at + 1))
        at++;
    return at;
}
