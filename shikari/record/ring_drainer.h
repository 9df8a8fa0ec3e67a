/* Keeps the samplers' buffers empty while the recorder is busy.
 *
 * A buffer holds milliseconds of samples, and reading a large binary for the first time, or writing
 * to a slow pipe, can take a second. So a thread moves the records into ordinary memory, where a
 * stack takes only the bytes that the kernel filled. Call these functions from one other thread. */
#ifndef SHIKARI_RECORD_RING_DRAINER_H
#define SHIKARI_RECORD_RING_DRAINER_H

#include "shikari/record/batch.h"

struct ring_drainer;

/* Takes over the samplers, at most SAMPLERS_MAX, and closes them on failure. */
struct ring_drainer *ring_drainer_open(hpc_sampler *const *samplers, size_t count);
void ring_drainer_close(struct ring_drainer *drainer);

/* Polls readable when records have piled up. */
int ring_drainer_fd(const struct ring_drainer *drainer);

/* They start in their order, and stop in the reverse. */
int ring_drainer_start(struct ring_drainer *drainer);
int ring_drainer_stop(struct ring_drainer *drainer);
/* Starts or stops one of them. */
int ring_drainer_switch(struct ring_drainer *drainer, size_t sampler, bool started);
struct hpc_sampler_info ring_drainer_status(struct ring_drainer *drainer, size_t sampler);

/* Whether the target has had so many threads that the recorder must compete for a CPU. */
bool ring_drainer_is_crowded(const struct ring_drainer *drainer);

/* Whether records may be put off: the samplers run, and not too many records wait. */
bool ring_drainer_can_wait(struct ring_drainer *drainer);

/* Hands every record made so far to `take`, in the order of time, until that fails or
 * returns BATCH_LATER. */
int ring_drainer_drain(struct ring_drainer *drainer, batch_take_fn *take, void *context);

#endif
