#include "base/own_reads.h"

atomic_bool hpci_own_reads_wanted;

static _Thread_local uint64_t by_thread;
static _Atomic uint64_t by_process;

void hpci_own_reads_add(uint64_t bytes)
{
    by_thread += bytes;
    by_process += bytes;
}

uint64_t hpci_own_reads_of_thread(void)
{
    return by_thread;
}

uint64_t hpci_own_reads_of_process(void)
{
    return by_process;
}
