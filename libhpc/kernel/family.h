/* Some processes and all their descendants, as procfs shows them. Only the open allocates. */
#ifndef HPCI_KERNEL_FAMILY_H
#define HPCI_KERNEL_FAMILY_H

#include "kernel/usage.h"

#include <stddef.h>

/* Alive at once. Further descendants are counted only when their parent waits for them. */
enum {
    HPCI_MAX_DESCENDANTS = 16384
};

struct hpci_family;

/* NULL when out of memory. */
struct hpci_family *hpci_family_open(const int *pids, size_t count);
void hpci_family_close(struct hpci_family *family);

/* Finds new members, drops those that have gone, and sums the fields `wanted` over all that there
 * ever were. A sum can dip for one call, if a child is waited for in the middle of it. */
void hpci_family_read(struct hpci_family *family, uint32_t wanted, struct hpci_usage *usage);

/* A process whose parent ends before it is seen has no visible tie to the family. From now on it is
 * also a member if its environment sets `variable` to the ID of the member `command`. */
void hpci_family_adopt_orphans(struct hpci_family *family, const char *variable, int command);

/* Whether a member has gone that no member waited for. The kernel discards the sums of such a
 * process, so what it did after the last read is missing. */
bool hpci_family_is_incomplete(const struct hpci_family *family);

/* A member as of the last read, parents first; 0 past the last. */
int hpci_family_member(const struct hpci_family *family, size_t index);

#endif
