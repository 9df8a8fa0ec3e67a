/* Keeps a sampler's buffers empty while the recorder is busy.
 *
 * A buffer holds milliseconds of samples, and reading a large binary for the first time, or writing
 * to a slow pipe, can take a second. So a thread moves the records into ordinary memory, where a
 * stack takes only the bytes that the kernel filled. Call these functions from one other thread. */
#ifndef SHIKARI_RECORD_PUMP_H
#define SHIKARI_RECORD_PUMP_H

#include <hpc/sampler.h>

struct pump;

/* Takes over the sampler, and closes it on failure. */
struct pump *pump_open(hpc_sampler *sampler);
void pump_close(struct pump *pump);

/* Polls readable when records have piled up. */
int pump_fd(const struct pump *pump);

int pump_start(struct pump *pump);
int pump_stop(struct pump *pump);
struct hpc_sampler_info pump_status(struct pump *pump);

/* Hands every record made so far to `take`, until that fails. */
int pump_drain(struct pump *pump, int (*take)(void *context, const struct hpc_record *record),
               void *context);

#endif
