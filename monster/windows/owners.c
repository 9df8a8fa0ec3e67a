#include "monster/windows/owners.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/procfs.h"
#include "cli/exit.h"

enum {
    MAX_ANCESTORS = 256
};

static bool descends(const hpc_target *target, int pid)
{
    const int *roots;
    const size_t count = hpc_target_processes(target, &roots);
    struct hpci_task_stat process;

    for (int step = 0; step < MAX_ANCESTORS; step++, pid = process.parent) {
        for (size_t i = 0; i < count; i++)
            if (roots[i] == pid)
                return true;
        if (pid <= 1 || hpci_proc_stat(pid, pid, &process) < 0)
            break;
    }
    return false;
}

/* A descendant that has lost its parent still has the command's variable. */
static bool was_launched(const hpc_target *target, int pid)
{
    struct hpci_buffer variables = {0};
    char wanted[32];
    const int length = snprintf(wanted, sizeof wanted, "HPC_TARGET=%d", hpc_target_pid(target));
    const bool has_it = hpc_target_kind(target) == HPC_TARGET_COMMAND &&
                        hpci_proc_load(pid, 0, "environ", &variables) >= 0 && variables.data &&
                        memmem(variables.data, variables.size, wanted, length + 1);

    hpci_buffer_free(&variables);
    return has_it;
}

static bool belongs(struct owners *owners, const struct client *client)
{
    const uint64_t key = (uint64_t)client->base << 32 | (uint32_t)client->pid;

    if (!hpci_map_find(&owners->belongs, key))
        or_die(hpci_map_put(&owners->belongs, key,
                            client->base && client->pid != getpid() &&
                                (descends(owners->target, client->pid) ||
                                 was_launched(owners->target, client->pid))));
    return *hpci_map_find(&owners->belongs, key);
}

bool owners_update(struct owners *owners)
{
    client_list all = {0}, before = owners->clients;
    bool has_lost = false;

    server_list_clients(owners->server, &all);
    owners->clients = (client_list){0};
    HPCI_EACH(client, &all)
        if (belongs(owners, client))
            or_die(HPCI_PUSH(&owners->clients, *client));
    HPCI_EACH(client, &before)
        has_lost |= owners_pid_of(owners, client->base) != client->pid;
    HPCI_ARRAY_FREE(&all);
    HPCI_ARRAY_FREE(&before);
    return has_lost;
}

int owners_pid_of(const struct owners *owners, uint32_t id)
{
    const uint32_t base = server_base_of(owners->server, id);

    HPCI_EACH(client, &owners->clients)
        if (client->base == base)
            return client->pid;
    return 0;
}

void owners_free(struct owners *owners)
{
    HPCI_ARRAY_FREE(&owners->clients);
    hpci_map_free(&owners->belongs);
}
