#include "shikari/record/unwind/walk.h"

bool walk_add_anew(struct walk *walk, uint64_t pc, bool was_interrupted)
{
    struct unwinder *unwinder = walk->unwinder;
    struct code_address where = space_locate(unwinder->spaces, walk->space, pc - !was_interrupted);
    enum binary_kind kind = binary_identity(where.binary)->kind;
    if (kind == BINARY_UNKNOWN && !was_interrupted)
        return false;
    bool has_tables = kind == BINARY_FILE || kind == BINARY_VDSO;
    walk->rule = has_tables ? rule_cache_get(&unwinder->rules, where, !was_interrupted)
                            : (struct rule){.kind = RULE_NONE};
    /* A handler or a fiber returns to the start of this code; no call precedes it. */
    if ((walk->rule.kind == RULE_SIGNAL || walk->rule.kind == RULE_PLANTED) && !was_interrupted)
        where.address++;
    /* A general rule points into the cache of rules, which may start afresh. Generated code may
     * be replaced at any time. */
    if (!was_interrupted && walk->rule.kind != RULE_GENERAL && kind != BINARY_JIT)
        *walk_recent(walk, pc) = (struct recent_caller){pc, walk->space_version, where, walk->rule};
    walk->frames[walk->depth++] = where;
    return true;
}
