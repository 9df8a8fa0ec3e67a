/* The rule for each address that has been seen. A zeroed cache is empty. */
#ifndef SHIKARI_UNWIND_RULE_CACHE_H
#define SHIKARI_UNWIND_RULE_CACHE_H

#include "shikari/unwind/rule.h"

struct cached_rule {
    struct code_address where; /* no binary: a free slot */
    struct rule rule;
};

struct rule_cache {
    struct cached_rule *slots;
    size_t capacity, count;
};

/* Valid until the next call. */
const struct rule *rule_cache_get(struct rule_cache *cache, struct code_address where);
void rule_cache_free(struct rule_cache *cache);

#endif
