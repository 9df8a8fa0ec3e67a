/* The HTML report: one file, with its style sheet, script and data inside. */
#ifndef SHIKARI_READ_EXPORT_HTML_H
#define SHIKARI_READ_EXPORT_HTML_H

#include "shikari/read/annotate/annotation.h"

#include <stdio.h>

/* `mining` is what made `mined`; the summary lists its steps. */
void html_write(const struct mined *mined, const struct mining *mining,
                const struct annotation_options *annotation_options, FILE *out);

#endif
