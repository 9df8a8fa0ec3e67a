#include "count/reading.h"

#include "count/privileged_exec.h"

#include <string.h>

#define PATIENCE_NS (2 * HPCI_SECOND)
#define HELD_UP_NS (100 * HPCI_MICROSECOND)

enum {
    QUICK_RETRIES = 16,
    READINGS = 3
};

/* While a thread is starting or ending, its copy of a group is incomplete and the kernel answers
 * ECHILD. That thread may need this very CPU to finish. */
static ssize_t read_settled(const struct hpci_place_group *group, uint64_t *words)
{
    const struct timespec pause = hpci_timespec(10 * HPCI_MICROSECOND);
    uint64_t deadline = 0;
    for (int tries = 0;; tries++) {
        ssize_t result = hpci_perf_read(group->fd, words, group->size);
        if (result != -ECHILD && result != -EINTR)
            return result;
        if (tries < QUICK_RETRIES)
            continue;
        if (deadline == 0)
            deadline = hpci_now() + PATIENCE_NS;
        else if (hpci_now() > deadline)
            return result;
        nanosleep(&pause, NULL);
    }
}

static const char *name_of(const hpc_counters *set, const struct hpci_place_group *group)
{
    size_t event = group->group_plan->members.items->event;
    return event == HPCI_NO_EVENT ? "a counter" : set->layout->plan->events[event].name;
}

/* A CPU that goes offline leaves each member on its own, with its last count. */
static void read_members(const struct hpci_place_group *group, uint64_t *words)
{
    for (size_t i = 1; i < group->group_plan->members.count; i++) {
        uint64_t count_and_times[3] = {0};
        hpci_perf_read(group->fds[i], count_and_times, sizeof count_and_times);
        words[HPCI_GROUP_COUNTS + i] = count_and_times[0];
    }
}

/* A pinned group that loses its counters cannot be read until it is enabled again. If it stays so,
 * it has counted nothing since the last reading. */
static void read_evicted(hpc_counters *set, const struct hpci_place_group *group, uint64_t *words)
{
    uint64_t *last = set->now + group->word;
    hpci_notes_add(&set->notes, "%s is pinned but found no free counter; pin fewer events",
                   name_of(set, group));
    hpci_perf_ioctl(group->fd, PERF_EVENT_IOC_ENABLE, 0);
    if (hpci_perf_read(group->fd, words, group->size) != group->size)
        memmove(words, last, group->size);
    set->uncertain = true;
    words[HPCI_GROUP_ENABLED] = last[HPCI_GROUP_ENABLED] = words[HPCI_GROUP_ENABLED] + 1;
}

int hpci_read_again(hpc_counters *set, const struct hpci_place_group *group, uint64_t *words,
                    ssize_t result)
{
    if (result < 0)
        result = read_settled(group, words);
    if (result == -ECHILD)
        return hpci_fail(ECHILD, "cannot read %s: threads keep starting and ending; try again",
                         name_of(set, group));
    if (result < 0) {
        errno = (int)-result;
        return hpci_fail_errno("cannot read %s", name_of(set, group));
    }
    if (result == 0)
        read_evicted(set, group, words);
    else if (result < group->size)
        read_members(group, words);
    return 0;
}

/* A CPU's events have a time that stands still only once it has gone offline. */
static bool shows_offline(const hpc_counters *set, const struct hpci_place_group *group,
                          ssize_t result)
{
    uint64_t before = set->now[group->word + HPCI_GROUP_ENABLED];
    if (result > 0 && result < group->size)
        return true;
    return result > 0 && before > 0 && set->scratch[HPCI_GROUP_ENABLED] == before &&
           hpci_target_is(set, HPC_TARGET_CPUS);
}

static int read_group(hpc_counters *set, struct hpci_place *place,
                      const struct hpci_place_group *group, bool again)
{
    ssize_t result = hpci_perf_read(group->fd, set->scratch, group->size);
    if (!again && !place->task.tid && !place->uncore && shows_offline(set, group, result))
        place->stale = true;
    int status = result == group->size ? 0 : hpci_read_again(set, group, set->scratch, result);
    for (size_t i = 0; status == 0 && i < group->size / sizeof *set->now; i++)
        hpci_raise_word(&set->now[group->word + i], set->scratch[i]);
    return status;
}

static int read_place(hpc_counters *set, struct hpci_place *place, bool again)
{
    const struct hpci_place_group *groups = hpci_place_groups(set, place);
    int status = 0;
    for (size_t g = 0; g < place->group_count && status == 0; g++)
        if (groups[g].fd >= 0)
            status = read_group(set, place, &groups[g], again);
    return status;
}

int hpci_read_place(hpc_counters *set, struct hpci_place *place)
{
    return read_place(set, place, false);
}

/* Reads the groups and then the clock, since a read of another CPU's counters takes effect when it
 * is answered. If the caller was held up on the way, the two do not belong together, and the rates
 * of two rows would be wrong: then it reads again. */
static int read_groups_and_clock(hpc_counters *set)
{
    uint64_t limit = 2 * set->usual_reading_ns + HELD_UP_NS, took = 0;
    int status = 0;
    for (int tries = 0; status == 0 && tries < READINGS && (tries == 0 || took > limit); tries++) {
        uint64_t began = hpci_now();
        for (size_t i = 0; i < set->places.count && status == 0; i++)
            status = read_place(set, set->places.items[i], tries > 0);
        set->now[HPCI_CLOCK_WORD] = hpci_now();
        took = set->now[HPCI_CLOCK_WORD] - began;
    }
    set->usual_reading_ns = (3 * set->usual_reading_ns + took) / 4;
    return status;
}

int hpci_read_target(hpc_counters *set)
{
    bool has_run_exec = set->awaits_proof && !hpci_awaits_exec(set);
    int status = read_groups_and_clock(set);
    if (status == 0 && has_run_exec) {
        set->awaits_proof = false;
        hpci_privileged_exec_check_command(set);
    }
    if (set->layout->usage_fields)
        hpci_accounts_read(set, set->now);
    return status;
}
