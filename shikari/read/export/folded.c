/* Folded stacks, as flamegraph.pl reads them: "main;parse;read 42". */
#include "shikari/read/export/formats.h"

#include "cli/exit.h"
#include "shikari/read/analyze/tree.h"
#include "shikari/read/views/output.h"
#include "shikari/store/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The format has no quoting: a semicolon would split the frame, and a number at the end of its
 * name would be read as a weight. */
static char *frame_name(const char *function)
{
    struct hpci_buffer escaped = {0};

    output_printable(&escaped, function);
    char *name = must(hpci_buffer_take(&escaped));
    for (char *semicolon = strchr(name, ';'); semicolon; semicolon = strchr(semicolon, ';'))
        *semicolon = ':';
    char *space = strrchr(name, ' ');
    if (space && space[1 + strspn(space + 1, "0123456789.")] == '\0')
        *space = '_';
    return name;
}

void folded_write(const struct mined *mined, FILE *out)
{
    struct tree tree;
    struct hpci_buffer path = {0};

    tree_top_down(mined, &tree);
    char **names = NEW_ARRAY(char *, mined->catalog->functions.count);
    size_t *path_sizes = NEW_ARRAY(size_t, tree.nodes.count);
    for (uint32_t at = tree_next(&tree, 0, true); at; at = tree_next(&tree, at, true)) {
        const struct tree_node *node = &tree.nodes.items[at];

        if (!names[node->function])
            names[node->function] =
                frame_name(catalog_function_name(mined->catalog, node->function));
        hpci_buffer_truncate(&path, path_sizes[node->parent]);
        if (node->parent)
            hpci_buffer_char(&path, ';');
        hpci_buffer_text(&path, names[node->function]);
        or_die(hpci_buffer_status(&path));
        path_sizes[at] = path.size;
        if (node->self)
            fprintf(out, "%s %" PRIu64 "\n", hpci_buffer_string(&path), node->self);
    }
    for (uint32_t function = 0; function < mined->catalog->functions.count; function++)
        free(names[function]);
    free(names);
    free(path_sizes);
    hpci_buffer_free(&path);
    tree_free(&tree);
}
