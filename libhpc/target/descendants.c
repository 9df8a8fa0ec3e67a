#include "target/descendants.h"

#include "base/error.h"
#include "base/map.h"
#include "base/procfs.h"
#include "kernel/perf.h"
#include "target/process.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

struct relative {
    struct hpci_named_task task;
    int parent;
};

typedef HPCI_ARRAY(struct relative) relative_list;

static int add_if_alive(int pid, void *context)
{
    relative_list *all = context;
    struct hpci_task_stat stat;
    if (pid == getpid() || hpci_proc_stat(pid, pid, &stat) < 0 || hpci_process_has_ended(&stat))
        return 0;
    return HPCI_PUSH(all, (struct relative){{pid, pid, stat.started}, stat.parent});
}

static int list_other_processes(relative_list *all)
{
    int status = hpci_proc_each(0, add_if_alive, all);
    return status < 0
               ? hpci_fail(-status, "cannot list the processes in /proc: %s", strerror(-status))
               : 0;
}

/* Returns how many it added. */
static int add_children(const relative_list *all, struct hpci_map *family, hpci_process_list *list)
{
    int added = 0;
    HPCI_EACH(process, all) {
        if (hpci_map_find(family, (uint64_t)process->task.pid) ||
            !hpci_map_find(family, (uint64_t)process->parent))
            continue;
        if (hpci_map_put(family, (uint64_t)process->task.pid, 1) < 0 ||
            HPCI_PUSH(list, process->task) < 0)
            return -ENOMEM;
        added++;
    }
    return added;
}

int hpci_descendants_list(const hpc_target *target, hpci_process_list *list)
{
    relative_list all = {0};
    struct hpci_map family = {0};
    int status = list_other_processes(&all);
    for (size_t i = 0; status >= 0 && i < target->pid_count; i++)
        status = hpci_map_put(&family, (uint64_t)target->pids[i], 1);
    /* Once IDs have wrapped, a child may be listed before its parent. */
    while (status >= 0 && (status = add_children(&all, &family, list)) > 0)
        continue;
    hpci_map_free(&family);
    HPCI_ARRAY_FREE(&all);
    return status;
}

/* /proc cannot tell whose an orphan was, and daemons overwrite their environment with a title. But
 * every descendant inherits this event, which counts nothing, and the kernel hangs it up when the
 * last of them has exited. */
int hpci_descendants_track(hpc_target *target)
{
    const struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_DUMMY,
                                         .disabled = 1,
                                         .inherit = 1,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};
    if (HPCI_RESERVE(&target->trackers, target->pid_count) < 0)
        return -ENOMEM;
    for (size_t i = 0; i < target->pid_count; i++) {
        /* An inherited event can be mapped only if it is bound to a CPU. */
        int fd =
            hpci_perf_open(&attr, hpci_proc_live_id(target->pids[i]), target->cpus.items[0], -1, 0);
        if (fd >= 0)
            target->trackers.items[target->trackers.count++] = fd;
    }
    return 0;
}

void hpci_descendants_untrack(hpc_target *target)
{
    HPCI_EACH(fd, &target->trackers)
        hpci_perf_close(*fd);
    HPCI_ARRAY_FREE(&target->trackers);
}

enum survivors {
    SURVIVORS_NONE,
    SURVIVORS_UNKNOWN,
    SURVIVORS_SOME,
};

/* An event that is not mapped always polls as hung up. The page is mapped only for the moment,
 * because it counts against the locked memory that samplers need. */
static enum survivors poll_tracker(int fd)
{
    const size_t size = (size_t)sysconf(_SC_PAGESIZE);
    struct pollfd tracker = {.fd = fd};
    void *page;
    if (hpci_perf_map(fd, size, &page) < 0)
        return SURVIVORS_UNKNOWN;
    const long ready = TEMP_FAILURE_RETRY(poll(&tracker, 1, 0));
    hpci_perf_unmap(page, size);
    return ready == 0 ? SURVIVORS_SOME : SURVIVORS_NONE;
}

static enum survivors poll_trackers(const hpc_target *target)
{
    enum survivors most = target->trackers.count ? SURVIVORS_NONE : SURVIVORS_UNKNOWN;
    HPCI_EACH(fd, &target->trackers) {
        const enum survivors survivors = poll_tracker(*fd);
        most = survivors > most ? survivors : most;
    }
    return most;
}

struct tally {
    const hpc_target *target;
    int count;
    int first;
};

static void add_to_tally(struct tally *tally, int pid)
{
    if (tally->count++ == 0)
        tally->first = pid;
}

static int tally_if_launched(int pid, void *context)
{
    struct tally *tally = context;
    struct hpci_task_stat stat;
    if (hpci_proc_stat(pid, pid, &stat) == 0 && stat.started >= tally->target->opened &&
        hpci_process_launched_under(pid) == tally->target->command.pid)
        add_to_tally(tally, pid);
    return 0;
}

static void tally_survivors(struct tally *tally, bool wants_pid)
{
    const enum survivors survivors = poll_trackers(tally->target);
    const bool must_search =
        survivors == SURVIVORS_UNKNOWN || (survivors == SURVIVORS_SOME && wants_pid);
    if (must_search && tally->target->command.pid)
        hpci_proc_each(0, tally_if_launched, tally);
    if (survivors == SURVIVORS_SOME && tally->count == 0)
        tally->count = 1;
}

static int tally_earlier(struct tally *tally)
{
    hpci_process_list list = {0};
    const int status = hpci_descendants_list(tally->target, &list);
    HPCI_EACH(process, &list)
        if (process->started <= tally->target->opened)
            add_to_tally(tally, process->pid);
    HPCI_ARRAY_FREE(&list);
    return status;
}

int hpc_target_left_out(const hpc_target *target, int *pid)
{
    const bool attached = target->kind == HPC_TARGET_PROCESSES;
    /* A command beside attached processes only says for how long they are measured. */
    const bool ends_with_measured =
        attached ? !target->command.pid : target->kind == HPC_TARGET_COMMAND;
    struct tally tally = {.target = target};
    int status = 0;
    if (target->ended && ends_with_measured)
        tally_survivors(&tally, pid != NULL);
    else if (attached && !target->with_children)
        status = tally_earlier(&tally);
    if (pid)
        *pid = tally.first;
    return status < 0 ? status : tally.count;
}
