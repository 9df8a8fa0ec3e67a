#include "shikari/store/tables.h"

#include "shikari/store/records.h"

enum {
    CHUNK_TARGET_SIZE = 1 << 20
};

static const struct table {
    const char *tag;
    bool numbered; /* other records refer to its entries, so a chunk says where it continues */
    record_fn *record;
} tables[TABLE_COUNT] = {
    [TABLE_TEXTS] = {"TEXT", true, text_record},
    [TABLE_WEIGHTS] = {"WGHT", true, weight_record},
    [TABLE_DEFAULT_WEIGHT] = {"DFLT", false, default_weight_record},
    [TABLE_DETAILS] = {"DETL", true, detail_record},
    [TABLE_SERIES] = {"SERS", true, series_record},
    [TABLE_FACTS] = {"FACT", false, fact_record},
    [TABLE_PERIODS] = {"PERD", false, period_record},
    [TABLE_FIGURES] = {"FIGR", false, figure_record},
    [TABLE_NOTES] = {"NOTE", false, note_record},
    [TABLE_BINARIES] = {"BINS", true, binary_record},
    [TABLE_FRAMES] = {"FRMS", true, frame_record},
    [TABLE_STACKS] = {"STKS", true, stack_record},
    [TABLE_THREADS] = {"THRD", true, thread_record},
    [TABLE_SAMPLES] = {"SMPL", false, sample_record},
    [TABLE_DATA_ADDRESSES] = {"ADDR", false, data_address_record},
    [TABLE_SAMPLE_REGIONS] = {"SREG", false, sample_region_record},
    [TABLE_MARKS] = {"MARK", false, mark_record},
    [TABLE_MARK_THREADS] = {"MTHR", false, mark_thread_record},
    [TABLE_SPANS] = {"SPAN", false, span_record},
    [TABLE_POINTS] = {"PNTS", false, point_record},
    [TABLE_FUNCTIONS] = {"FUNC", true, function_record},
    [TABLE_NAMES] = {"NAME", false, name_record},
    [TABLE_CODE] = {"CODE", false, code_record},
    [TABLE_HOLDINGS] = {"HOLD", false, holding_record},
    [TABLE_MOMENTS] = {"MOMT", false, moment_record},
};

const char *table_tag(enum table_id table)
{
    return tables[table].tag;
}

uint32_t table_size(enum table_id table, const struct recording *recording)
{
    const struct catalog *catalog = &recording->catalog;
    const uint32_t sizes[TABLE_COUNT] = {
        [TABLE_TEXTS] = catalog->texts.count,
        [TABLE_WEIGHTS] = recording->weight_count,
        [TABLE_DEFAULT_WEIGHT] = 1,
        [TABLE_DETAILS] = recording->detail_count,
        [TABLE_SERIES] = recording->series.count,
        [TABLE_FACTS] = recording->origins.count * FACT_COUNT,
        [TABLE_PERIODS] = recording->weight_count,
        [TABLE_FIGURES] = recording->origins.count * FIGURE_COUNT,
        [TABLE_NOTES] = recording->notes.count,
        [TABLE_BINARIES] = catalog->binaries.count,
        [TABLE_FRAMES] = catalog->frames.count,
        [TABLE_STACKS] = catalog->stacks.count,
        [TABLE_THREADS] = catalog->threads.count,
        [TABLE_SAMPLES] = recording->samples.count,
        [TABLE_DATA_ADDRESSES] = recording->has_data_addresses ? recording->samples.count : 0,
        [TABLE_SAMPLE_REGIONS] = recording->has_regions ? recording->samples.count : 0,
        [TABLE_MARKS] = recording->marks.count,
        [TABLE_MARK_THREADS] = recording->marks.count,
        [TABLE_SPANS] = recording->spans.count,
        [TABLE_POINTS] = recording->points.count,
        [TABLE_FUNCTIONS] = catalog->functions.count,
        [TABLE_NAMES] = catalog->sites.count,
        [TABLE_CODE] = catalog->codes.count,
        [TABLE_HOLDINGS] = recording->holdings.count,
        [TABLE_MOMENTS] = recording->moments.count,
    };
    return sizes[table];
}

static void agree_on(struct codec *codec, uint32_t expected)
{
    uint32_t value = expected;
    codec_u32(codec, &value);
    codec_expect(codec, value == expected);
}

/* Addresses and regions belong to the samples just before them. Returns the first of those. */
static uint32_t first_addressed(struct codec *codec, const struct recording *recording,
                                uint32_t first)
{
    uint32_t count = recording->samples.count, back = count - first;
    agree_on(codec, (uint32_t)(recording->cleared_samples + count));
    codec_id(codec, &back, count + 1);
    return count - back;
}

/* What makes a chunk meaningless if an earlier one was lost. Returns its first entry. */
static uint32_t preamble(enum table_id table, struct codec *codec,
                         const struct recording *recording, uint32_t first)
{
    if (table == TABLE_DATA_ADDRESSES || table == TABLE_SAMPLE_REGIONS)
        return first_addressed(codec, recording, first);
    if (tables[table].numbered)
        agree_on(codec, first);
    if (table == TABLE_HOLDINGS) {
        agree_on(codec, (uint32_t)recording_all_samples(recording));
        agree_on(codec, (uint32_t)(recording->cleared_holdings + first));
    }
    if (table == TABLE_SAMPLES) {
        agree_on(codec, recording->weight_count);
        agree_on(codec, recording->detail_count);
    }
    return first;
}

uint32_t table_write(enum table_id table, struct codec *codec, struct recording *recording,
                     uint32_t first)
{
    uint32_t entry = first, size = table_size(table, recording);
    preamble(table, codec, recording, first);
    while (entry < size && codec->at < CHUNK_TARGET_SIZE && !codec->bad)
        tables[table].record(codec, recording, entry++);
    return entry;
}

void table_read(enum table_id table, struct codec *codec, struct recording *recording)
{
    uint32_t entry = preamble(table, codec, recording, table_size(table, recording));
    while (codec->at < codec->size && !codec->bad) {
        codec_limit(codec, entry < RECORDING_MAX_ENTRIES, "more than 2^30 entries in a table");
        tables[table].record(codec, recording, entry++);
    }
}
