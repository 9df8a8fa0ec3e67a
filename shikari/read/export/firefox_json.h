/* A file for the Firefox Profiler as it is written. A table there is an object with one array for
 * each column. */
#ifndef SHIKARI_READ_EXPORT_FIREFOX_JSON_H
#define SHIKARI_READ_EXPORT_FIREFOX_JSON_H

#include "base/json.h"
#include "shikari/read/analyze/mining.h"
#include "shikari/read/export/numbering.h"

#include <stdio.h>

#define NULL_CELL INT64_MIN

struct firefox {
    const struct mined *mined;
    const struct catalog *catalog;
    FILE *out;
    struct hpci_buffer json, scratch;
    struct numbering sites, functions, binaries, files, texts;
    uint64_t samples_written;
};

typedef int64_t cell_reader(struct firefox *file, uint32_t row);

void firefox_text(struct firefox *file, const char *key, const char *text);
void firefox_milliseconds(struct firefox *file, const char *key, uint64_t ns);

/* hpci_json_object_end ends it. */
void firefox_begin_table(struct firefox *file, const char *key, uint32_t rows);
void firefox_column(struct firefox *file, const char *key, uint32_t rows, cell_reader *read);

/* A column with the same JSON value in every row. */
void firefox_constant(struct firefox *file, const char *key, uint32_t rows, const char *value);

#endif
