/* Annotations as text. */
#ifndef SHIKARI_READ_ANNOTATE_PRINT_H
#define SHIKARI_READ_ANNOTATE_PRINT_H

#include "base/buffer.h"
#include "shikari/read/annotate/annotation.h"

struct annotation_style {
    bool colour;
    bool whole;   /* do not fold the cold stretches of a long function */
    size_t width; /* columns to cut lines at, or 0 */
};

/* Each appends. */
void annotation_table(const struct mined *mined, const struct annotation *annotation,
                      const struct annotation_style *style, struct hpci_buffer *out);
void annotation_csv_header(struct hpci_buffer *out);
void annotation_csv(const struct mined *mined, const struct annotation *annotation,
                    struct hpci_buffer *out);
/* One line. */
void annotation_json(const struct mined *mined, const struct annotation *annotation,
                     struct hpci_buffer *out);

#endif
