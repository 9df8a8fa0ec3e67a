/* The kinds of chunk and the layout of their records, as doc/formats/recording-format.md gives
 * them. */
#ifndef SHIKARI_STORE_TABLES_H
#define SHIKARI_STORE_TABLES_H

#include "shikari/store/codec.h"
#include "shikari/store/recording.h"

/* In the order of writing: each refers only to those before it. */
enum table_id {
    TABLE_TEXTS,
    TABLE_WEIGHTS,
    TABLE_DEFAULT_WEIGHT,
    TABLE_DETAILS,
    TABLE_SERIES,
    TABLE_FACTS,
    TABLE_PERIODS,
    TABLE_FIGURES,
    TABLE_NOTES,
    TABLE_BINARIES,
    TABLE_FRAMES,
    TABLE_STACKS,
    TABLE_THREADS,
    TABLE_SAMPLES,
    TABLE_DATA_ADDRESSES,
    TABLE_SAMPLE_REGIONS,
    TABLE_MARKS,
    TABLE_MARK_THREADS,
    TABLE_SPANS,
    TABLE_POINTS,
    TABLE_FUNCTIONS,
    TABLE_NAMES,
    TABLE_CODE,
    TABLE_HOLDINGS,
    TABLE_MOMENTS,
    TABLE_COUNT
};

const char *table_tag(enum table_id table);

/* The number of the table's entries in memory. */
uint32_t table_size(enum table_id table, const struct recording *recording);

/* Writes entries from `first` on until the chunk is large enough. Returns the next entry. */
uint32_t table_write(enum table_id table, struct codec *codec, struct recording *recording,
                     uint32_t first);

/* Adds a chunk's records to the recording, up to the first bad one, which sets codec->bad. */
void table_read(enum table_id table, struct codec *codec, struct recording *recording);

#endif
