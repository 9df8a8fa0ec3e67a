/* The JSON that the report's script draws; page/data.js has its types. */
#ifndef SHIKARI_READ_EXPORT_HTML_DATA_H
#define SHIKARI_READ_EXPORT_HTML_DATA_H

#include "shikari/read/annotate/annotation.h"
#include "shikari/read/export/canvas.h"

/* Numbers every function of the profile, so call it before the pictures. */
void html_data_write(struct canvas *canvas, const struct annotation_options *annotation_options);

#endif
