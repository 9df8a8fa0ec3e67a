/* <hpc/machine.h>, CPU lists, and what stays behind after many uses. */
#include "formula/plan.h"
#include "kernel/cpulist.h"
#include "tests/support/fake_kernel.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <hpc/hpc.h>
#include <malloc.h>
#include <unistd.h>

static const struct hpc_pmu *pmu_called(const struct hpc_machine *machine, const char *name)
{
    for (size_t i = 0; i < machine->pmu_count; i++)
        if (strcmp(machine->pmus[i]->name, name) == 0)
            return machine->pmus[i];
    ck_abort_msg("there is no PMU %s", name);
    return NULL;
}

TEST(a_server_is_described)
{
    fake_machine("skylake-sp");
    fake_kernel.counters = 4;
    const struct hpc_machine *const machine = hpc_machine_describe();

    ck_assert_str_eq(machine->id, "intel-6-55-1");
    ASSERT_CONTAINS(machine->model, "Gold 6148");
    ck_assert(!machine->is_virtual && machine->socket_count == 2 && machine->core_count == 2);
    ck_assert(machine->base_hz == 2400000000 && machine->max_hz == 3700000000);
    ck_assert_uint_eq(machine->cache_count, 2);
    ck_assert(machine->caches[0]->bytes == 32768 && machine->caches[0]->instances == 4);
    ck_assert(machine->caches[1]->level == 3 && machine->caches[1]->instances == 2);
    ck_assert_int_eq(pmu_called(machine, "cpu")->counters, 4);
    ck_assert_int_eq(pmu_called(machine, "uncore_imc_5")->kind, HPC_PMU_MEMORY);
    ck_assert_str_eq(pmu_called(machine, "uncore_imc_5")->cpus, "0,2");
    ck_assert_int_eq(pmu_called(machine, "power")->kind, HPC_PMU_POWER);
    hpc_machine_free(machine);
}

TEST(sparse_cpus_and_threads_are_described)
{
    fake_machine("grace");
    fake_file("/sys/devices/system/cpu/online", "0,2-3\n");
    fake_file("/sys/devices/system/cpu/cpu3/topology/thread_siblings_list", "2-3\n");
    fake_file("/sys/devices/system/node/online", "1\n");
    fake_file("/sys/devices/system/node/node1/cpulist", "2-3\n");
    const struct hpc_machine *const machine = hpc_machine_describe();

    ck_assert_str_eq(machine->model, "Arm Neoverse V2");
    ck_assert(machine->cpu_count == 3 && machine->core_count == 2 && machine->node_count == 1);
    ck_assert(machine->cpus[1]->id == 2 && machine->cpus[1]->core == machine->cpus[2]->core);
    ck_assert(machine->cpus[0]->node == -1 && machine->cpus[2]->node == 1);
    ck_assert(strcmp(machine->constants[0]->name, "num-cpus") == 0 &&
              machine->constants[0]->value == 3);
    hpc_machine_free(machine);
}

TEST(abilities_follow_the_paranoid_level)
{
    fake_machine("zen4");
    fake_file("/proc/kallsyms", "0000000000000000 T _text\n");
    fake_ordinary_user(1);
    ck_assert_int_eq(hpc_machine_check(HPC_CAN_COUNT_CPU), 0);
    ck_assert_int_eq(hpc_machine_check(HPC_CAN_COUNT_KERNEL), 0);
    ck_assert_int_eq(hpc_machine_check(HPC_CAN_COUNT_MACHINE), -EACCES);
    ck_assert_int_eq(hpc_machine_check(HPC_CAN_COUNT_OTHERS), -EACCES);
    ck_assert_int_eq(hpc_machine_check(HPC_CAN_TRACE), -ENOENT);
    ck_assert_int_eq(hpc_machine_check(HPC_CAN_NAME_KERNEL), -EACCES);
    fake_file("/proc/kallsyms", "0000000000000000 A irq_stack\nffffffff81000000 T _text\n");
    ck_assert_int_eq(hpc_machine_check(HPC_CAN_NAME_KERNEL), 0);
}

TEST(cpu_lists_are_read_and_written)
{
    static const char *const bad[] = {"1,", ",1", "3-1", "-1", "1-", "a", "1 2", "0-65536"};
    struct hpci_cpulist list;
    char text[32];

    ck_assert_int_eq(hpci_cpulist_parse(&list, " 8, 0-2,1,4 \n"), 0);
    hpci_cpulist_format(&list, text, sizeof text);
    ck_assert_str_eq(text, "0-2,4,8");
    hpci_cpulist_format(&list, text, 3);
    ck_assert_str_eq(text, "0-");
    ck_assert(hpci_cpulist_has(&list, 4) && !hpci_cpulist_has(&list, 3));
    hpci_cpulist_free(&list);
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        ck_assert_msg(hpci_cpulist_parse(&list, bad[i]) < 0, "%s was taken", bad[i]);
}

static void use_everything(int cycles)
{
    for (int i = 0; i < cycles; i++) {
        hpci_plan_free(hpci_plan_new(i % 2 ? "{faults,cs},x=cpi/2" : "faults,x=(", NULL));
        if (i % 1000 == 0) {
            hpc_machine_free(hpc_machine_describe());
            hpc_catalog_close(hpc_catalog_open("cpi", NULL));
            hpci_plan_free(hpci_plan_new("cylces", NULL));
        }
    }
}

static int next_descriptor(void)
{
    const int fd = dup(STDERR_FILENO);

    close(fd);
    return fd;
}

TEST(ten_thousand_uses_leave_nothing_behind)
{
    use_everything(2000);
    const int descriptor = next_descriptor();
    const size_t before = mallinfo2().uordblks;

    use_everything(10000);
    ck_assert_int_eq(next_descriptor(), descriptor);
    /* The allocator's caches move a little; a leak of one block a cycle would be 160 kB. */
    ck_assert_uint_lt(mallinfo2().uordblks, before + 128 * 1024);
}
