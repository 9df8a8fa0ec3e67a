/* The rule for each address that has been seen. A zeroed cache is empty. */
#ifndef SHIKARI_RECORD_UNWIND_RULE_CACHE_H
#define SHIKARI_RECORD_UNWIND_RULE_CACHE_H

#include "base/array.h"
#include "base/map.h"
#include "shikari/record/unwind/rule.h"

/* Finding a rule costs a miss in the CPU's cache, so entries are small: the many addresses share a
 * few hundred rules. */
struct rule_cache {
    struct hpci_map by_address; /* to an index in `rules` */
    struct hpci_map by_content;
    HPCI_ARRAY32(struct rule) rules;
};

struct rule rule_cache_get(struct rule_cache *cache, struct code_address where, bool is_caller);
void rule_cache_free(struct rule_cache *cache);

#endif
