#include "count/parts.h"

#include "base/procfs.h"
#include "base/text.h"
#include "kernel/sysfs.h"

#include <string.h>

static int add_part(hpc_counters *set, const char *name, int id, int pid, size_t *index)
{
    struct hpci_set_part *part = calloc(1, sizeof *part);
    if (!part || HPCI_PUSH(&set->parts, part) < 0) {
        free(part);
        return hpci_fail_memory();
    }
    *index = set->parts.count - 1;
    snprintf(part->name, sizeof part->name, "%s", name);
    part->described = (struct hpc_part){.name = part->name, .index = *index, .id = id, .pid = pid};
    return 0;
}

static int find_or_add(hpc_counters *set, const char *name, int id, size_t *index)
{
    for (*index = 0; *index < set->parts.count; ++*index)
        if (strcmp(set->parts.items[*index]->name, name) == 0)
            return 0;
    return add_part(set, name, id, 0, index);
}

int hpci_part_other(hpc_counters *set, size_t *part)
{
    *part = HPCI_NO_PART;
    return set->scope.split == HPC_SPLIT_NONE ? 0 : find_or_add(set, "other", -1, part);
}

static int socket_of(int cpu)
{
    long long id = hpci_sysfs_number(0, HPCI_CPU_DIR "/cpu%d/topology/physical_package_id", cpu);
    return id < 0 ? 0 : (int)id;
}

int hpci_part_of_cpu(hpc_counters *set, int cpu, const char *uncore, size_t *part)
{
    char name[sizeof set->parts.items[0]->name];
    int id = cpu;
    if (set->scope.split == HPC_SPLIT_CPU && !uncore)
        snprintf(name, sizeof name, "cpu%d", cpu);
    else if (set->scope.split == HPC_SPLIT_SOCKET)
        snprintf(name, sizeof name, "socket%d", id = socket_of(cpu));
    else if (set->scope.split == HPC_SPLIT_CHANNEL && uncore)
        snprintf(name, sizeof name, "socket%d/%s", id = socket_of(cpu), uncore);
    else
        return hpci_part_other(set, part);
    return find_or_add(set, name, id, part);
}

void hpci_part_name(struct hpci_set_part *part, const char *name)
{
    snprintf(part->name, sizeof part->name, "%s-%d", name, part->described.id);
    part->named = true;
}

void hpci_part_name_after(struct hpci_set_part *part, const struct hpci_set_part *parent)
{
    const char *dash = strrchr(parent->name, '-');
    char name[16];
    if (part->named || !parent->named || !dash)
        return;
    snprintf(name, sizeof name, "%.*s", (int)(dash - parent->name), parent->name);
    hpci_part_name(part, name);
}

void hpci_part_rename(struct hpci_set_part *part)
{
    struct hpci_task_stat stat;
    if (hpci_proc_stat(part->described.pid, part->described.id, &stat) < 0 ||
        strcmp(stat.name, part->before_exec) == 0)
        return;
    part->before_exec[0] = '\0';
    hpci_part_name(part, stat.name);
}

/* Gives a held command the name that its exec will. */
static void name_after_program(struct hpci_set_part *part, const char *program)
{
    struct hpci_task_stat stat;
    char name[sizeof stat.name];
    if (hpci_proc_stat(part->described.pid, part->described.id, &stat) == 0)
        memcpy(part->before_exec, stat.name, sizeof part->before_exec);
    snprintf(name, sizeof name, "%s", hpci_base_name(program));
    hpci_part_name(part, name);
}

static int add_task_part(hpc_counters *set, int pid, int id, size_t *part)
{
    char name[32];
    snprintf(name, sizeof name, "ended-%d", id);
    int status = add_part(set, name, id, pid, part);
    if (status == 0 && hpci_awaits_exec(set))
        name_after_program(set->parts.items[*part], hpci_target_program(set->scope.target));
    else if (status == 0)
        hpci_part_rename(set->parts.items[*part]);
    return status;
}

int hpci_part_of_task(hpc_counters *set, struct hpci_task task, size_t *part)
{
    if (set->scope.split == HPC_SPLIT_THREAD)
        return add_task_part(set, task.pid, task.tid, part);
    if (set->scope.split != HPC_SPLIT_PROCESS)
        return hpci_part_other(set, part);
    const uint64_t *known = hpci_map_find(&set->following.processes, (uint64_t)task.pid);
    if (known) {
        *part = *known;
        return 0;
    }
    int status = add_task_part(set, task.pid, task.pid, part);
    return status < 0 ? status : hpci_map_put(&set->following.processes, (uint64_t)task.pid, *part);
}

void hpci_parts_free(hpc_counters *set)
{
    HPCI_EACH(part, &set->parts)
        free(*part);
    HPCI_ARRAY_FREE(&set->parts);
}
