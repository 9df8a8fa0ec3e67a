/* Which processor this is. */
#ifndef HPCI_MACHINE_IDENTITY_H
#define HPCI_MACHINE_IDENTITY_H

#include <stdbool.h>
#include <stdint.h>

struct hpci_identity {
    /* Vendor, family, model and stepping in hexadecimal, "intel-6-55-4"; on Arm implementer, part
     * and revision, "arm-41-d49-r0p3". */
    char id[48];
    char model[128];
    uint64_t current_hz; /* 0 if unknown */
    bool is_virtual;
};

void hpci_identity_read(struct hpci_identity *identity);

/* Whether the glob matches the id, or the id up to one of its hyphens, in any letter case. */
bool hpci_identity_matches(const char *id, const char *pattern);

#endif
