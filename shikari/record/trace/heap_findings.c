#include "shikari/record/trace/heap_findings.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/exit.h"
#include "shikari/store/heap_errors.h"

enum {
    LONGEST_GAP = 32 /* between the guards of neighbours: glibc's header, and padding */
};

int findings_declare(struct tracer *tracer)
{
    tracer_check(tracer, recorder_add_detail(tracer->recorder, DETAIL_ERROR));
    tracer_check(tracer, recorder_add_detail(tracer->recorder, DETAIL_BLOCK_SIZE));
    tracer_check(tracer, recorder_add_detail(tracer->recorder, DETAIL_OFFSET));
    return tracer_add_weights(tracer, &(struct tracer_weight){WEIGHT_ERRORS, "count"}, 1);
}

const char *const heap_error_names[HEAP_ERROR_COUNT] = {
    [HEAP_OVERRUN] = "overrun",
    [HEAP_UNDERRUN] = "underrun",
    [HEAP_WRITE_AFTER_FREE] = "write-after-free",
    [HEAP_DOUBLE_FREE] = "double-free",
    [HEAP_INVALID_FREE] = "invalid-free",
};

static void store(struct tracer *tracer, int32_t pid, const struct finding *finding)
{
    const struct heap_fault *const fault = &finding->fault;
    char size[24] = "", offset[24] = "";

    if (fault->address)
        snprintf(size, sizeof size, "%" PRIu64, (uint64_t)fault->block.status.size);
    if (fault->address && fault->error != HEAP_DOUBLE_FREE)
        snprintf(offset, sizeof offset, "%" PRId64, fault->damage.start);
    const struct recorder_sample sample = {
        .time = finding->time,
        .pid = pid,
        .tid = finding->tid,
        .cpu = RECORDER_NO_CPU,
        .stack = finding->stack,
        .details = {heap_error_names[fault->error], size, offset},
        .weights = {1},
    };
    tracer_check(tracer, recorder_emit(tracer->recorder, &sample));
}

static uint64_t key_of(const struct heap_fault *fault)
{
    const uint64_t words[] = {fault->address, fault->error, fault->block.status.serial};

    return hpci_hash_bytes(words, sizeof words);
}

void findings_add(struct findings *findings, struct tracer *tracer, int32_t pid,
                  const struct finding *finding)
{
    const struct heap_fault *const fault = &finding->fault;

    if (fault->error > HEAP_WRITE_AFTER_FREE) {
        store(tracer, pid, finding);
    } else if (!hpci_map_find(&findings->from_scans, key_of(fault))) {
        or_die(hpci_map_put(&findings->since_scan, key_of(fault), 1));
        or_die(HPCI_PUSH(&findings->writes, *finding));
    }
}

void findings_forget_messages(struct findings *findings)
{
    hpci_map_free(&findings->since_scan);
}

static uint64_t start_of(const struct finding *finding)
{
    return finding->fault.address + (uint64_t)finding->fault.damage.start;
}

static uint64_t end_of(const struct finding *finding)
{
    return finding->fault.address + (uint64_t)finding->fault.damage.end;
}

static int by_start(const void *left, const void *right)
{
    return HPCI_COMPARE(start_of(*(struct finding *const *)left),
                        start_of(*(struct finding *const *)right));
}

static bool joins_blocks(const struct finding *first, const struct finding *second)
{
    return first->fault.damage.end == (int64_t)first->fault.block.status.size + REAR_GUARD &&
           second->fault.damage.start == -FRONT_GUARD &&
           start_of(second) - end_of(first) <= LONGEST_GAP;
}

static bool spans_block(const struct finding *first, const struct finding *second)
{
    return first->fault.address == second->fault.address && first->fault.damage.end == 0 &&
           second->fault.damage.start == (int64_t)second->fault.block.status.size;
}

/* How many of the findings, from the first on, seem to come from one write. Damage at both ends of
 * a block is taken for one write only if it goes on into a neighbour. */
static size_t length_of_write(struct finding *const *sorted, size_t count)
{
    size_t length = 1;

    while (length < count && (joins_blocks(sorted[length - 1], sorted[length]) ||
                              (spans_block(sorted[length - 1], sorted[length]) &&
                               (length > 1 || (count > 2 && joins_blocks(sorted[1], sorted[2]))))))
        length++;
    return length;
}

/* A write that began at the end of a block is its overrun. One that instead ends at the start of a
 * block ran backwards from there. */
static struct finding *cause_of(struct finding *first, struct finding *last)
{
    const bool is_overrun = first->fault.damage.start == (int64_t)first->fault.block.status.size;

    return !is_overrun && last->fault.error == HEAP_UNDERRUN && last->fault.damage.end == 0 ? last
                                                                                            : first;
}

static void store_scanned(struct findings *findings, struct tracer *tracer, int32_t pid,
                          const struct finding *finding)
{
    uint64_t *const times = must(hpci_map_slot(&findings->from_scans, key_of(&finding->fault)));

    if (++*times == 1)
        store(tracer, pid, finding);
}

/* They may explain what is found in their neighbours later. */
static void keep_writes_at_edge(struct findings *findings)
{
    size_t kept = 0;

    HPCI_EACH(finding, &findings->writes) {
        finding->is_settled = true;
        if (damage_reaches_edge(finding->fault.damage, finding->fault.block.status.size))
            findings->writes.items[kept++] = *finding;
    }
    findings->writes.count = findings->settled_count = kept;
}

void findings_settle(struct findings *findings, struct tracer *tracer, int32_t pid, bool at_end)
{
    HPCI_ARRAY(struct finding *) all = {0};

    if (!at_end && findings->writes.count == findings->settled_count)
        return;
    HPCI_EACH(finding, &findings->writes)
        or_die(HPCI_PUSH(&all, finding));
    HPCI_EACH(finding, &findings->scanned)
        if (!hpci_map_find(&findings->since_scan, key_of(&finding->fault)))
            or_die(HPCI_PUSH(&all, finding));
    hpci_sort((void *)all.items, all.count, sizeof *all.items, by_start);
    for (size_t first = 0, end; first < all.count; first = end) {
        end = first + length_of_write(all.items + first, all.count - first);
        const struct finding *const cause = cause_of(all.items[first], all.items[end - 1]);
        if (cause->is_from_scan && at_end)
            store_scanned(findings, tracer, pid, cause);
        else if (!cause->is_from_scan && !cause->is_settled)
            store(tracer, pid, cause);
    }
    keep_writes_at_edge(findings);
    HPCI_ARRAY_FREE(&all);
}

void findings_free(struct findings *findings)
{
    HPCI_ARRAY_FREE(&findings->scanned);
    HPCI_ARRAY_FREE(&findings->writes);
    hpci_map_free(&findings->since_scan);
    hpci_map_free(&findings->from_scans);
}
