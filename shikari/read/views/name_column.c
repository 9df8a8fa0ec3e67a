#include "shikari/read/views/name_column.h"

#include "base/text.h"
#include "cli/exit.h"
#include "shikari/read/analyze/short_name.h"
#include "shikari/store/memory.h"

#include <string.h>

/* Of what stands before a name: the branches of a tree, or the kind of an object. */
static size_t prefix_length(const char *cell)
{
    if (hpci_starts_with(cell, "heap: "))
        return strlen("heap: ");
    size_t levels = *cell == '+' ? 1 + strspn(cell + 1, "0123456789") : 0;
    return levels + strspn(cell + levels, " |`-");
}

static void shorten_cells(const char *const *cells, size_t count, size_t width, char **shortened)
{
    struct name_to_shorten *names = NEW_ARRAY(struct name_to_shorten, count);
    for (size_t i = 0; i < count; i++) {
        size_t indent = prefix_length(cells[i]);
        names[i].name = cells[i] + indent;
        names[i].width = !width ? SHORT_NAME_WIDTH : width > indent ? width - indent : 0;
    }
    short_names(names, count);
    for (size_t i = 0; i < count; i++) {
        struct hpci_buffer cell = {0};
        hpci_buffer_add(&cell, cells[i], (size_t)(names[i].name - cells[i]));
        hpci_buffer_text(&cell, names[i].text);
        shortened[i] = must(hpci_buffer_take(&cell));
        free(names[i].text);
    }
    free(names);
}

void name_column(struct row_writer *writer, const char *title)
{
    row_writer_column(writer, title, HPCI_LEFT_CUT);
    hpci_table_shorten_with(&writer->table, shorten_cells);
}

static void shorten_paths(const char *const *cells, size_t count, size_t width, char **shortened)
{
    const size_t dots = strlen("...");
    for (size_t i = 0; i < count; i++) {
        const char *rest = cells[i];
        size_t left = hpci_text_width(rest);
        const bool is_cut = width > dots && left > width;
        for (; is_cut && left > width - dots && *rest; left--)
            hpci_utf8_next(&rest);
        struct hpci_buffer cell = {0};
        hpci_buffer_printf(&cell, "%s%s", is_cut ? "..." : "", rest);
        shortened[i] = must(hpci_buffer_take(&cell));
    }
}

void path_column(struct row_writer *writer, const char *title)
{
    row_writer_column(writer, title, HPCI_LEFT_CUT);
    hpci_table_shorten_with(&writer->table, shorten_paths);
}
