/* A hash map from 64-bit keys to 64-bit values. Any key is allowed. A zeroed map is empty. */
#ifndef HPC_BASE_MAP_H
#define HPC_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hpci_map_entry {
    uint64_t key;
    uint64_t value;
};

struct hpci_map {
    struct hpci_map_entry *slots; /* key 0 marks a free slot, so its entry is kept apart */
    size_t capacity;
    size_t count;
    bool has_zero;
    struct hpci_map_entry zero;
};

/* The value's address, valid until the map changes; NULL if the key is absent. */
uint64_t *hpci_map_find(const struct hpci_map *map, uint64_t key);

/* The same, but adds an absent key with the value 0. NULL when out of memory. */
uint64_t *hpci_map_slot(struct hpci_map *map, uint64_t key);

int hpci_map_put(struct hpci_map *map, uint64_t key, uint64_t value);

/* Returns whether the key was there. */
bool hpci_map_remove(struct hpci_map *map, uint64_t key);

/* Each entry in turn, then NULL. Start with *cursor at 0, and add or remove nothing meanwhile. */
struct hpci_map_entry *hpci_map_next(const struct hpci_map *map, size_t *cursor);

void hpci_map_free(struct hpci_map *map);

static inline uint64_t hpci_hash_u64(uint64_t value)
{
    value = (value ^ value >> 32) * 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9U;
    return value ^ value >> 32;
}

uint64_t hpci_hash_bytes(const void *bytes, size_t size);

#endif
