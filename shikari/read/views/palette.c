#include "shikari/read/views/palette.h"

#include "base/map.h"
#include "shikari/read/analyze/flat.h"
#include "shikari/store/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each hue is a range between two colours, all light enough for dark text. */
static const uint32_t ranges[HUE_COUNT][2] = {
    [CODE_OTHER] = {0xc4c9d1, 0xd5d9e0},
    [CODE_PROGRAM] = {0xf68a5c, 0xfdc468},
    [CODE_KERNEL] = {0xb79aea, 0xd6bdf5},
    [CODE_JIT] = {0x7fca7c, 0xb2e094},
    [CODE_LIBRARY] = {0x78b0ee, 0xa9d3f7},
    {0x62c7bb, 0x9fe2d2},
    {0xf095b4, 0xf9c0d0},
    {0xd5d06a, 0xece995},
    {0x9da6ee, 0xc1c7f7},
    {0xcdaa8b, 0xe3cbb0},
};

enum code_kind code_kind_of(const struct catalog *catalog, uint32_t binary)
{
    enum image_kind kind = catalog->binaries.items[binary].kind;
    const char *suffix = strstr(catalog_library(catalog, binary), ".so");
    bool is_shared = suffix && (suffix[3] == '\0' || suffix[3] == '.');

    if (binary == BINARY_NONE || kind == IMAGE_UNKNOWN)
        return CODE_OTHER;
    if (kind == IMAGE_KERNEL)
        return CODE_KERNEL;
    if (kind == IMAGE_JIT)
        return CODE_JIT;
    return is_shared || kind == IMAGE_VDSO ? CODE_LIBRARY : CODE_PROGRAM;
}

void palette_build(const struct mined *mined, struct palette *palette)
{
    const struct catalog *catalog = mined->catalog;
    struct flat libraries;
    unsigned turn = 0;
    bool lists_jit = false;

    *palette = (struct palette){catalog, NEW_ARRAY(uint8_t, catalog->binaries.count), {0}, 0};
    for (uint32_t binary = 0; binary < catalog->binaries.count; binary++)
        palette->hues[binary] = (uint8_t)code_kind_of(catalog, binary);
    flat_build(mined, GROUP_LIBRARY, &libraries);
    flat_sort_by_total(&libraries);
    for (uint32_t i = 0; i < libraries.rows.count; i++) {
        const struct site *site = &catalog->sites.items[libraries.rows.items[i].example];
        uint32_t binary = catalog->functions.items[site->function].binary;

        if (palette->hues[binary] == CODE_JIT && lists_jit)
            continue;
        lists_jit |= palette->hues[binary] == CODE_JIT;
        if (palette->hues[binary] == CODE_LIBRARY)
            palette->hues[binary] += (uint8_t)(turn++ % (HUE_COUNT - CODE_LIBRARY));
        if (binary != BINARY_NONE && palette->legend_count < PALETTE_LEGEND_SIZE)
            palette->legend[palette->legend_count++] = binary;
    }
    flat_free(&libraries);
}

void palette_free(struct palette *palette)
{
    free(palette->hues);
}

/* `share` runs from 0, for the first colour of the range, to 255 for the second. */
static struct colour blend(const uint32_t range[2], uint32_t share)
{
    struct colour colour;
    uint32_t mixed = 0;

    for (unsigned shift = 0; shift < 24; shift += 8) {
        uint32_t from = range[0] >> shift & 0xff, to = range[1] >> shift & 0xff;

        mixed |= (from * (255 - share) + to * share) / 255 << shift;
    }
    snprintf(colour.text, sizeof colour.text, "#%06x", mixed & 0xffffff);
    return colour;
}

struct colour palette_of_hue(unsigned hue)
{
    return blend(ranges[hue], 100);
}

struct colour palette_of_binary(const struct palette *palette, uint32_t binary)
{
    return palette_of_hue(palette->hues[binary]);
}

struct colour palette_of_function(const struct palette *palette, uint32_t function)
{
    const char *name = catalog_function_name(palette->catalog, function);
    uint32_t binary = palette->catalog->functions.items[function].binary;

    return blend(ranges[palette->hues[binary]], hpci_hash_bytes(name, strlen(name)) & 0xff);
}
