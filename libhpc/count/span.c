#include "count/span.h"

#include "count/evaluate.h"
#include "count/follow.h"
#include "count/hotplug.h"
#include "count/place.h"
#include "count/privileged_exec.h"
#include "count/reading.h"
#include "count/snapshot.h"

#include <string.h>

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

_Static_assert((int)HPCI_WORD_CLOCK == (int)HPCI_CLOCK_WORD, "snapshots are the set's own words");

int hpci_check_owner(const hpc_counters *set)
{
    if (!hpci_forked(&set->guard))
        return 0;
    return hpci_fail(
        EPERM, "these counters belong to the process that opened them; open new ones after a fork");
}

static __attribute__((cold)) int refuse(const hpc_counters *set, const char *reason)
{
    int status = hpci_check_owner(set);
    return status < 0 ? status : hpci_fail(EALREADY, "%s", reason);
}

/* A thread's own events are closed on release, which frees breakpoints too. Those of other targets
 * are only disabled, since closing them would lose the children that inherited them. */
static int take_back(hpc_counters *set)
{
    HPCI_EACH(place, &set->places) {
        int status = set->own ? hpci_place_reopen(set, *place) : 0;
        if (status < 0)
            return status;
        if (!set->own)
            hpci_place_enable(set, *place);
    }
    hpci_user_pages_map(set);
    set->released = false;
    return 0;
}

/* Only new events are sure to begin with a whole period. Whatever they have counted by the time
 * that all are open is in their first rows, so their spans begin at 0. */
static int restart_periods(hpc_counters *set)
{
    HPCI_EACH(place, &set->places) {
        if ((*place)->role != HPCI_THREAD || (*place)->ended)
            continue;
        int status = hpci_place_reopen(set, *place);
        if (status < 0 && status != -ESRCH)
            return status;
    }
    return 0;
}

static __attribute__((noinline)) int begin_on_target(hpc_counters *set)
{
    int status = set->follows ? hpci_follow(set) : 0;
    if (status == 0)
        status = hpci_read_target(set);
    if (status < 0)
        return status;
    memcpy(set->begin, set->now, set->word_count * sizeof *set->now);
    if (set->follows)
        hpci_follow_age(set);
    hpci_hotplug_mend(set);
    return set->period && !set->running ? restart_periods(set) : 0;
}

int hpc_counters_start(hpc_counters *set)
{
    if (UNLIKELY(hpci_forked(&set->guard) || set->running))
        return refuse(set, "the counters are running already; stop them first");
    int status = UNLIKELY(set->released) ? take_back(set) : 0;
    if (status == 0)
        status = set->quick ? hpci_read_own_inwards(set, set->begin) : begin_on_target(set);
    set->running = status == 0;
    return status;
}

int hpci_span_lap(hpc_counters *set)
{
    int status = hpci_read_target(set);
    if (status < 0)
        return status;
    hpci_hotplug_mend(set);
    hpci_span_fold(set, 0, set->word_count);
    set->laps++;
    return 0;
}

static __attribute__((noinline)) int lap_and_settle(hpc_counters *set)
{
    int status = set->follows ? hpci_follow(set) : 0;
    if (status == 0)
        status = hpci_span_lap(set);
    if (status == 0 && set->follows)
        hpci_follow_settle(set);
    if (status == 0 && set->counts_from_exec)
        hpci_privileged_exec_check_later(set);
    return status;
}

HPCI_INLINE int end_lap(hpc_counters *set, bool with_clock)
{
    if (!set->quick)
        return lap_and_settle(set);
    int status = hpci_read_own_outwards(set, set->now);
    if (UNLIKELY(status < 0))
        return status;
    if (with_clock)
        set->now[HPCI_CLOCK_WORD] = hpci_span_clock_now(&set->clock);
    hpci_span_fold(set, with_clock ? HPCI_CLOCK_WORD : HPCI_CLOCK_WORD + 1, set->word_count);
    return 0;
}

int hpc_counters_stop(hpc_counters *set)
{
    if (UNLIKELY(hpci_forked(&set->guard) || !set->running))
        return refuse(set, "the counters are stopped already; start them first");
    int status = end_lap(set, true);
    if (UNLIKELY(status < 0))
        return status;
    set->running = false;
    set->spans++;
    return 0;
}

int hpc_counters_clear(hpc_counters *set)
{
    int status = hpci_check_owner(set);
    if (status == 0 && set->running)
        status = set->quick ? hpci_read_own_inwards(set, set->begin) : begin_on_target(set);
    if (status < 0)
        return status;
    memset(set->sum, 0, set->word_count * sizeof *set->sum);
    set->spans = 0;
    return 0;
}

static __attribute__((noinline)) const uint64_t *less_tare(const hpc_counters *set)
{
    uint64_t *net = memcpy(set->tare + set->word_count, set->sum, set->word_count * sizeof *net);
    hpci_counters_subtract(set, net, set->tare, set->spans + set->running);
    return net;
}

HPCI_INLINE int report(hpc_counters *set, size_t part, struct hpc_value *values, size_t count)
{
    if (count > set->column_count)
        count = set->column_count;
    hpci_evaluate(set, UNLIKELY(set->tared) ? less_tare(set) : set->sum, set->begin, part, values,
                  count);
    return (int)count;
}

int hpc_counters_read(hpc_counters *set, struct hpc_value *values, size_t count)
{
    if (UNLIKELY(hpci_forked(&set->guard)))
        return hpci_check_owner(set);
    int status = set->running ? end_lap(set, set->needs_seconds) : 0;
    return UNLIKELY(status < 0) ? status : report(set, HPCI_NO_PART, values, count);
}

int hpc_counters_read_part(hpc_counters *set, size_t part, struct hpc_value *values, size_t count)
{
    if (hpci_forked(&set->guard))
        return hpci_check_owner(set);
    if (part >= set->parts.count)
        return hpci_fail(EINVAL, "there is no part %zu; the set has %zu", part, set->parts.count);
    return report(set, part, values, count);
}

double hpc_counters_seconds(const hpc_counters *set)
{
    uint64_t ns = set->sum[HPCI_CLOCK_WORD];
    if (set->running)
        ns += (set->quick ? hpci_span_clock_now(&set->clock) : hpci_now()) -
              set->begin[HPCI_CLOCK_WORD];
    uint64_t tare = set->tared ? set->spans * set->tare[HPCI_CLOCK_WORD] : 0;
    return (double)(ns > tare ? ns - tare : 0) / HPCI_SECOND;
}

int hpc_counters_release(hpc_counters *set)
{
    if (hpci_forked(&set->guard))
        return hpci_check_owner(set);
    if (set->running)
        return hpci_fail(EBUSY, "running counters cannot be released; stop them first");
    HPCI_EACH(place, &set->places) {
        if (set->own)
            hpci_place_close(set, *place);
        else
            hpci_place_disable(set, *place);
    }
    set->released = true;
    set->counts_from_exec = false;
    return 0;
}

bool hpci_span_needs_polling(const hpc_counters *set)
{
    return set->follows || set->period || set->family || set->switch_log || hpci_counts_cpus(set) ||
           (set->layout->usage_fields && hpci_target_is(set, HPC_TARGET_THREADS));
}

int hpci_span_poll(hpc_counters *set)
{
    if (hpci_counts_cpus(set))
        return hpci_hotplug_watch(set);
    int status = set->follows ? hpci_follow(set) : 0;
    if (set->layout->usage_fields)
        hpci_accounts_read(set, set->now);
    return status;
}
