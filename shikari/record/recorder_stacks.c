/* The part of the recorder that makes stacks for a source, and forgets those no longer used. */
#include "base/clock.h"
#include "shikari/record/recorder.h"
#include "shikari/symbols/naming.h"

void recorder_store_used_stacks_only(struct recorder *recorder)
{
    storing_keep_scratch(&recorder->storing);
    stacks_use_catalog(recorder->stacks, recorder->storing.catalog);
}

void recorder_set_time(struct recorder *recorder, uint64_t time)
{
    stacks_set_time(recorder->stacks, time);
}

int64_t recorder_stack(struct recorder *recorder, int32_t pid, const uint64_t *addresses,
                       size_t count, uint32_t flags)
{
    return stacks_from_addresses(recorder->stacks, pid, addresses, count, flags);
}

int64_t recorder_unwind(struct recorder *recorder, int32_t pid, const struct hpc_sample *sample,
                        bool *truncated)
{
    bool ignored = false;

    return stacks_from_sample(recorder->stacks, pid, sample, truncated ? truncated : &ignored);
}

/* How long a sample may wait for the description of its code, which the JVM reports late. Before
 * the JVM has started nothing can be described. */
#define JAVA_BRIEF_WAIT (30 * HPCI_MILLISECOND)
#define JAVA_USUAL_WAIT (400 * HPCI_MILLISECOND)
#define JAVA_LONGEST_WAIT (2 * HPCI_SECOND)

/* A heartbeat lets go of the samples before it, so under --hang they cannot wait long. */
bool recorder_wants_later(struct recorder *recorder, const struct hpc_record *record)
{
    if (!recorder->java.jvms || !record->sample)
        return false;
    const struct jvm *jvm =
        stacks_lacking_code(recorder->stacks, record->pid, record->time, record->sample);
    if (!jvm)
        return false;
    const uint64_t patience = jvm->is_ready ? JAVA_USUAL_WAIT : JAVA_LONGEST_WAIT;
    return hpci_now() < record->time + (recorder->storing.hangs.limit ? JAVA_BRIEF_WAIT : patience);
}

void recorder_put_off(struct recorder *recorder, uint64_t time)
{
    recorder->put_off = time;
}

uint64_t recorder_settled(const struct recorder *recorder, uint64_t now)
{
    return recorder->put_off && recorder->put_off < now ? recorder->put_off : now;
}

int64_t recorder_java_stack(struct recorder *recorder, int32_t pid, struct jvm *jvm,
                            const uint64_t *positions, size_t count, bool truncated)
{
    return stacks_from_positions(recorder->stacks, pid, jvm, positions, count, truncated);
}

size_t recorder_last_user_frames(struct recorder *recorder, const struct code_address **frames)
{
    return stacks_last_user_frames(recorder->stacks, frames);
}

struct code_address recorder_locate_data(struct recorder *recorder, int32_t pid, uint64_t address)
{
    return spaces_locate_data(recorder->spaces, (uint32_t)pid, address).where;
}

struct binary *recorder_kernel(struct recorder *recorder)
{
    return binaries_kernel(recorder->binaries);
}

struct code_address recorder_locate(struct recorder *recorder, int32_t pid, uint64_t address)
{
    return spaces_locate(recorder->spaces, (uint32_t)pid, address);
}

uint32_t recorder_leaf(struct recorder *recorder, struct code_address where)
{
    struct catalog *catalog = recorder->storing.catalog;

    return catalog_add_call(catalog, STACK_EMPTY, naming_add_frame(catalog, where));
}

int64_t recorder_placeholder(struct recorder *recorder, const char *name)
{
    return stacks_from_name(recorder->stacks, name);
}

uint32_t recorder_join(struct recorder *recorder, uint32_t outer, const char *name, uint32_t inner)
{
    return stacks_join(recorder->stacks, outer, name, inner);
}

uint32_t recorder_call(struct recorder *recorder, uint32_t caller, uint32_t leaf)
{
    struct catalog *catalog = recorder->storing.catalog;

    return catalog_add_call(catalog, caller, catalog->stacks.items[leaf].frame);
}

uint32_t recorder_renew(struct recorder *recorder, uint32_t stack)
{
    return transfer_stack(&recorder->renewal, stack);
}

void recorder_tidy(struct recorder *recorder, const struct source *source, void *self)
{
    if (!storing_wants_renewal(&recorder->storing))
        return;
    recorder_flush_accesses(recorder);
    storing_begin_renewal(&recorder->storing, &recorder->renewal);
    source->renew_stacks(self);
    storing_end_renewal(&recorder->storing, &recorder->renewal);
    stacks_use_catalog(recorder->stacks, recorder->storing.catalog);
    threads_forget_ids(&recorder->threads);
}
