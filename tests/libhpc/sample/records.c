/* Records that only a virtual machine's host or a set-uid program gives, from a stand-in kernel. */
#include "base/array.h"
#include "base/buffer.h"
#include "tests/support/fake_kernel.h"
#include "tests/support/unit.h"

#include <hpc/sampler.h>

/* A process and its thread, as the one word that holds both. */
#define TASK(id) (UINT64_C(0x100000001) * (id))

static hpc_target *target;

static hpc_sampler *open_drained(struct hpc_target_opts where, uint32_t flags)
{
    const struct hpc_record *record;

    fake_machine("skylake-sp");
    where.size = sizeof where;
    target = hpc_target_open(&where);
    struct hpc_sampler_opts opts = {sizeof opts, target, .period = 1000, .flags = flags};
    hpc_sampler *sampler = hpc_sampler_open("cycles", &opts);
    ck_assert_msg(sampler, "%s", hpc_last_error());
    while (hpc_sampler_next(sampler, &record, 0) > 0)
        continue;
    return sampler;
}

static void close_both(hpc_sampler *sampler)
{
    hpc_sampler_close(sampler);
    hpc_target_close(target);
}

static const struct {
    uint16_t mode;
    uint32_t flags;
} modes[] = {
    {PERF_RECORD_MISC_USER, 0},
    {PERF_RECORD_MISC_KERNEL, HPC_SAMPLE_KERNEL},
    {PERF_RECORD_MISC_GUEST_USER, HPC_SAMPLE_GUEST},
    {PERF_RECORD_MISC_GUEST_KERNEL, HPC_SAMPLE_GUEST},
    {PERF_RECORD_MISC_HYPERVISOR, HPC_SAMPLE_GUEST},
};

TEST(a_guest_s_addresses_are_not_the_host_s)
{
    hpc_sampler *sampler = open_drained((struct hpc_target_opts){.cpus = "0"}, HPC_SAMPLER_CALLERS);
    const uint64_t body[] = {0x1000, TASK(7),
                             1,      0,
                             6,      PERF_CONTEXT_GUEST_KERNEL,
                             0x1000, PERF_CONTEXT_GUEST_USER,
                             0x2000, PERF_CONTEXT_USER,
                             0x3000};
    const struct hpc_record *record;

    for (size_t i = 0; i < HPCI_COUNT_OF(modes); i++) {
        fake_record(&fake_kernel.events[0], PERF_RECORD_SAMPLE, modes[i].mode, body, sizeof body);
        ck_assert_int_eq(hpc_sampler_next(sampler, &record, 1), 1);
        ck_assert_uint_eq(record->sample->flags, modes[i].flags);
        ck_assert_uint_eq(record->sample->kernel_depth, 0);
        ck_assert(record->sample->user_depth == 1 && record->sample->user_chain[0] == 0x3000);
    }
    close_both(sampler);
}

/* Each record ends in its task, time and CPU. */
static void put(uint32_t type, int task)
{
    const struct fake_event *side = fake_kernel.events;
    uint64_t words[12] = {TASK(task), TASK(task)};
    size_t count = type == PERF_RECORD_MMAP2 ? 9 : type == PERF_RECORD_EXIT ? 3 : 2;

    while (!side->attr.mmap2)
        side++;
    if (type == PERF_RECORD_COMM)
        memcpy(&words[1], "sudo\0\0\0", 8);
    words[count] = TASK(task);
    fake_record(side, type, type == PERF_RECORD_COMM ? PERF_RECORD_MISC_COMM_EXEC : 0, words,
                (count + 3) * sizeof *words);
}

/* Task 1 is hidden, 2 runs and ends, and the mappings of 3 are lost. */
static void check_ends(struct hpc_target_opts where, const char *expected)
{
    hpc_sampler *sampler = open_drained(where, HPC_SAMPLER_MAPPINGS);
    struct hpci_buffer ends = {0};

    put(PERF_RECORD_COMM, 1);
    put(PERF_RECORD_COMM, 2);
    put(PERF_RECORD_MMAP2, 2);
    put(PERF_RECORD_EXIT, 2);
    put(PERF_RECORD_EXIT, 1);
    put(PERF_RECORD_COMM, 3);
    put(PERF_RECORD_LOST, 3);
    put(PERF_RECORD_EXIT, 3);
    for (const struct hpc_record *record; hpc_sampler_next(sampler, &record, 0) > 0;) {
        if (record->kind == HPC_RECORD_HIDDEN)
            hpci_buffer_printf(&ends, "%s %d hidden;", record->name, record->pid);
        else if (record->kind == HPC_RECORD_EXIT)
            hpci_buffer_printf(&ends, "%d ends;", record->pid);
    }
    ck_assert_str_eq(hpci_buffer_string(&ends), expected);
    hpci_buffer_free(&ends);
    close_both(sampler);
}

TEST(an_exit_straight_after_an_exec_is_a_hidden_program)
{
    check_ends((struct hpc_target_opts){.command = (const char *[]){"true", NULL}},
               "2 ends;sudo 1 hidden;1 ends;3 ends;");
}

TEST(on_whole_cpus_such_a_program_runs_on)
{
    check_ends((struct hpc_target_opts){.cpus = "0"}, "2 ends;3 ends;");
}
