#include "shikari/read/views/error_list.h"

#include "base/text.h"
#include "shikari/read/analyze/short_name.h"
#include "shikari/read/views/amount.h"
#include "shikari/read/views/prose.h"
#include "shikari/store/heap_errors.h"
#include "shikari/store/memory.h"
#include "shikari/symbols/c_library.h"

#include <stdlib.h>
#include <string.h>

enum {
    BRIEF_ERRORS = 5,
    BRIEF_FRAMES = 6,
    MOST_ERRORS = 100,
    MOST_FRAMES = 24,
    NAME_WIDTH = 50,
};

bool error_list_applies(const struct recording *recording)
{
    return recording_find_weight(recording, WEIGHT_ERRORS) < recording->weight_count &&
           strcmp(recording_fact(recording, FACT_EVENT), PRESET_HEAP_CHECK) == 0;
}

static const char *detail_of(const struct mined *mined, uint32_t sample, const char *name)
{
    const uint32_t detail = recording_find_detail(mined->recording, name);
    if (detail == mined->recording->detail_count)
        return "";
    return catalog_text(mined->catalog, recording_detail(mined->recording, sample, detail));
}

static void print_title(const struct mined *mined, uint32_t sample, uint64_t count, FILE *out)
{
    const char *error = detail_of(mined, sample, DETAIL_ERROR);
    const char *size = detail_of(mined, sample, DETAIL_BLOCK_SIZE);
    const char *offset = detail_of(mined, sample, DETAIL_OFFSET);
    struct hpci_buffer line = {0};
    hpci_buffer_text(&line, error);
    if (count > 1)
        hpci_buffer_printf(&line, ", %s times, first", amount_of(count, "").text);
    if (*offset)
        hpci_buffer_printf(&line, " at offset %s", offset);
    if (*size)
        hpci_buffer_printf(&line, " of a block of %s byte%s", size, strcmp(size, "1") ? "s" : "");
    else
        hpci_buffer_text(&line, " of a pointer into no block");
    fputc('\n', out);
    prose(out, "%s", hpci_buffer_string(&line));
    hpci_buffer_free(&line);
}

static const char *name_at(const struct mined *mined, uint32_t node)
{
    return catalog_function_name(mined->catalog, mined_site(mined, node)->function);
}

static bool begins_part(const char *name)
{
    return hpci_starts_with(name, FRAME_NAME_FOUND) || strcmp(name, FRAME_NAME_FREED) == 0 ||
           strcmp(name, FRAME_NAME_ALLOCATED) == 0;
}

static void print_frame(const struct mined *mined, uint32_t node, FILE *out)
{
    const struct site *site = mined_site(mined, node);
    const char *library = catalog_function_library(mined->catalog, site->function);
    struct hpci_buffer line = {0};
    hpci_buffer_text(&line, "    ");
    short_name(&line, name_at(mined, node), NAME_WIDTH);
    if (site->line)
        hpci_buffer_printf(&line, " (%s:%u)",
                           hpci_base_name(catalog_text(mined->catalog, site->file)), site->line);
    else if (!hpci_starts_with(name_at(mined, node), library))
        hpci_buffer_printf(&line, " (%s)", library);
    prose_line(out, hpci_buffer_string(&line));
    hpci_buffer_free(&line);
}

static bool is_in_runtime(const struct mined *mined, uint32_t node)
{
    const struct catalog *catalog = mined->catalog;
    uint32_t binary = catalog->functions.items[mined_site(mined, node)->function].binary;
    const char *path = catalog_text(catalog, catalog->binaries.items[binary].path);
    return is_c_library(path) || strstr(path, "/shikari-" PRESET_HEAP_CHECK ".so");
}

/* Of a call into the C library, such as abort or strdup, only the outermost frame matters. */
static uint32_t skip_runtime(const struct mined *mined, uint32_t node, uint32_t top)
{
    while (node != top && mined->nodes[node].caller != top && is_in_runtime(mined, node) &&
           is_in_runtime(mined, mined->nodes[node].caller))
        node = mined->nodes[node].caller;
    return node;
}

/* `name` is NULL if mining has taken that frame away. */
static void print_part_title(const char *name, bool has_frames, FILE *out)
{
    char title[64] = "  in";
    if (name)
        snprintf(title, sizeof title, "  %.*s%s", (int)strcspn(name + 1, "]"), name + 1,
                 has_frames ? " in" : "");
    prose_line(out, title);
}

/* Prints the part that ends at `node`, and returns the end of the part above it, or 0. The frames
 * above main say nothing. */
static uint32_t print_part(const struct mined *mined, uint32_t node, uint32_t most, FILE *out)
{
    uint32_t top = node;
    while (top && !begins_part(name_at(mined, top)))
        top = mined->nodes[top].caller;
    if (!top && *name_at(mined, node) == '[')
        return 0; /* only the error's name is left */
    print_part_title(top ? name_at(mined, top) : NULL, top != node, out);
    node = skip_runtime(mined, node, top);
    for (uint32_t shown = 0; node != top; node = mined->nodes[node].caller) {
        if (shown++ == most) {
            prose_line(out, "    ...");
            break;
        }
        print_frame(mined, node, out);
        if (strcmp(name_at(mined, node), "main") == 0)
            break;
    }
    return top ? mined->nodes[top].caller : 0;
}

void error_list_print(const struct mined *mined, bool briefly, FILE *out)
{
    bool *is_shown = NEW_ARRAY(bool, mined->node_count);
    const uint32_t most = briefly ? BRIEF_ERRORS : MOST_ERRORS;
    uint32_t count = 0;
    if (!mined->total_read)
        prose(out, "No heap errors were found%s.",
              mined->recording->notes.count ? " in what was checked" : "");
    for (uint32_t i = 0; i < mined->sample_count; i++) {
        uint32_t node = mined_node_of(mined, mined->samples[i]);
        if (is_shown[node])
            continue;
        is_shown[node] = true;
        if (++count > most)
            continue;
        print_title(mined, mined->samples[i], mined->self[node], out);
        while (node)
            node = print_part(mined, node, briefly ? BRIEF_FRAMES : MOST_FRAMES, out);
    }
    if (count)
        fputc('\n', out);
    if (count > most)
        prose(out, "%s more with other stacks %s left out; `shikari report%s` shows more.",
              amount_of(count - most, "").text, plural(count - most, "is", "are"),
              briefly ? "" : " --view tree");
    free(is_shown);
}
