/* The records of the heap over time. */
#include "cli/exit.h"
#include "shikari/store/records.h"

void holding_record(struct codec *codec, struct recording *recording, uint32_t entry)
{
    struct holding holding =
        codec->writing ? recording->holdings.items[entry] : (struct holding){0};
    codec_delta(codec, &holding.sample, &codec->previous[0]);
    codec_u64(codec, &holding.bytes);
    codec_u64(codec, &holding.blocks);
    codec_expect(codec, holding.sample < recording_all_samples(recording));
    if (codec_has_read(codec))
        or_die(HPCI_PUSH(&recording->holdings, holding));
}

void moment_record(struct codec *codec, struct recording *recording, uint32_t entry)
{
    struct moment moment = codec->writing ? recording->moments.items[entry] : (struct moment){0};
    codec_delta(codec, &moment.time, &codec->previous[0]);
    codec_id(codec, &moment.origin, recording->origins.count);
    codec_delta(codec, &moment.holdings, &codec->previous[1]);
    codec_expect(codec, moment.holdings <= recording_all_holdings(recording));
    if (codec_has_read(codec))
        or_die(HPCI_PUSH(&recording->moments, moment));
}
