#include "shikari/import/base/conversion.h"

#include "base/map.h"
#include "base/number.h"
#include "shikari/store/progress.h"

#include <elf.h>
#include <inttypes.h>
#include <string.h>

enum {
    FREE_ENTRIES = 1 << 22,
    ENTRIES_PER_BYTE = 16, /* of the file as it is stored */
};

int conversion_refuse_unknown(const struct conversion *conversion, uint8_t first_byte)
{
    if (first_byte == '{')
        return hpci_fail(EINVAL, "%s is not a recording; if monster saved it, try `monster show`",
                         conversion->name);
    return hpci_fail(EINVAL,
                     "%s is not a recording, nor perf.data, pprof or folded stacks; make one with "
                     "`shikari record`%s",
                     conversion->name,
                     first_byte == ELFMAG0 ? ", or see a binary's bytes with `shikari size`" : "");
}

void conversion_damage(struct conversion *conversion, const char *what, const char *unit,
                       uint64_t number)
{
    struct recording *recording = conversion->recording;

    if (!*recording->damage)
        snprintf(recording->damage, sizeof recording->damage, "%s at %s %" PRIu64, what, unit,
                 number);
}

void conversion_note(struct conversion *conversion, const char *format, ...)
{
    char text[1024];
    va_list arguments;

    va_start(arguments, format);
    hpci_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    recording_add_note(conversion->recording, text);
}

void conversion_fact(struct conversion *conversion, enum fact fact, const char *value)
{
    conversion->recording->origins.items[0].facts[fact] =
        catalog_add_text(conversion->catalog, value);
}

uint32_t conversion_add_weight(struct conversion *conversion, const char *name, const char *unit)
{
    struct recording *recording = conversion->recording;
    char unique[256];

    if (recording->weight_count == RECORDING_MAX_WEIGHTS) {
        conversion->error = hpci_fail(E2BIG,
                                      "%s has more than %d events or sample types; record "
                                      "fewer at a time",
                                      conversion->name, RECORDING_MAX_WEIGHTS - 1);
        return WEIGHT_SAMPLES;
    }
    snprintf(unique, sizeof unique, "%s", name);
    for (int i = 2; recording_find_weight(recording, unique) < recording->weight_count; i++)
        snprintf(unique, sizeof unique, "%.240s#%d", name, i);
    return recording_add_weight(recording, unique, unit);
}

void conversion_grow(struct conversion *conversion, uint64_t entries)
{
    const struct recording *recording = conversion->recording;

    conversion->other_entries += entries;
    uint64_t all = conversion->other_entries + recording->sample_weights.count +
                   recording->samples.count + conversion->catalog->stacks.count +
                   conversion->catalog->frames.count;
    if (!conversion->error &&
        (all > FREE_ENTRIES + ENTRIES_PER_BYTE * conversion->input->stored_size ||
         all > RECORDING_MAX_ENTRIES))
        conversion->error = hpci_fail(E2BIG,
                                      "%s expands past the limit of %d entries for each byte, or "
                                      "2^30 in all; record less, or without compression",
                                      conversion->name, ENTRIES_PER_BYTE);
}

void conversion_add_sample(struct conversion *conversion, const struct sample *sample,
                           const uint64_t *weights, const uint32_t *details)
{
    struct recording *recording = conversion->recording;

    /* With the totals in range, no sum in any view can overflow. */
    for (uint32_t i = 0; i < recording->weight_count; i++)
        if (__builtin_add_overflow(conversion->totals[i], weights[i], &conversion->totals[i]))
            conversion->error = hpci_fail(
                EOVERFLOW, "a weight in %s adds up to 2^63 or more; see whether it is damaged",
                conversion->name);
    recording_add_sample(recording, sample, weights, details);
    conversion_grow(conversion, 0);
    progress_step("reading", recording->samples.count, "samples");
}

static uint64_t hash_text(const struct catalog *catalog, uint64_t hash, uint32_t text)
{
    const char *bytes = catalog_text(catalog, text);

    return hpci_hash_u64(hash) ^ hpci_hash_bytes(bytes, strlen(bytes));
}

uint32_t conversion_named_frame(struct conversion *conversion, uint32_t binary,
                                const struct site *sites, size_t count)
{
    struct catalog *catalog = conversion->catalog;
    uint64_t hash = 0;

    for (size_t i = 0; i < count; i++) {
        hash = hash_text(catalog, hash, catalog->functions.items[sites[i].function].name);
        hash = hash_text(catalog, hash + sites[i].line, sites[i].file);
    }
    /* No code has an address with the top bits 10. */
    uint32_t frame = catalog_add_frame(catalog, binary, hash >> 2 | UINT64_C(1) << 63);
    if (!catalog->frames.items[frame].site_count)
        catalog_name_frame(catalog, frame, sites, count);
    return frame;
}

uint32_t conversion_frame_called(struct conversion *conversion, const char *name)
{
    struct catalog *catalog = conversion->catalog;
    struct function function = {.binary = BINARY_NONE, .name = catalog_add_text(catalog, name)};
    struct site site = {.function = catalog_add_function(catalog, &function)};

    /* Our own exports hold [truncated] and its like. */
    if (site.function < BUILT_IN_FRAMES)
        return site.function;
    return conversion_named_frame(conversion, BINARY_NONE, &site, 1);
}
