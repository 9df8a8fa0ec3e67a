#include "base/array.h"

#include <stdint.h>
#include <string.h>

#include "base/error.h"

int hpci_array_reserve(void *items_at, size_t *capacity, size_t wanted, size_t item_size)
{
    void *items;

    if (wanted <= *capacity)
        return 0;
    size_t grown = *capacity ? *capacity * 2 : 4;
    if (grown < wanted)
        grown = wanted;
    memcpy(&items, items_at, sizeof items);
    items = reallocarray(items, grown, item_size);
    if (!items)
        return hpci_fail_memory();
    memcpy(items_at, &items, sizeof items);
    *capacity = grown;
    return 0;
}

int hpci_array_resize(void *items_at, size_t *count, size_t *capacity, size_t wanted,
                      size_t item_size)
{
    uint8_t *items;
    const int status = hpci_array_reserve(items_at, capacity, wanted, item_size);

    if (status < 0)
        return status;
    memcpy(&items, items_at, sizeof items);
    if (wanted > *count)
        memset(items + *count * item_size, 0, (wanted - *count) * item_size);
    *count = wanted;
    return 0;
}

void hpci_sort(void *items, size_t count, size_t item_size,
               int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_size, compare);
}
