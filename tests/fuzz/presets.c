/* Preset files. */
#include "shikari/record/presets.h"
#include "shikari/record/events.h"
#include "shikari/record/waits/waits.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct source *const sources[] = {&events_source, &waits_source, &wall_source,
                                                   NULL};
    struct presets presets;

    if (presets_init(&presets, sources) < 0)
        abort();
    presets_parse(&presets, "fuzz", data, size);
    presets_free(&presets);
    return 0;
}
