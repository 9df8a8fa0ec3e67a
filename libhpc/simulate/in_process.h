/* The simulator inside the calling process, which runs a thread while it has a span open.
 *
 * libhpc's own work must not be counted. So each public function that a program may call inside a
 * span is a thin wrapper, in a section that the simulator never counts. It leaves the simulator,
 * does the work natively, and goes back in if a span is still open:
 *
 *     HPCI_UNCOUNTED int hpc_thing(int a) { return HPCI_OUTSIDE_SIMULATOR(thing(a)); }
 */
#ifndef HPCI_SIMULATE_IN_PROCESS_H
#define HPCI_SIMULATE_IN_PROCESS_H

#include "simulate/interface.h"

#include <stddef.h>

/* NULL until the process simulates. */
extern __attribute__((visibility("hidden"))) const struct hpci_simulator *_Atomic hpci_module;

#if defined(__clang__) && __clang_major__ >= 13
#define HPCI_UNSANITIZED __attribute__((no_sanitize("address", "undefined", "thread", "coverage")))
#else
#define HPCI_UNSANITIZED __attribute__((no_sanitize("address", "undefined", "thread")))
#endif

/* A sanitizer's checks would be calls out of the section. */
#define HPCI_UNCOUNTED __attribute__((section("hpci_uncounted"), noinline)) HPCI_UNSANITIZED

#define HPCI_MAY_SIMULATE()                                                                        \
    __builtin_expect(atomic_load_explicit(&hpci_module, memory_order_relaxed) != NULL, 0)

/* Makes a call natively, which may be the one that loads the simulator. */
#define HPCI_NATIVELY(call)                                                                        \
    __extension__({                                                                                \
        const bool hpci_was_inside = hpci_module && hpci_module->pause();                          \
        const __auto_type hpci_result = (call);                                                    \
        if (hpci_module && hpci_simulator_resumes(hpci_was_inside))                                \
            hpci_module->resume();                                                                 \
        hpci_result;                                                                               \
    })

/* The same for a call that cannot load it, at the cost of one test in other processes. */
#define HPCI_OUTSIDE_SIMULATOR(call) (HPCI_MAY_SIMULATE() ? HPCI_NATIVELY(call) : (call))

/* For HPCI_NATIVELY: whether the thread goes on in the simulator. */
bool hpci_simulator_resumes(bool was_inside);

/* Whether the process is part of a command that was launched in the simulator. */
bool hpci_simulator_was_launched(void);

/* Loads the simulator if need be, and makes it keep the counts of `simulation`. The model that it
 * was first given stays, and is written back. Returns the calling thread's counts, or NULL. */
const struct hpci_simulated_thread *hpci_simulator_join(struct hpci_simulation *simulation);

/* The calling thread has started a simulated counter set, or stopped one. */
void hpci_simulator_begin_span(void);
void hpci_simulator_end_span(void);

/* The calling thread now has so many simulated regions open, of which one may be new. */
void hpci_simulator_count_regions(size_t open, bool has_begun);

/* While this is set, the calling thread's spans stay native: they are libhpc's own trials. */
void hpci_simulator_keep_native(bool native);

/* Why a thread went on natively, as a clause. */
const char *hpci_simulator_problem(enum hpci_simulator_problem problem);

#endif
