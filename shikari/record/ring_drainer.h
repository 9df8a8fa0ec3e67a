/* Keeps a sampler's buffers empty while the recorder is busy.
 *
 * A buffer holds milliseconds of samples, and reading a large binary for the first time, or writing
 * to a slow pipe, can take a second. So a thread moves the records into ordinary memory, where a
 * stack takes only the bytes that the kernel filled. Call these functions from one other thread. */
#ifndef SHIKARI_RECORD_RING_DRAINER_H
#define SHIKARI_RECORD_RING_DRAINER_H

#include <hpc/sampler.h>
#include <stdbool.h>

struct ring_drainer;

/* Takes over the sampler, and closes it on failure. */
struct ring_drainer *ring_drainer_open(hpc_sampler *sampler);
void ring_drainer_close(struct ring_drainer *drainer);

/* Polls readable when records have piled up. */
int ring_drainer_fd(const struct ring_drainer *drainer);

int ring_drainer_start(struct ring_drainer *drainer);
int ring_drainer_stop(struct ring_drainer *drainer);
struct hpc_sampler_info ring_drainer_status(struct ring_drainer *drainer);

/* Whether the target has had so many threads that the recorder must compete for a CPU. */
bool ring_drainer_is_crowded(const struct ring_drainer *drainer);

/* Hands every record made so far to `take`, until that fails. */
int ring_drainer_drain(struct ring_drainer *drainer,
                       int (*take)(void *context, const struct hpc_record *record), void *context);

#endif
