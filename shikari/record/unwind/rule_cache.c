#include "shikari/record/unwind/rule_cache.h"

#include "cli/exit.h"

#include <stdlib.h>

enum {
    ADDRESS_BITS = 40,       /* of a key; the binary's index is above them */
    MAX_ADDRESSES = 1 << 20, /* past this, the cache starts afresh */
};

static bool is_same_simple_rule(const struct rule *a, const struct rule *b)
{
    return a->kind == b->kind && a->cfa_register == b->cfa_register &&
           a->cfa_offset == b->cfa_offset && memcmp(a->saved, b->saved, sizeof a->saved) == 0;
}

static uint32_t add_rule(struct rule_cache *cache, struct rule rule)
{
    if (rule.kind != RULE_GENERAL) {
        uint64_t hash = hpci_hash_bytes(rule.saved, sizeof rule.saved) + rule.kind +
                        ((uint64_t)rule.cfa_offset << 16 | (uint64_t)rule.cfa_register << 8);
        uint64_t *known = must(hpci_map_slot(&cache->by_content, hash));
        if (*known && is_same_simple_rule(&cache->rules.items[*known - 1], &rule))
            return (uint32_t)*known - 1;
        *known = cache->rules.count + 1;
    }
    or_die(HPCI_PUSH(&cache->rules, rule));
    return cache->rules.count - 1;
}

/* A binary's code spans far less than 2^ADDRESS_BITS bytes, wherever it is linked. */
struct rule rule_cache_get(struct rule_cache *cache, struct code_address where, bool is_caller)
{
    uint64_t key = ((uint64_t)binary_index(where.binary) << 1 | is_caller) << ADDRESS_BITS |
                   (where.address & ((UINT64_C(1) << ADDRESS_BITS) - 1));
    const uint64_t *known = hpci_map_find(&cache->by_address, key);
    if (known)
        return cache->rules.items[*known];
    if (cache->by_address.count == MAX_ADDRESSES)
        rule_cache_free(cache);
    uint32_t index = add_rule(cache, rule_make(where, is_caller));
    or_die(hpci_map_put(&cache->by_address, key, index));
    return cache->rules.items[index];
}

void rule_cache_free(struct rule_cache *cache)
{
    for (uint32_t i = 0; i < cache->rules.count; i++)
        rule_release(&cache->rules.items[i]);
    free(cache->rules.items);
    hpci_map_free(&cache->by_address);
    hpci_map_free(&cache->by_content);
    *cache = (struct rule_cache){0};
}
