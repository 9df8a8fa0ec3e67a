/* unwind_check compare|alone HZ COMMAND...: samples a command, and unwinds each sample with
 * shikari's unwinder and, unless alone, with libdw's, which empties the CPU's caches. Prints one
 * line of NAME=VALUE figures, and the first few stacks that are cut or disputed to stderr. */
#include "base/clock.h"
#include "cli/exit.h"
#include "shikari/record/unwind/unwind.h"
#include "shikari/symbols/contents.h"
#include "shikari/symbols/namer.h"
#include "tests/bench/unwind_oracle.h"

#include <hpc/hpc.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FRAMES = 2048,
    MAX_SHOWN = 6,
    SHOWN_FRAMES = 6,
};

struct check {
    struct spaces *spaces;
    struct unwinder *unwinder;
    struct oracle oracle;
    bool compares;
    uint64_t samples, complete, same, longer, frames, our_ns, oracle_ns;
    uint64_t with_table, same_with_table; /* of the samples whose leaf has an unwind table */
    unsigned shown;
};

static void show(const char *title, const struct code_address *frames, size_t from, size_t depth)
{
    fprintf(stderr, "%s, from frame %zu:", title, from);
    for (size_t i = from; i < depth && i < from + SHOWN_FRAMES; i++) {
        struct address_name name;
        name_address(frames[i], &name);
        fprintf(stderr, " %.50s(%" PRIx64 ")", name.frames[name.depth - 1].function,
                frames[i].address);
    }
    fputc('\n', stderr);
}

/* The two differ by one in where they put a signal's return. */
static bool is_same_frame(struct code_address a, struct code_address b)
{
    return a.binary == b.binary && a.address - b.address + 1 <= 2;
}

static void compare(struct check *check, const struct unwind_input *input,
                    const struct code_address *ours, size_t depth)
{
    static uint64_t addresses[MAX_FRAMES];
    static struct code_address theirs[MAX_FRAMES];
    uint64_t start = hpci_now();
    size_t count = oracle_unwind(&check->oracle, input, addresses, MAX_FRAMES);
    check->oracle_ns += hpci_now() - start;
    for (size_t i = 0; i < count; i++)
        theirs[i] = spaces_locate(check->spaces, input->pid, addresses[i]);
    /* libdw goes one step too far when it guesses at a frame pointer. */
    while (count > 1 && binary_identity(theirs[count - 1].binary)->kind == BINARY_UNKNOWN)
        count--;
    size_t shared = 0;
    while (shared < count && shared < depth && is_same_frame(ours[shared], theirs[shared]))
        shared++;
    Dwarf_Frame *row = binary_frame(ours->binary, ours->address);
    check->with_table += row != NULL;
    check->same_with_table += row && shared == count;
    free(row);
    check->same += shared == count && count == depth;
    check->longer += shared == count && count < depth;
    if (shared < count && check->shown++ < MAX_SHOWN) {
        show("ours", ours, shared ? shared - 1 : 0, depth);
        show("libdw's", theirs, shared ? shared - 1 : 0, count);
    }
}

static void take_sample(struct check *check, const struct hpc_record *record)
{
    static struct code_address frames[MAX_FRAMES];
    const struct hpc_sample *sample = record->sample;
    /* A process has no user mode in the middle of its exec and at the end of its exit. */
    if (sample->register_count != UNWIND_REGISTERS || !sample->stack_bytes)
        return;
    struct unwind_input input = {
        (uint32_t)record->pid, sample->registers,  sample->stack, sample->stack_bytes,
        sample->user_chain,    sample->user_depth, NULL};
    uint64_t start = hpci_now();
    struct unwind_result result = unwind_stack(check->unwinder, &input, frames, MAX_FRAMES);
    check->our_ns += hpci_now() - start;
    check->samples++;
    check->frames += result.depth;
    check->complete += result.end == UNWIND_ROOT;
    if (result.end != UNWIND_ROOT && check->shown++ < MAX_SHOWN)
        show(result.end == UNWIND_NO_RULE ? "no rule" : "too deep", frames,
             result.depth > 3 ? result.depth - 3 : 0, result.depth);
    if (check->compares)
        compare(check, &input, frames, result.depth);
}

