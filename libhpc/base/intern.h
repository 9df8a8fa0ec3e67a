/* Numbers each distinct string of bytes 0, 1, 2... in order of arrival. A zeroed set is empty. */
#ifndef HPC_BASE_INTERN_H
#define HPC_BASE_INTERN_H

#include <stdint.h>

#include "base/array.h"
#include "base/map.h"

struct hpci_interned {
    char *bytes;
    size_t size;
};

struct hpci_intern {
    HPCI_ARRAY(struct hpci_interned) all; /* by number; all.count is how many there are */
    struct hpci_map by_hash;
};

/* The number of these bytes, which are copied if new; or -ENOMEM. */
int64_t hpci_intern_bytes(struct hpci_intern *set, const void *bytes, size_t size);
int64_t hpci_intern_text(struct hpci_intern *set, const char *text);

/* The number, or -1 if they were never added. */
int64_t hpci_intern_find(const struct hpci_intern *set, const void *bytes, size_t size);

/* The copy, with a NUL after it and aligned as by malloc. It stays until the set is freed. */
static inline const char *hpci_intern_get(const struct hpci_intern *set, size_t number)
{
    return set->all.items[number].bytes;
}

void hpci_intern_free(struct hpci_intern *set);

#endif
