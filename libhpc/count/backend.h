/* How a back end, which provides counts, plugs into a counter set.
 *
 * The set decides where to count: its places (see set.h). A back end takes some of the plan's
 * events, asks for words at each place, and reads 64-bit counts that only grow into them. The set
 * does the rest: differences, sums, parts, the tare, formulas and rows. It adds and subtracts all
 * words alike, so a back end may also keep times in them.
 *
 * To add a back end, name it below and in backend.c, and give it a member of struct hpc_counters
 * for its state, whose header lies in this folder: the set includes nothing from a back end's.
 * Its steps are called only if it has taken an event; perf_event's always are. A
 * failure is a negative errno, after hpci_fail(). */
#ifndef HPCI_COUNT_BACKEND_H
#define HPCI_COUNT_BACKEND_H

#include "count/snapshot.h"

#include <stdbool.h>

struct hpci_place;

/* The order in which the back ends take each step. A span begins in the reverse order, so an
 * earlier back end does not count the reading of the others. */
enum hpci_backend_id {
    HPCI_SIMULATED,
    HPCI_PERF_EVENT,
    HPCI_ACCOUNTS,
    HPCI_BACKENDS,
    HPCI_NO_BACKEND = HPCI_BACKENDS
};

/* Where an input is, if one word holds all of it. The count is exact while the two times are equal;
 * leave them both 0 if it always is. */
struct hpci_plain_input {
    size_t word, enabled_word, running_word;
    double scale;
    uint32_t flags; /* filled in by the set */
};

/* The steps, in the order of their calls. Any may be NULL but claim, lay_out, reader and add_up. */
struct hpci_backend {
    bool restarts_at_zero; /* a place that is opened again counts from 0 */

    /* ---- Opening. A clone shares its model's layout, and begins at `open`. ---- */

    /* Takes events that no earlier back end has: sets `backend` in their entries of the layout's
     * inputs, and the `flags` that all their values carry. It may refuse the set's scope, or return
     * HPCI_PACK_AGAIN. */
    int (*claim)(hpc_counters *set);
    /* Before there is any place. If this or a later step fails and names an event in the set's
     * `refusal`, the set may close everything, change the layout and begin here again. */
    int (*open)(hpc_counters *set);
    /* Adds places that do not depend on the target, before the set adds any. */
    int (*place_first)(hpc_counters *set);
    /* Returns how many words it needs at a new place. They begin at place->words_of[its ID]. All
     * places of threads, the whole and the rest must get the same number. */
    int (*lay_out)(hpc_counters *set, struct hpci_place *place);
    /* Prepares a place that is not bare, disabled. A thread that has gone gives -ESRCH. */
    int (*open_place)(hpc_counters *set, struct hpci_place *place);
    void (*enable_place)(const hpc_counters *set, const struct hpci_place *place, bool enable);
    /* The set has placed all that it knows of. A command has a place only if it is split or
     * perf_event needs one, so a back end adds a bare place for what it reads of the whole target.
     */
    int (*finish_open)(hpc_counters *set);

    /* ---- Reading. Nothing here allocates, unless it says so. ---- */

    /* For a set that counts the calling thread: the functions that fill the back end's words as a
     * span or region begins and ends. Regions nest, and `end` also serves a read in mid-span. It is
     * asked after the open and when a released set starts again, and may allocate. */
    struct hpci_reader (*reader)(hpc_counters *set);
    /* For all other sets: reads every place into the set's `now`. */
    int (*read)(hpc_counters *set);
    /* The same for one place, whose thread has ended. */
    int (*read_place)(hpc_counters *set, struct hpci_place *place);
    /* A reading that begins or ends an interval is complete. It may allocate. */
    void (*after_read)(hpc_counters *set);
    /* A stop or a read has ended an interval. It may find that something was missed. */
    int (*check_target)(hpc_counters *set);
    /* Whether `poll` must be called every few milliseconds while the set runs. */
    bool (*needs_polling)(const hpc_counters *set);
    int (*poll)(hpc_counters *set);
    /* For a target that would wait for the set: a collector also polls between its spans, and says
     * when it will do so no more. */
    int (*poll_stopped)(hpc_counters *set);
    void (*finish_polling)(hpc_counters *set);

