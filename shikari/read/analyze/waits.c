#include "shikari/read/analyze/waits.h"

#include "base/map.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/read/analyze/forest.h"
#include "shikari/read/analyze/steps.h"
#include "shikari/store/memory.h"
#include "shikari/store/waits.h"
#include "shikari/symbols/data_names.h"

#include <string.h>

bool is_recording_of_waits(const struct recording *recording)
{
    return strcmp(recording_fact(recording, FACT_EVENT), WAITS_EVENT) == 0;
}

static uint64_t thread_key(const struct recording *recording, uint32_t sample)
{
    const struct thread *thread =
        &recording->catalog.threads.items[recording->samples.items[sample].thread];

    return (uint64_t)thread->origin << 32 | thread->tid;
}

/* A sample's time is the end of its piece, and a thread's pieces are stored in their order. */
void waits_complete_wakers(struct recording *recording)
{
    const uint32_t waker = recording_find_detail(recording, DETAIL_WAKER);
    const uint32_t blocked = recording_exact_weight(recording);
    struct hpci_map later = {0}; /* by thread: its next piece, plus one */

    if (waker == recording->detail_count || blocked == recording->weight_count)
        return;
    const uint32_t unknown = catalog_add_text(&recording->catalog, STILL_WAITING);
    for (uint32_t i = recording->samples.count; i-- > 0;) {
        if (!recording_weight(recording, i, blocked))
            continue;
        uint64_t *slot = must(hpci_map_slot(&later, thread_key(recording, i)));
        const uint32_t next = (uint32_t)*slot - 1;
        if (*slot && recording_detail(recording, i, waker) == unknown &&
            recording->samples.items[next].time - recording_weight(recording, next, blocked) ==
                recording->samples.items[i].time)
            recording->sample_details.items[(size_t)i * recording->detail_count + waker] =
                recording_detail(recording, next, waker);
        *slot = (uint64_t)i + 1;
    }
    hpci_map_free(&later);
}

enum ownership {
    OF_RUNTIME, /* the kernel, or a language's own library */
    OF_SYSTEM,  /* any other library that is installed */
    OF_PROGRAM,
};

static enum ownership ownership_of(const struct catalog *catalog, const struct site *site)
{
    const struct function *function = &catalog->functions.items[site->function];
    const struct image *binary = &catalog->binaries.items[function->binary];

    if (site->function < BUILT_IN_FRAMES || binary->kind == IMAGE_KERNEL ||
        binary->kind == IMAGE_VDSO || is_runtime_path(catalog_text(catalog, binary->path)) ||
        is_runtime_function(catalog_text(catalog, function->name),
                            catalog_text(catalog, function->file)))
        return OF_RUNTIME;
    return is_system_binary(catalog, function->binary) ? OF_SYSTEM : OF_PROGRAM;
}

struct choice {
    uint32_t node;
    enum ownership ownership;
};

static bool is_unnamed(const struct mined *mined, uint32_t node)
{
    return mined->catalog->functions.items[mined_site(mined, node)->function].flags &
           FUNCTION_UNNAMED;
}

/* Its caller, _start, is the program's, but says nothing. */
static bool starts_program(const struct mined *mined, uint32_t node)
{
    return hpci_starts_with(
        catalog_function_name(mined->catalog, mined_site(mined, node)->function),
        "__libc_start_main");
}

void waits_charge_own_callers(struct mined *mined)
{
    struct choice *choices = NEW_ARRAY(struct choice, mined->node_count);

    for (uint32_t i = 1; i < mined->node_count; i++) {
        const struct choice own = {i, ownership_of(mined->catalog, mined_site(mined, i))};
        const uint32_t caller = mined->nodes[i].caller;
        struct choice outer = choices[caller];
        /* In a stripped program, the function that it calls says more than an offset. */
        if (caller && outer.node == caller && is_unnamed(mined, caller))
            outer.node = i;
        choices[i] = own.ownership >= outer.ownership || starts_program(mined, i) ? own : outer;
    }
    for (uint32_t i = 0; i < mined->catalog->stacks.count; i++)
        mined->node_of_stack[i] = choices[mined->node_of_stack[i]].node;
    free(choices);
    forest_tidy(mined);
}
