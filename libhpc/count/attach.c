/* A thread that starts during the attach may or may not have inherited its parent's events, and
 * the kernel does not tell which: opening more on it might count it twice, and not doing so might
 * miss it. But closing an event also removes its inherited copies. So when new threads show, each
 * thread that has run since its events were opened, and so might be their parent, gets new ones.
 * Then the new threads certainly have none, and get their own. This goes on until none shows. */
#include "count/attach.h"

#include "base/clock.h"
#include "count/parts.h"
#include "count/place.h"
#include "kernel/perf.h"

#include <sys/syscall.h>
#include <unistd.h>

#define TIMEOUT_NS (3 * HPCI_SECOND)

enum {
    STRICT_PASSES = 8,
    NEWCOMER_WAIT_MS = 30
};

struct attached {
    struct hpci_task task;
    size_t first_place, end_place;
    int run_timer; /* an event whose time shows that the thread has run */
    bool gone;
};

struct attach {
    hpc_counters *set;
    enum hpci_place_role role;
    bool racing; /* the target runs, and its new threads inherit */
    HPCI_ARRAY(struct attached) threads;
    struct hpci_map known;
    struct hpci_task *newcomers;
    size_t newcomer_count;
};

int hpci_attach_place(hpc_counters *set, struct hpci_task task, int cpu, enum hpci_place_role role)
{
    struct hpci_place model = {.task = task, .cpu = cpu, .role = role, .part = HPCI_NO_PART};
    int status = 0;
    if (role != HPCI_WHOLE && cpu >= 0)
        status = hpci_part_of_cpu(set, cpu, NULL, &model.part);
    else if (role != HPCI_WHOLE)
        status = hpci_part_of_task(set, task, &model.part);
    if (status < 0)
        return status;
    return hpci_place_add(set, &model) ? 0 : -ENOMEM;
}

static int add_places(hpc_counters *set, struct hpci_task task, enum hpci_place_role role)
{
    if (!hpci_splits_cpus(set) && !(role == HPCI_WHOLE && set->following.whole_by_cpu))
        return hpci_attach_place(set, task, -1, role);
    int status = 0;
    for (size_t i = 0; i < set->scope.online.count && status == 0; i++)
        status = hpci_attach_place(set, task, set->scope.online.items[i], role);
    return status;
}

static int open_places(hpc_counters *set, size_t first, size_t end)
{
    int status = 0;
    for (size_t i = first; i < end && status == 0; i++)
        status = hpci_place_reopen(set, set->places.items[i]);
    return status;
}

int hpci_attach_task(hpc_counters *set, struct hpci_task task, enum hpci_place_role role)
{
    size_t first = set->places.count;
    int status = add_places(set, task, role);
    return status < 0 ? status : open_places(set, first, set->places.count);
}

static int open_run_timer(int tid)
{
    struct perf_event_attr attr = hpci_idle_encoding.attr;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED;
    return hpci_perf_open(&attr, tid, -1, -1, 0);
}

static bool may_have_run(const struct attached *thread)
{
    uint64_t count_and_time[2];
    return thread->run_timer < 0 ||
           hpci_perf_read(thread->run_timer, count_and_time, sizeof count_and_time) <= 0 ||
           count_and_time[1] > 0;
}

static void close_thread(const struct attach *attach, struct attached *thread)
{
    hpci_perf_close(thread->run_timer);
    thread->run_timer = -1;
    for (size_t i = thread->first_place; i < thread->end_place; i++)
        hpci_place_close(attach->set, attach->set->places.items[i]);
}

static int open_thread(const struct attach *attach, struct attached *thread)
{
    close_thread(attach, thread);
    if (attach->racing)
        thread->run_timer = open_run_timer(thread->task.tid);
    int status = open_places(attach->set, thread->first_place, thread->end_place);
    thread->gone = status == -ESRCH;
    if (thread->gone)
        close_thread(attach, thread);
    return thread->gone ? 0 : status;
}

