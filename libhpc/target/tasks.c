/* The threads of a target. */
#include "base/array.h"
#include "base/error.h"
#include "kernel/limits.h"
#include "target/private.h"
#include "target/target.h"

#include <dirent.h>
#include <stdio.h>

typedef HPCI_ARRAY(struct hpci_task) task_list;

static int add_threads_of(task_list *list, int pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *directory = opendir(path);
    if (!directory && errno == EMFILE && hpci_raise_descriptor_limit())
        directory = opendir(path);
    if (!directory)
        return errno == ENOENT || errno == ESRCH
                   ? 0
                   : hpci_fail_errno("cannot list the threads of process %d", pid);
    int result = 0;
    for (const struct dirent *entry; result == 0 && (entry = readdir(directory));) {
        int tid = (int)strtol(entry->d_name, NULL, 10);
        if (tid > 0)
            result = HPCI_PUSH(list, (struct hpci_task){pid, tid});
    }
    closedir(directory);
    return result;
}

static int compare_tasks(const void *a, const void *b)
{
    return HPCI_COMPARE(((const struct hpci_task *)a)->tid, ((const struct hpci_task *)b)->tid);
}

int hpci_target_tasks(const hpc_target *target, struct hpci_task **tasks)
{
    task_list list = {0};
    int result = 0;
    for (size_t i = 0; result == 0 && i < target->member_count; i++) {
        const struct hpci_named_task *member = &target->members[i];
        if (target->kind == HPC_TARGET_THREADS)
            result = HPCI_PUSH(&list, (struct hpci_task){member->pid, member->id});
        else
            result = add_threads_of(&list, member->pid);
    }
    if (result < 0)
        HPCI_ARRAY_FREE(&list);
    hpci_sort(list.items, list.count, sizeof *list.items, compare_tasks);
    *tasks = list.items;
    return result < 0 ? result : (int)list.count;
}
