#include "count/simulation_choice.h"

#include "base/simulate_variable.h"
#include "simulate/in_process.h"

#include <hpc/machine.h>

/* Why the set cannot be simulated, or NULL. */
static const char *obstacle(const hpc_counters *set)
{
    if (hpci_counts_cpus(set))
        return "the simulator runs one program, and cannot see whole CPUs or a cgroup; launch the "
               "command in it instead";
    if (set->scope.target && !hpci_awaits_exec(set))
        return "the simulator cannot attach to threads that are running already; launch the "
               "command in it, or let each thread count itself";
    if (set->scope.own && !set->reads_itself)
        return "a collector cannot simulate the calling thread; use a counter set, or launch a "
               "command";
    if (set->scope.split != HPC_SPLIT_NONE && !hpci_splits_tasks(set))
        return "the simulator has no CPUs, sockets or memory channels to split by; split by "
               "thread or process";
    return NULL;
}

/* In a launched command, real counters would count the simulator's own work. */
static int is_asked_by_environment(const hpc_counters *set)
{
    const int setting = hpci_simulate_variable();

    if (setting == HPCI_SIMULATE_UNSET)
        return set->scope.own && hpci_simulator_was_launched();
    if (setting == HPCI_SIMULATE_AUTO)
        return (set->scope.own && hpci_simulator_was_launched()) ||
               (hpc_machine_check(HPC_CAN_SIMULATE) == 0 &&
                hpc_machine_check(HPC_CAN_COUNT_CPU) < 0);
    return setting < 0 ? setting : setting == HPCI_SIMULATE_ALWAYS;
}

/* The variable reaches every program below the one that it was meant for, so a set that cannot be
 * simulated ignores it. */
int hpci_simulation_choose(const hpc_counters *set, const struct hpc_counters_opts *opts,
                           struct hpci_simulation *simulation)
{
    const bool is_asked = opts->flags & HPC_COUNTERS_SIMULATE;

    if (obstacle(set))
        return is_asked ? hpci_fail(EINVAL, "%s", obstacle(set)) : 0;
    int status = is_asked ? 1 : is_asked_by_environment(set);
    if (status <= 0)
        return status;
    status = hpci_model_parse(simulation, opts->model ? opts->model : secure_getenv("HPC_MODEL"));
    return status < 0 ? status : 1;
}
