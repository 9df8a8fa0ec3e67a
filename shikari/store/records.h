/* One function for each kind of record. It writes the entry of that number, or reads a record and
 * adds it to the recording. */
#ifndef SHIKARI_STORE_RECORDS_H
#define SHIKARI_STORE_RECORDS_H

#include "shikari/store/codec.h"
#include "shikari/store/recording.h"

typedef void record_fn(struct codec *codec, struct recording *recording, uint32_t entry);

/* catalog_records.c */
record_fn text_record, binary_record, frame_record, stack_record, thread_record, function_record,
    name_record, code_record;

/* run_records.c */
record_fn weight_record, default_weight_record, period_record, detail_record, series_record,
    fact_record, figure_record, note_record, sample_record, data_address_record, mark_record,
    point_record;

/* timeline_records.c */
record_fn sample_region_record, mark_thread_record, span_record;

/* heap_records.c */
record_fn holding_record, moment_record;

static inline void codec_text(struct codec *codec, const struct recording *recording,
                              uint32_t *text)
{
    codec_id(codec, text, recording->catalog.texts.count);
}

#endif