static void take_mapping(struct check *check, uint32_t pid, const struct hpc_mapping *mapping)
{
    struct map_event event = {.pid = pid,
                              .start = mapping->start,
                              .length = mapping->length,
                              .offset = mapping->offset,
                              .path = mapping->path,
                              .inode = mapping->inode,
                              .build_id = mapping->build_id,
                              .build_id_size = mapping->build_id_bytes};
    spaces_map(check->spaces, &event);
    oracle_map(&check->oracle, &event);
}

static void take(struct check *check, const struct hpc_record *record)
{
    uint32_t pid = (uint32_t)record->pid;
    if (record->kind == HPC_RECORD_SAMPLE) {
        take_sample(check, record);
    } else if (record->kind == HPC_RECORD_MAPPING) {
        take_mapping(check, pid, record->mapping);
    } else if (record->kind == HPC_RECORD_FORK) {
        spaces_fork(check->spaces, (uint32_t)record->parent_pid, pid);
        oracle_fork(&check->oracle, (uint32_t)record->parent_pid, pid);
    } else if (record->kind == HPC_RECORD_EXEC) {
        spaces_exec(check->spaces, pid);
        oracle_exec(&check->oracle, pid);
    }
}

static void run(struct check *check, uint32_t frequency, char **command)
{
    struct hpc_target_opts target_opts = {.size = sizeof target_opts,
                                          .command = (const char *const *)command};
    hpc_target *target = hpc_target_open(&target_opts);
    struct hpc_sampler_opts opts = {
        .size = sizeof opts,
        .target = target,
        .frequency = frequency,
        .flags = HPC_SAMPLER_CALLERS | HPC_SAMPLER_STACK | HPC_SAMPLER_MAPPINGS,
    };
    hpc_sampler *sampler = target ? hpc_sampler_open("cpu-clock", &opts) : NULL;
    if (!sampler)
        die_with_last_error();
    or_die(hpc_target_launch(target));
    for (bool has_ended = false, is_drained = false; !is_drained;) {
        const struct hpc_record *record;
        if (or_die(hpc_sampler_next(sampler, &record, 20))) {
            take(check, record);
        } else {
            is_drained = has_ended;
            has_ended = hpc_target_wait(target, 0) > 0;
        }
    }
    if (hpc_target_exit(target)->status != 0)
        die("%s failed", command[0]);
    hpc_sampler_close(sampler);
    hpc_target_close(target);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        die("usage: unwind_check compare|alone HZ COMMAND...");
    struct binaries *binaries = binaries_new(NULL);
    struct check check = {.spaces = spaces_new(binaries),
                          .compares = strcmp(argv[1], "alone") != 0};
    check.unwinder = unwinder_new(check.spaces);
    run(&check, (uint32_t)strtoul(argv[2], NULL, 10), argv + 3);
    double samples = (double)check.samples;
    printf("samples=%" PRIu64 " complete=%.2f identical=%.2f agree=%.2f depth=%.1f us=%.2f "
           "libdw_us=%.2f tabled=%.2f\n",
           check.samples, 100 * (double)check.complete / samples,
           100 * (double)check.same / samples, 100 * (double)(check.same + check.longer) / samples,
           (double)check.frames / samples, (double)check.our_ns / samples / 1000,
           (double)check.oracle_ns / samples / 1000,
           100 * (double)check.same_with_table / (double)check.with_table);
    oracle_free(&check.oracle);
    unwinder_free(check.unwinder);
    spaces_free(check.spaces);
    binaries_free(binaries);
    return finish_stdout(0);
}
