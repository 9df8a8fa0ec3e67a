#include "shikari/store/index.h"

#include "shikari/store/memory.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 29);
}

static uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t size)
{
    uint32_t word;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = mix(hash, word);
    }
    while (size--)
        hash = mix(hash, (uint8_t)*bytes++);
    return hash;
}

static uint64_t hash_key(const struct index *index, const void *entry)
{
    /* The address differs from run to run, so no file can be made of keys that all collide. */
    uint64_t seed = (uintptr_t)index->slots;
    if (index->key_size != INDEX_STRING_KEY)
        return hash_bytes(seed, entry, index->key_size);
    const char *text = *(const char *const *)entry;
    return hash_bytes(seed, text, strlen(text));
}

static bool same_key(const struct index *index, const void *a, const void *b)
{
    if (index->key_size == INDEX_STRING_KEY)
        return strcmp(*(const char *const *)a, *(const char *const *)b) == 0;
    if (index->key_size == sizeof(uint64_t)) /* calls, the commonest key: compared inline */
        return memcmp(a, b, sizeof(uint64_t)) == 0;
    return memcmp(a, b, index->key_size) == 0;
}

/* The slot that holds the key, or the empty one where it belongs. */
static uint32_t *slot_of(const struct index *index, const char *entries, const void *wanted)
{
    size_t mask = index->slot_count - 1;
    for (size_t at = hash_key(index, wanted) & mask;; at = (at + 1) & mask) {
        uint32_t *slot = &index->slots[at];
        if (!*slot || same_key(index, entries + (*slot - 1) * index->entry_size, wanted))
            return slot;
    }
}

static void start_larger(struct index *index, uint32_t count)
{
    index_free(index);
    index->slot_count = 64;
    while (index->slot_count <= (size_t)count * 2)
        index->slot_count *= 2;
    index->slots = NEW_ARRAY(uint32_t, index->slot_count);
}

uint32_t index_find(struct index *index, const void *entries, uint32_t count, const void *wanted)
{
    if (index->slot_count <= (size_t)count * 2)
        start_larger(index, count);
    for (; index->indexed < count; index->indexed++) {
        const char *entry = (const char *)entries + index->indexed * index->entry_size;
        uint32_t *slot = slot_of(index, entries, entry);
        if (!*slot)
            *slot = index->indexed + 1;
    }
    uint32_t found = *slot_of(index, entries, wanted);
    return found ? found - 1 : count;
}

void index_free(struct index *index)
{
    free(index->slots);
    *index = (struct index){.entry_size = index->entry_size, .key_size = index->key_size};
}
