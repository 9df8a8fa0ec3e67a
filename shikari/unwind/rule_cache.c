#include "shikari/unwind/rule_cache.h"

#include "base/map.h"
#include "shikari/store/memory.h"

#include <stdlib.h>

enum {
    FIRST_CAPACITY = 1 << 10,
    LAST_CAPACITY = 1 << 20, /* when that is full, the cache starts afresh */
};

static struct cached_rule *slot_of(const struct rule_cache *cache, struct code_address where)
{
    size_t at = hpci_hash_u64(where.address ^ (uintptr_t)where.binary << 16);
    for (;; at++) {
        struct cached_rule *slot = &cache->slots[at & (cache->capacity - 1)];
        if (!slot->where.binary ||
            (slot->where.address == where.address && slot->where.binary == where.binary))
            return slot;
    }
}

static void make_room(struct rule_cache *cache)
{
    if (cache->capacity == LAST_CAPACITY)
        rule_cache_free(cache);
    struct rule_cache old = *cache;
    cache->capacity = old.capacity ? 4 * old.capacity : FIRST_CAPACITY;
    cache->slots = NEW_ARRAY(struct cached_rule, cache->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].where.binary)
            *slot_of(cache, old.slots[i].where) = old.slots[i];
    free(old.slots);
}

const struct rule *rule_cache_get(struct rule_cache *cache, struct code_address where)
{
    if (4 * cache->count >= 3 * cache->capacity)
        make_room(cache);
    struct cached_rule *slot = slot_of(cache, where);
    if (!slot->where.binary) {
        *slot = (struct cached_rule){where, rule_make(where)};
        cache->count++;
    }
    return &slot->rule;
}

void rule_cache_free(struct rule_cache *cache)
{
    for (size_t i = 0; i < cache->capacity; i++)
        rule_release(&cache->slots[i].rule);
    free(cache->slots);
    *cache = (struct rule_cache){0};
}
