/* What the options of a reading command mean for a recording of the heap. */
#include "base/error.h"
#include "base/text.h"
#include "shikari/read/analyze/heap_moment.h"
#include "shikari/read/views/reading.h"
#include "shikari/store/heap_names.h"

#include <string.h>

/* `text` is a group, the argument of a --where, or NULL. */
static bool is_about(const char *text, const char *name)
{
    return text && strcspn(text, "=") == strlen(name) && strncasecmp(text, name, strlen(name)) == 0;
}

static bool asks_for(const struct reading *reading, const char *detail)
{
    const struct mining *mining = &reading->mining;

    for (size_t i = 0; i < mining->step_count; i++)
        if (mining->steps[i].kind == STEP_WHERE && is_about(mining->steps[i].argument, detail))
            return true;
    return is_about(reading->group, detail) || is_about(reading->ending, detail);
}

static bool lacks(const struct reading *reading, const struct recording *recording,
                  const char *detail)
{
    return asks_for(reading, detail) &&
           recording_find_detail(recording, detail) == recording->detail_count;
}

/* Only leaked blocks have these details, so no other weight is of use as the default. */
static int prepare_leaks(const struct reading *reading, struct recording *recording)
{
    uint32_t leaked = recording_find_weight(recording, WEIGHT_LEAKED_BYTES);

    if (leaked == recording->weight_count ||
        !(asks_for(reading, DETAIL_LEAK) || asks_for(reading, DETAIL_CONTENTS)))
        return 0;
    if (reading->mining.moment_count)
        return hpci_fail(EINVAL, "leaks are known only at the end; leave out --at");
    if (lacks(reading, recording, DETAIL_CONTENTS))
        return hpci_fail(ENOENT, "the recording holds none of the program's memory; record with "
                                 "--leak-contents");
    if (lacks(reading, recording, DETAIL_LEAK))
        return hpci_fail(ENOENT, "the recording does not tell direct leaks from indirect ones, as "
                                 "those of earlier versions of shikari do not; record again");
    recording->default_weight = leaked;
    return 0;
}

int reading_prepare_heap(const struct reading *reading, struct recording *recording, size_t index)
{
    const struct mining *mining = &reading->mining;
    int error = prepare_leaks(reading, recording);

    if (error || !mining->moment_count)
        return error;
    error = heap_moment_apply(recording, mining->moments[index < mining->moment_count ? index : 0]);
    if (!error && mining->weight && !hpci_same_name(mining->weight, WEIGHT_LIVE_BYTES) &&
        !hpci_same_name(mining->weight, WEIGHT_LIVE_BLOCKS))
        error = hpci_fail(EINVAL,
                          "it is for the weights live-bytes and live-blocks; limit %s with "
                          "--until or --time",
                          mining->weight);
    return error ? hpci_fail_context(error, "--at") : 0;
}