    /* ---- For a set that follows threads. ---- */

    /* The whole has its places, and no thread has one yet. */
    int (*watch_threads)(hpc_counters *set);
    /* Tells hpci_follow_thread() of threads that may have been too short for procfs to list. */
    int (*report_threads)(hpc_counters *set);
    /* Corrects `rest`, the words of the whole less those of the threads, which may be negative. */
    void (*correct_rest)(hpc_counters *set, uint64_t *rest);

    /* ---- For rows by event. The back end of that event sets `has_periods` on a thread's place as
     * it opens it, and notes all its counts there whenever a period ends. ---- */

    /* Takes in the periods that have ended at the place since the last call. */
    void (*fetch_periods)(hpc_counters *set, struct hpci_place *place);
    /* Gives the CLOCK_MONOTONIC time at which the oldest of them ended, or false if there is none.
     */
    bool (*peek_period)(hpc_counters *set, struct hpci_place *place, uint64_t *time);
    /* Moves the counts of that period into the set's `now`. */
    void (*take_period)(hpc_counters *set, struct hpci_place *place);

    /* ---- From words to values. `delta` is a difference of readings, or a sum of such. ---- */

    /* Passes the place's share of each of its inputs to hpci_total_add(). Levels come from the
     * reading `latest`, which may be NULL. `all_parts` is false when one part is being added up. */
    void (*add_up)(hpc_counters *set, const struct hpci_place *place, const uint64_t *delta,
                   const uint64_t *latest, bool all_parts);
    /* Describes an input at the place, or returns false if it is not plain. Plain inputs are
     * evaluated without `add_up`. Rows by event need the `word` of their event. */
    bool (*find_input)(const hpc_counters *set, const struct hpci_place *place, size_t event,
                       struct hpci_plain_input *input);
    /* Calls hpci_subtract_word() for each of its words that is a count, and not a time or level. */
    void (*subtract)(const hpc_counters *set, uint64_t *delta, const uint64_t *cost,
                     uint64_t times);

    /* ---- Closing. Each may follow a failed open, be called twice, or run in a forked child. ----
     */

    /* The place's words stay as they are. It may be opened again. */
    void (*close_place)(hpc_counters *set, struct hpci_place *place);
    /* After all places have been closed. */
    void (*close)(hpc_counters *set);
};

extern const struct hpci_backend hpci_simulated_backend, hpci_perf_event_backend,
    hpci_accounts_backend;

/* ---- For the set. ---- */

extern const struct hpci_backend *const hpci_backends[HPCI_BACKENDS];

/* Lets each back end take its events. */
int hpci_backends_claim(hpc_counters *set);

/* Lists those in use as the set's `backends`, and opens them. */
int hpci_backends_open(hpc_counters *set);

/* Sets the set's `reader`. */
void hpci_backends_choose_reader(hpc_counters *set);

/* Reads the clock and all places into the set's `now`. */
int hpci_backends_read(hpc_counters *set);
void hpci_backends_after_read(hpc_counters *set);

/* Declares `backend`, a pointer to each one in use that has this step. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a declared name. */
#define HPCI_EACH_BACKEND(backend, set, step)                                                      \
    for (const struct hpci_backend *const *hpci_at = (set)->backends, *backend;                    \
         (backend = *hpci_at); hpci_at++)                                                          \
        if (backend->step)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Takes a step that can fail in each back end, until one does. The set is its first argument. */
#define HPCI_BACKEND_STEP(step, set, ...)                                                          \
    __extension__({                                                                                \
        int hpci_status = 0;                                                                       \
        HPCI_EACH_BACKEND(hpci_each, set, step)                                                    \
        hpci_status = hpci_status < 0 ? hpci_status : hpci_each->step(set, ##__VA_ARGS__);         \
        hpci_status;                                                                               \
    })

#endif
