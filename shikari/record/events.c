#include "shikari/record/events.h"

#include "cli/exit.h"
#include "shikari/record/sampled_data.h"
#include "shikari/record/sampled_fields.h"

#include <stdlib.h>

struct events {
    struct sampling sampling; /* first, so that `self` is also a pointer to it */
    struct sampled_fields fields;
};

static void *events_create(struct recorder *recorder, const struct source_request *request)
{
    struct events *events = must(calloc(1, sizeof *events));

    events->sampling = (struct sampling){.recorder = recorder, .request = request};
    return events;
}

static int events_attach(void *self, const hpc_target *target, int32_t pid)
{
    struct sampling *sampling = self;
    uint32_t flags = sampling->request->paused ? HPC_SAMPLER_PAUSED : 0;
    int status = sampling_open(sampling, target, NULL, flags);

    (void)pid;
    if (status < 0)
        return status;
    sampled_fields_declare(&((struct events *)self)->fields, sampling);
    return sampled_data_declare(sampling);
}

static int events_fd(void *self)
{
    return ring_drainer_fd(((struct sampling *)self)->drainer);
}

static int take(void *self, const struct hpc_record *record)
{
    const struct sampling *sampling = self;
    struct recorder *recorder = sampling->recorder;

    if (record->kind != HPC_RECORD_SAMPLE)
        return 0;
    struct recorder_sample sample = {
        .time = record->time,
        .pid = record->pid,
        .tid = record->tid,
        .cpu = (int32_t)record->cpu,
        .stack = (uint32_t)recorder_unwind(recorder, record->pid, record->sample, NULL),
        .data = sampled_data_of(record->sample),
    };
    sample.weights[sampling->current] = sampling_weight(sampling, record->sample);
    sampled_fields_fill(&((struct events *)self)->fields, sampling, record->sample, sample.details);
    return recorder_emit(recorder, &sample);
}

static int events_poll(void *self)
{
    return sampling_drain(self, take, self);
}

static int events_resume(void *self, uint64_t time)
{
    (void)time;
    return ring_drainer_start(((struct sampling *)self)->drainer);
}

static int stop_and_drain(struct sampling *sampling)
{
    int status = ring_drainer_stop(sampling->drainer);

    return status < 0 ? status : events_poll(sampling);
}

static int events_pause(void *self, uint64_t time)
{
    struct sampling *sampling = self;

    (void)time;
    sampling->has_paused = true;
    return stop_and_drain(sampling);
}

static int events_finish(void *self, uint64_t time)
{
    int status = stop_and_drain(self);

    (void)time;
    sampling_finish(self);
    return status;
}

static void events_destroy(void *self)
{
    sampled_fields_free(&((struct events *)self)->fields);
    sampling_close(self);
    free(self);
}

/* It keeps no stack from one sample to the next. */
static void events_renew_stacks(void *self)
{
    (void)self;
}

const struct source events_source = {
    .name = "time",
    .description = "where CPU time goes: cycles, or the CPU clock where there is no PMU",
    .samples_events = true,
    .create = events_create,
    .attach = events_attach,
    .fd = events_fd,
    .poll = events_poll,
    .resume = events_resume,
    .pause = events_pause,
    .finish = events_finish,
    .destroy = events_destroy,
    .renew_stacks = events_renew_stacks,
};
