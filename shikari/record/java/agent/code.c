#include "shikari/record/java/agent/code.h"

#include "base/array.h"
#include "shikari/record/java/agent/log.h"
#include "shikari/record/java/agent/methods.h"
#include "shikari/record/java/agent/untraced.h"

#include <jvmticmlr.h>
#include <string.h>

enum {
    MOST_LEVELS = 128 /* of inlining; the innermost beyond that are left out */
};

struct scopes {
    HPCI_ARRAY32(struct java_scope) all;
    HPCI_ARRAY32(struct java_range) ranges;
    uint32_t last[MOST_LEVELS]; /* those of the previous range, outermost first */
    size_t last_depth;
};

/* Neighbouring instructions mostly share their outer scopes, which are then sent once. */
static uint32_t add_scopes(struct agent *agent, struct scopes *scopes, const PCStackInfo *position)
{
    uint32_t caller = JAVA_NO_SCOPE;
    size_t level = 0;

    for (jint i = position->numstackframes; i-- > 0 && level < MOST_LEVELS; level++) {
        const struct java_scope scope = {(uintptr_t)position->methods[i], position->bcis[i],
                                         caller};
        const struct java_scope *old =
            level < scopes->last_depth ? &scopes->all.items[scopes->last[level]] : NULL;
        if (!old || memcmp(old, &scope, sizeof scope) != 0) {
            if (!old || old->method != scope.method)
                methods_describe(agent, position->methods[i]);
            if (HPCI_PUSH(&scopes->all, scope) < 0)
                break;
            scopes->last[level] = scopes->all.count - 1;
        }
        caller = scopes->last[level];
    }
    scopes->last_depth = level;
    return caller;
}

static void add_ranges(struct agent *agent, struct scopes *scopes, const char *start,
                       const jvmtiCompiledMethodLoadInlineRecord *record)
{
    for (const PCStackInfo *position = record->pcinfo; position < record->pcinfo + record->numpcs;
         position++) {
        const struct java_range range = {(uint32_t)((const char *)position->pc - start),
                                         add_scopes(agent, scopes, position)};
        const uint32_t count = scopes->ranges.count;
        if (count && scopes->ranges.items[count - 1].scope == range.scope)
            scopes->ranges.items[count - 1] = range;
        else if (HPCI_PUSH(&scopes->ranges, range) < 0)
            return;
    }
}

static struct java_code code_at(const struct agent *agent, const void *start, jint size)
{
    return (struct java_code){.start = (uintptr_t)start,
                              .size = (uint32_t)size,
                              .frame_bytes = hotspot_frame_bytes(&agent->hotspot, start)};
}

void JNICALL code_on_method_load(jvmtiEnv *jvmti, jmethodID method, jint size, const void *start,
                                 jint map_length, const jvmtiAddrLocationMap *map,
                                 const void *compile_info)
{
    UNTRACED;
    struct agent *agent = agent_of(jvmti);
    struct java_code code = code_at(agent, start, size);
    struct scopes scopes = {0};
    struct hpci_buffer out = {0};

    (void)map_length;
    (void)map;
    methods_describe(agent, method);
    for (const jvmtiCompiledMethodLoadRecordHeader *info = compile_info; info; info = info->next)
        if (info->kind == JVMTI_CMLR_INLINE_INFO)
            add_ranges(agent, &scopes, start, (const jvmtiCompiledMethodLoadInlineRecord *)info);
    code.method = (uintptr_t)method;
    code.scope_count = scopes.all.count;
    code.range_count = scopes.ranges.count;
    const size_t record = log_begin(&out, JAVA_CODE, &code, sizeof code);
    hpci_buffer_add(&out, scopes.all.items, code.scope_count * sizeof *scopes.all.items);
    hpci_buffer_add(&out, scopes.ranges.items, code.range_count * sizeof *scopes.ranges.items);
    hpci_buffer_add(&out, start, code.size);
    log_end(&out, record);
    log_write(agent, &out);
    HPCI_ARRAY_FREE(&scopes.all);
    HPCI_ARRAY_FREE(&scopes.ranges);
}

void JNICALL code_on_method_unload(jvmtiEnv *jvmti, jmethodID method, const void *start)
{
    UNTRACED;
    const uint64_t address = (uintptr_t)start;
    struct hpci_buffer out = {0};

    (void)method;
    log_end(&out, log_begin(&out, JAVA_UNLOAD, &address, sizeof address));
    log_write(agent_of(jvmti), &out);
}

void JNICALL code_on_stub(jvmtiEnv *jvmti, const char *name, const void *start, jint size)
{
    UNTRACED;
    struct agent *agent = agent_of(jvmti);
    const struct java_code code = code_at(agent, start, size);
    struct hpci_buffer out = {0};
    const size_t record = log_begin(&out, JAVA_CODE, &code, sizeof code);

    hpci_buffer_add(&out, name, strlen(name) + 1);
    log_end(&out, record);
    log_write(agent, &out);
}
