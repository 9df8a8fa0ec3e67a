/* Graphs and histograms as one self-contained SVG. */
#ifndef MONSTER_OUTPUT_PICTURE_H
#define MONSTER_OUTPUT_PICTURE_H

#include "monster/output/choice.h"

void picture_write(struct hpci_buffer *out, struct digest *digest, const struct choice *graphs,
                   const struct choice *histograms);

#endif
