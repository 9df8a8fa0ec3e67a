/* The threads of a target. */
#include "base/array.h"
#include "base/error.h"
#include "base/procfs.h"
#include "target/descendants.h"
#include "target/target.h"

#include <string.h>

typedef HPCI_ARRAY(struct hpci_task) task_list;

struct listing {
    task_list *list;
    int pid;
};

static int add_thread(int tid, void *context)
{
    const struct listing *listing = context;
    return HPCI_PUSH(listing->list, (struct hpci_task){listing->pid, tid});
}

static int add_threads_of(task_list *list, int pid)
{
    int status = hpci_proc_each(pid, add_thread, &(struct listing){list, pid});
    if (status >= 0 || status == -ENOENT || status == -ESRCH)
        return 0;
    return hpci_fail(-status, "cannot list the threads of process %d: %s", pid, strerror(-status));
}

/* Those that have started since the target was opened. */
static int add_new_descendants(task_list *list, const hpc_target *target)
{
    hpci_process_list descendants = {0};
    int result = hpci_descendants_list(target, &descendants);
    for (size_t i = 0; result == 0 && i < descendants.count; i++)
        result = add_threads_of(list, descendants.items[i].pid);
    HPCI_ARRAY_FREE(&descendants);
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
    for (size_t i = 0; result == 0 && i < target->named_count; i++) {
        const struct hpci_named_task *task = &target->named[i];
        if (target->kind == HPC_TARGET_THREADS)
            result = HPCI_PUSH(&list, (struct hpci_task){task->pid, task->id});
        else
            result = add_threads_of(&list, task->pid);
    }
    if (result == 0 && target->with_children)
        result = add_new_descendants(&list, target);
    if (result < 0)
        HPCI_ARRAY_FREE(&list);
    hpci_sort(list.items, list.count, sizeof *list.items, compare_tasks);
    *tasks = list.items;
    return result < 0 ? result : (int)list.count;
}
