#include "count/intervals.h"

#include "count/evaluate.h"
#include "count/follow.h"

int hpci_check_owner(const hpc_counters *set)
{
    if (!hpci_forked(&set->guard))
        return 0;
    return hpci_fail(
        EPERM, "these counters belong to the process that opened them; open new ones after a fork");
}

bool hpci_counters_forked(const hpc_counters *set)
{
    return hpci_forked(&set->guard);
}

bool hpci_counters_running(const hpc_counters *set)
{
    return set->running;
}

int hpci_counters_end_interval(hpc_counters *set)
{
    int status = hpci_backends_read(set);
    if (status < 0)
        return status;
    hpci_backends_after_read(set);
    hpci_words_fold(set, 0, set->words.count);
    set->intervals++;
    return 0;
}

uint64_t hpci_counters_read_at(const hpc_counters *set)
{
    return set->words.begin[HPCI_WORD_CLOCK];
}

size_t hpci_counters_parts(const hpc_counters *set)
{
    return set->parts.count;
}

static bool is_empty_rest(const hpc_counters *set, size_t part)
{
    const struct hpci_place *rest = set->following.rest;
    if (!rest || rest->part != part || set->parts.items[part]->live_places > 1)
        return false;
    for (size_t word = rest->first_word; word < rest->end_word; word++)
        if (set->words.delta[word] != 0)
            return false;
    return true;
}

bool hpci_counters_part_is_present(const hpc_counters *set, size_t index)
{
    const struct hpci_set_part *part = set->parts.items[index];
    return (part->live_places > 0 || part->last_interval == set->intervals) &&
           !is_empty_rest(set, index);
}

double hpci_counters_evaluate_interval(hpc_counters *set, size_t part, struct hpc_value *values)
{
    hpci_evaluate(set, set->words.delta, set->words.begin, part, values, set->columns.count);
    return (double)set->words.delta[HPCI_WORD_CLOCK] / HPCI_SECOND;
}

bool hpci_counters_needs_polling(const hpc_counters *set)
{
    bool needed = set->scope.follows || set->scope.period;
    HPCI_EACH_BACKEND(backend, set, needs_polling)
    needed |= backend->needs_polling(set);
    return needed;
}

int hpci_counters_poll(hpc_counters *set)
{
    int status = set->scope.follows ? hpci_follow(set) : 0;
    return status < 0 ? status : HPCI_BACKEND_STEP(poll, set);
}

bool hpci_counters_polls_stopped(const hpc_counters *set)
{
    bool needed = false;
    HPCI_EACH_BACKEND(backend, set, poll_stopped)
    needed = true;
    return needed;
}

int hpci_counters_poll_stopped(hpc_counters *set)
{
    return HPCI_BACKEND_STEP(poll_stopped, set);
}

void hpci_counters_finish_polling(hpc_counters *set)
{
    HPCI_EACH_BACKEND(backend, set, finish_polling)
    backend->finish_polling(set);
}

size_t hpci_counters_cpus(const hpc_counters *set, const int **cpus)
{
    return hpci_counts_cpus(set) ? hpci_target_cpus(set->scope.target, cpus) : 0;
}

size_t hpci_counters_tasks(const hpc_counters *set, struct hpci_task *tasks, size_t limit)
{
    size_t count = 0;
    for (size_t i = 0; i < set->places.count && count < limit; i++) {
        const struct hpci_place *place = set->places.items[i];
        bool repeated = count > 0 && tasks[count - 1].tid == place->task.tid;
        if (place->task.tid && !place->ended && !repeated)
            tasks[count++] = place->task;
    }
    return count;
}
