/* What the simulator's back end keeps in a counter set. Each place has a word for each of the
 * plan's events, and then one that grows while the thread has a problem. */
#ifndef HPCI_COUNT_SIMULATED_STATE_H
#define HPCI_COUNT_SIMULATED_STATE_H

#include "base/array.h"
#include "count/notes.h"
#include "simulate/launch.h"
#include "simulate/model_spec.h"

/* What a set shares with its clones. */
struct hpci_simulated_layout {
    struct hpci_simulation simulation; /* its `counts` are 0 if no event is simulated */
    struct hpci_model_name model;
    struct hpci_notes *notes; /* of the set that was opened */
    atomic_bool has_noted_problem;
};

/* The launcher's record of one slot. */
struct hpci_slot_record {
    struct hpci_place *place;        /* of its thread, if threads are followed; may be NULL */
    bool is_placed;                  /* it has been given that place, or none for good */
    uint64_t taken[HPCI_SIM_COUNTS]; /* what the set's words hold already */
};

struct hpci_simulated_state {
    /* For the calling thread. */
    const struct hpci_simulated_thread *thread;
    uint64_t readings_with_problem;

    /* For a command. */
    struct hpci_launch launch;
    struct hpci_slot_record *records; /* one for each slot */
    struct hpci_place *whole;
    bool never_started;
};

#endif
