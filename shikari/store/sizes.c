#include "shikari/store/sizes.h"

#include <string.h>

const char *size_kind_name(enum size_kind kind)
{
    static const char *const names[] = {"text", "data", "bss", "unloaded"};

    return names[kind];
}

bool recording_holds_sizes(const struct recording *recording)
{
    return strcmp(recording_fact(recording, FACT_EVENT), EVENT_SIZE) == 0 &&
           recording_find_weight(recording, WEIGHT_FILE_BYTES) < recording->weight_count;
}

uint64_t size_of_kind(const struct recording *recording, enum size_kind kind)
{
    const uint32_t detail = recording_find_detail(recording, DETAIL_SIZE_KIND);
    uint64_t sum = 0;

    for (uint32_t i = 0; i < recording->samples.count && detail < recording->detail_count; i++)
        if (strcmp(catalog_text(&recording->catalog, recording_detail(recording, i, detail)),
                   size_kind_name(kind)) == 0)
            sum += recording_weight(recording, i, recording->default_weight);
    return sum;
}
