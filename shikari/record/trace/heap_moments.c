#include "shikari/record/trace/heap_moments.h"

#include <unistd.h>

#include "shikari/record/trace/heap.h"
#include "shikari/record/trace/heap_samples.h"

enum {
    WAITS = 200,
    WAIT_US = 100,
};

/* A realloc that frees its block never says that it has returned. So the open ones get a little
 * time, and the rest are taken to have freed their blocks. */
static void await_reallocs(struct heap_moments *moments, struct tracer *tracer,
                           void (*drain)(struct tracer *tracer))
{
    moments->awaited = moments->open;
    moments->open = 0;
    moments->round++;
    for (int i = 0; moments->awaited && i < WAITS; i++) {
        usleep(WAIT_US);
        drain(tracer);
    }
    moments->awaited = 0;
}

/* A realloc that began during that wait counts as still having its old block. */
static void count_open_reallocs(const struct heap_moments *moments, const struct tracer *tracer,
                                int64_t blocks)
{
    for (uint32_t i = 0; moments->open && i < MAX_CHANNELS; i++) {
        const struct traced_thread *const thread = &tracer->threads[i];
        const struct last_realloc *const resize = thread->process ? thread->data : NULL;
        if (resize && resize->is_open && resize->has_block && resize->round == moments->round)
            heap_count_resizing(thread->process->data, resize->block, blocks);
    }
}

void heap_moments_take(struct heap_moments *moments, struct tracer *tracer,
                       void (*drain)(struct tracer *tracer))
{
    await_reallocs(moments, tracer, drain);
    count_open_reallocs(moments, tracer, 1);
    HPCI_EACH(process, &tracer->processes)
        if ((*process)->data)
            heap_samples_emit_holdings(tracer, *process);
    count_open_reallocs(moments, tracer, -1);
}
