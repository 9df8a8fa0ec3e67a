/* Follows the target's threads on and off their CPUs, and stores their waits and running time. */
#ifndef SHIKARI_RECORD_WAITS_SWITCHES_H
#define SHIKARI_RECORD_WAITS_SWITCHES_H

#include "base/clock.h"
#include "shikari/record/waits/blocked_thread.h"
#include "shikari/record/waits/overhead.h"
#include "shikari/record/waits/wakers.h"

#define REVIEW_INTERVAL (20 * HPCI_MILLISECOND)

/* In the order in which the source declares them. */
enum waits_weight {
    WAITS_TIME, /* blocked */
    WAITS_WALL, /* blocked, preempted or running */
    WAITS_WOKEN,
};

enum waits_detail {
    WAITS_STATE,
    WAITS_LOCK,
    WAITS_WAKER,
};

struct switches {
    struct recorder *recorder;
    struct stack_samplers stacks; /* open only where the sampler of switches takes no stacks */
    bool keeps_addresses;         /* a lock's is the data address of its waits */
    bool measuring;
    uint64_t span_start;
    struct waiters waiters;
    struct locks locks;
    struct wakers wakers;
    struct overhead overhead;
};

void switches_init(struct switches *switches, struct recorder *recorder, bool kernel_frames);
void switches_free(struct switches *switches);

/* Takes each record of the sampler that has the switches. */
int switches_take(struct switches *switches, const struct hpc_record *record);

/* Finds a blocked thread's stack and lock through /proc. Returns as blocked_thread_find(). */
int switches_look_into(struct switches *switches, struct waiter *waiter,
                       struct blocked_thread *thread, bool may_interrupt);

/* Call every REVIEW_INTERVAL or so, when all records up to `now` have been taken. */
void switches_review(struct switches *switches, uint64_t now);

/* Stores the waits that have not ended, up to `time`, and no more until `measuring` is set. */
void switches_pause(struct switches *switches, uint64_t time);

void switches_renew_stacks(struct switches *switches);

#endif
