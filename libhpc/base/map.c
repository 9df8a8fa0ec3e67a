#include "base/map.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static size_t home_of(const struct hpci_map *map, uint64_t key)
{
    return hpci_hash_u64(key) & (map->capacity - 1);
}

/* The key's slot, or the free one where it would go. */
static struct hpci_map_entry *probe(const struct hpci_map *map, uint64_t key)
{
    size_t at = home_of(map, key);

    while (map->slots[at].key && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static int grow(struct hpci_map *map)
{
    struct hpci_map grown = *map;

    grown.capacity = map->capacity ? map->capacity * 2 : 16;
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return hpci_fail_memory();
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key)
            *probe(&grown, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = grown;
    return 0;
}

uint64_t *hpci_map_find(const struct hpci_map *map, uint64_t key)
{
    if (key == 0)
        return map->has_zero ? (uint64_t *)&map->zero.value : NULL;
    if (!map->capacity)
        return NULL;
    struct hpci_map_entry *const entry = probe(map, key);
    return entry->key ? &entry->value : NULL;
}

uint64_t *hpci_map_slot(struct hpci_map *map, uint64_t key)
{
    uint64_t *const found = hpci_map_find(map, key);

    if (found)
        return found;
    if (map->count * 4 >= map->capacity * 3 && grow(map) < 0)
        return NULL;
    struct hpci_map_entry *const entry = key ? probe(map, key) : &map->zero;
    *entry = (struct hpci_map_entry){.key = key};
    map->has_zero |= key == 0;
    map->count++;
    return &entry->value;
}

int hpci_map_put(struct hpci_map *map, uint64_t key, uint64_t value)
{
    uint64_t *const slot = hpci_map_slot(map, key);

    if (!slot)
        return -ENOMEM;
    *slot = value;
    return 0;
}

/* Moves later entries back over the hole, so that no probe stops short of its key. */
static void close_hole(struct hpci_map *map, size_t hole)
{
    const size_t mask = map->capacity - 1;

    for (size_t at = (hole + 1) & mask; map->slots[at].key; at = (at + 1) & mask) {
        if (((at - home_of(map, map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].key = 0;
}

bool hpci_map_remove(struct hpci_map *map, uint64_t key)
{
    if (!hpci_map_find(map, key))
        return false;
    if (key)
        close_hole(map, (size_t)(probe(map, key) - map->slots));
    else
        map->has_zero = false;
    map->count--;
    return true;
}

struct hpci_map_entry *hpci_map_next(const struct hpci_map *map, size_t *cursor)
{
    while (*cursor < map->capacity)
        if (map->slots[(*cursor)++].key)
            return &map->slots[*cursor - 1];
    if ((*cursor)++ == map->capacity && map->has_zero)
        return (struct hpci_map_entry *)&map->zero;
    return NULL;
}

void hpci_map_free(struct hpci_map *map)
{
    free(map->slots);
    *map = (struct hpci_map){0};
}

uint64_t hpci_hash_bytes(const void *bytes, size_t size)
{
    const uint8_t *at = bytes;
    uint64_t hash = size;
    uint64_t word = 0;

    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = hpci_hash_u64(hash ^ word) + 1;
    }
    for (word = 0; size; size--)
        word = word << 8 | *at++;
    return hpci_hash_u64(hash ^ word);
}
