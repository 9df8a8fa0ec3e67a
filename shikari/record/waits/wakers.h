/* Who ended each wait: a thread of the target with its stack, another process, or an interrupt. */
#ifndef SHIKARI_RECORD_WAITS_WAKERS_H
#define SHIKARI_RECORD_WAITS_WAKERS_H

#include "base/buffer.h"
#include "shikari/record/sampling.h"
#include "shikari/record/waits/interrupts.h"
#include "shikari/record/waits/waiters.h"
#include "shikari/record/waits/wake_samplers.h"

struct outsider {
    int32_t pid;
    uint64_t read_at;
    char name[40];
};

/* Set the first four, and leave the rest zero. */
struct wakers {
    struct recorder *recorder;
    const struct waiters *waiters;
    struct wake_samplers samplers;
    struct interrupts interrupts;
    struct hpci_map own_ids;   /* of threads, by those that the kernel's fields have */
    struct hpci_map functions; /* from a stack to the number of its own function's name, plus one */
    struct hpci_intern names;
    struct hpci_map joined; /* from two stacks to the one that they make */
    struct outsider outsiders[64];
    struct hpci_buffer name;
};

static inline bool wakers_are_known(const struct wakers *wakers)
{
    return wakers->samplers.count > 0;
}

/* Takes a record of the sampler with this index, which must be one of `samplers`. */
void wakers_take(struct wakers *wakers, size_t sampler, const struct hpc_record *record);

/* These two are for a waiter whose wake-up has come. The name lasts until the next call. */
const char *wakers_name(struct wakers *wakers, const struct waiter *waiter);
/* The waiter's stack, "[woken by]", and the waker's stack or else its name. */
uint32_t wakers_stack(struct wakers *wakers, const struct waiter *waiter, const char *name);

void wakers_note_losses(const struct wakers *wakers, const struct sampling *sampling);

/* Call when the ids of stacks change. */
void wakers_forget_stacks(struct wakers *wakers);
void wakers_free(struct wakers *wakers);

#endif
