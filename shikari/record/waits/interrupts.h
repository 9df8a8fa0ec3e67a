/* Names the interrupt in which a thread was woken, from the kernel's call chain. */
#ifndef SHIKARI_RECORD_WAITS_INTERRUPTS_H
#define SHIKARI_RECORD_WAITS_INTERRUPTS_H

#include "base/map.h"
#include "shikari/record/source.h"

/* Set `kernel`, and leave the rest zero. */
struct interrupts {
    struct binary *kernel;
    struct hpci_map clues; /* from an address to what its function tells, plus one */
};

/* "[timer]", "[network]", "[disk]" or "[interrupt]". NULL if the sample's thread is the true
 * cause: one that sends to this machine delivers the packet itself, in a soft interrupt. */
const char *interrupts_name(struct interrupts *interrupts, const struct hpc_sample *sample);

void interrupts_free(struct interrupts *interrupts);

#endif
