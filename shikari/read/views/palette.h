/* A colour for each library, the same in every picture and in the browser. */
#ifndef SHIKARI_READ_VIEWS_PALETTE_H
#define SHIKARI_READ_VIEWS_PALETTE_H

#include "shikari/read/analyze/mining.h"

enum code_kind {
    CODE_OTHER,
    CODE_PROGRAM,
    CODE_KERNEL,
    CODE_JIT,
    CODE_LIBRARY,
    CODE_KIND_COUNT
};

enum code_kind code_kind_of(const struct catalog *catalog, uint32_t binary);

/* Each kind has the hue of its number, and libraries take turns at those from CODE_LIBRARY on. */
enum {
    HUE_COUNT = CODE_LIBRARY + 6,
    PALETTE_LEGEND_SIZE = 12,
};

struct palette {
    const struct catalog *catalog;
    uint8_t *hues;                        /* by binary */
    uint32_t legend[PALETTE_LEGEND_SIZE]; /* the costliest binaries; one for all generated code */
    uint32_t legend_count;
};

struct colour {
    char text[8]; /* #rrggbb */
};

void palette_build(const struct mined *mined, struct palette *palette);
void palette_free(struct palette *palette);

struct colour palette_of_hue(unsigned hue);
struct colour palette_of_binary(const struct palette *palette, uint32_t binary);

/* Its library's colour, a little varied by the name so that neighbours stand apart. */
struct colour palette_of_function(const struct palette *palette, uint32_t function);

#endif