static int find_newcomers(struct attach *attach)
{
    free(attach->newcomers);
    attach->newcomers = NULL;
    attach->newcomer_count = 0;
    int count = hpci_target_tasks(attach->set->scope.target, &attach->newcomers);
    for (int i = 0; i < count; i++)
        if (!hpci_map_find(&attach->known, (uint64_t)attach->newcomers[i].tid))
            attach->newcomers[attach->newcomer_count++] = attach->newcomers[i];
    return count < 0 ? count : 0;
}

static int admit(struct attach *attach, struct hpci_task task)
{
    struct attached thread = {
        .task = task, .first_place = attach->set->places.count, .run_timer = -1};
    int status = add_places(attach->set, task, attach->role);
    thread.end_place = attach->set->places.count;
    if (status == 0)
        status = hpci_map_put(&attach->known, (uint64_t)task.tid, 1);
    if (status == 0)
        status = HPCI_PUSH(&attach->threads, thread);
    if (status < 0)
        return status;
    return open_thread(attach, &attach->threads.items[attach->threads.count - 1]);
}

static int make_pass(struct attach *attach)
{
    int status = 0;
    HPCI_EACH(thread, &attach->threads)
        if (status == 0 && !thread->gone && may_have_run(thread))
            status = open_thread(attach, thread);
    for (size_t i = 0; i < attach->newcomer_count && status == 0; i++)
        status = admit(attach, attach->newcomers[i]);
    return status;
}

/* Where short threads start all the time there are always newcomers. Those that end before anyone
 * has started the set need no events, and all later ones inherit. */
static bool newcomers_end_soon(const struct attach *attach)
{
    const struct timespec pause = hpci_timespec(HPCI_MILLISECOND);
    int waits = 0;
    for (size_t i = 0; i < attach->newcomer_count; i++) {
        const struct hpci_task *task = &attach->newcomers[i];
        while (syscall(SYS_tgkill, task->pid, task->tid, 0) == 0 || errno != ESRCH) {
            if (waits++ == NEWCOMER_WAIT_MS)
                return false;
            nanosleep(&pause, NULL);
        }
    }
    return true;
}

static void give_up(const struct attach *attach)
{
    attach->set->uncertain = true;
    hpci_notes_add(
        &attach->set->notes,
        "%s kept starting threads during the attach, and up to %zu may be left out; attach when it is calmer, or launch it under the tool",
        hpc_target_name(attach->set->scope.target), attach->newcomer_count);
}

static int catch_up(struct attach *attach)
{
    uint64_t deadline = hpci_now() + TIMEOUT_NS;
    for (int pass = 0;; pass++) {
        int status = find_newcomers(attach);
        if (status < 0 || attach->newcomer_count == 0)
            return status;
        if (pass >= STRICT_PASSES && pass % 2 == 0 && newcomers_end_soon(attach))
            return 0;
        if (hpci_now() > deadline) {
            give_up(attach);
            return 0;
        }
        if ((status = make_pass(attach)) < 0)
            return status;
    }
}

static bool any_alive(const struct attach *attach)
{
    HPCI_EACH(thread, &attach->threads)
        if (!thread->gone)
            return true;
    return false;
}

int hpci_attach(hpc_counters *set, enum hpci_place_role role)
{
    struct attach attach = {.set = set, .role = role};
    attach.racing = set->scope.inherits && !hpci_awaits_exec(set) &&
                    (set->layout->group_plans.count > 0 || set->accounts.switch_log);
    int status = find_newcomers(&attach);
    if (status == 0)
        status = make_pass(&attach);
    if (status == 0 && attach.racing)
        status = catch_up(&attach);
    if (status == 0 && !any_alive(&attach))
        status = hpci_fail(ESRCH, "%s has ended, so there is nothing to count",
                           hpc_target_name(set->scope.target));
    HPCI_EACH(thread, &attach.threads)
        hpci_perf_close(thread->run_timer);
    HPCI_ARRAY_FREE(&attach.threads);
    hpci_map_free(&attach.known);
    free(attach.newcomers);
    return status;
}
