/* The text of a source file that debug information names. */
#ifndef SHIKARI_READ_ANNOTATE_SOURCE_FILE_H
#define SHIKARI_READ_ANNOTATE_SOURCE_FILE_H

#include "base/array.h"
#include "base/buffer.h"
#include "shikari/read/annotate/annotation.h"

enum {
    SOURCE_MAX_BYTES = 64 << 20,
    SOURCE_MAX_COLUMNS = 1000, /* longer lines are cut */
};

struct source_file {
    char *text;
    HPCI_ARRAY32(uint32_t) line_starts;
    int64_t mtime_ns;
};

/* Looks where the options say, and then at `path` itself, by the rules of source_access.h.
 * `owner` is the binary's. Returns 0 or a negative errno. */
int source_file_open(struct source_file *file, const char *path, uint32_t owner,
                     const struct annotation_options *options);
void source_file_close(struct source_file *file);

/* Appends a line, counted from 1, with tabs expanded. Appends nothing if there is no such line. */
void source_file_line(const struct source_file *file, uint32_t line, struct hpci_buffer *out);

#endif
