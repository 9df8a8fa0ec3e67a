/* The bytes that the library itself has read from counters and procfs. The kernel charges them to
 * the reader, so a program that measures its own bytes-read must have them taken off. */
#ifndef HPC_BASE_OWN_READS_H
#define HPC_BASE_OWN_READS_H

#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>

/* Off until someone asks, because all threads share the process's sum. */
extern atomic_bool hpci_own_reads_wanted;

void hpci_own_reads_add(uint64_t bytes);
uint64_t hpci_own_reads_of_thread(void);
uint64_t hpci_own_reads_of_process(void);

/* Takes the result of a read, and returns it. */
static inline ssize_t hpci_own_read(ssize_t result)
{
    if (atomic_load_explicit(&hpci_own_reads_wanted, memory_order_relaxed) && result > 0)
        hpci_own_reads_add((uint64_t)result);
    return result;
}

#endif
