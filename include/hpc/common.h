/* Errors, versions and measured values.
 *
 * A function that fails returns a negative errno, or NULL with errno set, and leaves the cause
 * and the cure in hpc_last_error(). There is no initialisation call.
 *
 * An options struct begins with `size`: set it to the size of the struct. Zero in any other field
 * means the default, and a NULL pointer means all defaults. A struct that the library hands out
 * by pointer may gain fields at its end, so never step from one to the next; only struct hpc_value
 * is fixed, and comes in arrays. Any enum may gain values, so a field holds one as a uint32_t.
 *
 * Where a function says "one thread at a time", that covers all such calls on the same handle.
 *
 * Unless asked, the library prints nothing, starts no thread and installs no signal handler. It
 * never exits, and its descriptors are close-on-exec. */
#ifndef HPC_COMMON_H
#define HPC_COMMON_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define HPC_API extern "C" __attribute__((visibility("default")))
#else
#define HPC_API extern __attribute__((visibility("default")))
#endif

/* What qualifies a value. */
enum hpc_value_flag {
    HPC_VALUE_ESTIMATED = 1 << 0,    /* scaled up from the share of the time that it counted */
    HPC_VALUE_USER_ONLY = 1 << 1,    /* kernel mode was not permitted and is left out */
    HPC_VALUE_NOT_COUNTED = 1 << 2,  /* absent: the value is NaN */
    HPC_VALUE_MACHINE_WIDE = 1 << 3, /* counts the whole machine, though the target is smaller */
    HPC_VALUE_SIMULATED = 1 << 4,    /* from the simulator, not the processor; user mode only */
};

/* One column's reading. Its layout is fixed. */
struct hpc_value {
    double value;   /* in the column's unit, scaled if multiplexed; NaN if not measured */
    uint64_t raw;   /* the count as read; 0 for a formula */
    float coverage; /* share of the time that it was really counted, 0 to 1 */
    uint32_t flags; /* enum hpc_value_flag */
};

/* The calling thread's last failure: its cause and, where there is one, its cure. The text is empty
 * before the first failure and valid until the thread's next call to the library. Any thread or
 * forked child may call it. */
HPC_API const char *hpc_last_error(void);

/* The version of the running library, such as "0.1.0". Any thread or forked child may call it. */
HPC_API const char *hpc_version(void);

#endif
