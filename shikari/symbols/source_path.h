/* One spelling for each source file, however the compiler came to it. */
#ifndef SHIKARI_SYMBOLS_SOURCE_PATH_H
#define SHIKARI_SYMBOLS_SOURCE_PATH_H

#include "base/buffer.h"

/* Appends `file` as seen from `directory` (or NULL), without "." and needless "..". */
void source_path_join(struct hpci_buffer *out, const char *directory, const char *file);

#endif
