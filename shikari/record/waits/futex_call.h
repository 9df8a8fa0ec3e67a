/* Tells whether a thread that leaves its CPU is waiting on a futex, as every kind of lock does. */
#ifndef SHIKARI_RECORD_WAITS_FUTEX_CALL_H
#define SHIKARI_RECORD_WAITS_FUTEX_CALL_H

#include "shikari/record/source.h"

struct futex_call {
    uint64_t address;
    uint32_t operation; /* with its flags */
    uint32_t value;     /* that the thread expects there */
};

/* From the first three arguments of futex(). False if they are not those of a wait. */
bool futex_call_from_arguments(struct futex_call *call, const uint64_t *arguments);

/* The same from a sample's registers. These may also fit another system call, so the code has the
 * last word. */
bool futex_call_from_registers(struct futex_call *call, const struct hpc_sample *sample);
/* `frames` are the user-mode ones, innermost first. */
bool futex_call_fits_code(const struct code_address *frames, size_t count);

/* Whether its arguments are those of a mutex of the C library. */
bool futex_call_is_like_mutex(const struct futex_call *call);

#endif
