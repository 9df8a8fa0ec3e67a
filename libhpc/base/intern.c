#include "base/intern.h"

#include <string.h>

#include "base/error.h"

/* Strings whose hashes collide take the keys that follow. Leaves the first free key in *key. */
static int64_t search(const struct hpci_intern *set, const void *bytes, size_t size, uint64_t *key)
{
    for (*key = hpci_hash_bytes(bytes, size);; ++*key) {
        const uint64_t *const number = hpci_map_find(&set->by_hash, *key);
        if (!number)
            return -1;
        const struct hpci_interned *const item = &set->all.items[*number];
        if (item->size == size && (size == 0 || memcmp(item->bytes, bytes, size) == 0))
            return (int64_t)*number;
    }
}

int64_t hpci_intern_find(const struct hpci_intern *set, const void *bytes, size_t size)
{
    uint64_t key;

    return search(set, bytes, size, &key);
}

int64_t hpci_intern_bytes(struct hpci_intern *set, const void *bytes, size_t size)
{
    uint64_t key;
    const int64_t known = search(set, bytes, size, &key);

    if (known >= 0)
        return known;
    char *const copy = malloc(size + 1);
    if (!copy || HPCI_RESERVE(&set->all, set->all.count + 1) < 0 ||
        hpci_map_put(&set->by_hash, key, set->all.count) < 0) {
        free(copy);
        return hpci_fail_memory();
    }
    if (size)
        memcpy(copy, bytes, size);
    copy[size] = '\0';
    set->all.items[set->all.count] = (struct hpci_interned){copy, size};
    return (int64_t)set->all.count++;
}

int64_t hpci_intern_text(struct hpci_intern *set, const char *text)
{
    return hpci_intern_bytes(set, text, strlen(text));
}

void hpci_intern_free(struct hpci_intern *set)
{
    HPCI_EACH(item, &set->all)
        free(item->bytes);
    HPCI_ARRAY_FREE(&set->all);
    hpci_map_free(&set->by_hash);
}
