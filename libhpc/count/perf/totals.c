#include "count/perf/totals.h"

#include "count/evaluate.h"
#include "count/perf/groups.h"
#include "machine/explain.h"

#include <string.h>

/* Times that come from two groups were read a moment apart. A shortfall within this is none. */
#define SKEW_NS (20 * HPCI_MICROSECOND)

/* Two events on one thread start and stop up to this far apart. */
#define REST_SKEW_NS (50 * HPCI_MICROSECOND)

static void forgive_skew(struct hpci_reading *reading)
{
    if (reading->running > 0 && reading->running + SKEW_NS >= reading->enabled)
        reading->enabled = reading->running;
}

/* A task is enabled on every core type at once, and runs on one at a time. */
static void add_to_pool(struct hpci_total *total, struct hpci_reading reading)
{
    if (!total->pool.used || reading.enabled < total->pool.enabled)
        total->pool.enabled = reading.enabled;
    total->pool.used = true;
    total->pool.raw += reading.raw;
    total->pool.running += reading.running;
    total->pool.scale = reading.scale;
}

static void empty_pool(struct hpci_total *total, const struct hpci_input *input)
{
    struct hpci_reading reading = {total->pool.raw, total->pool.enabled, total->pool.running,
                                   total->pool.scale};
    forgive_skew(&reading);
    hpci_total_add(total, reading, !input->unscaled);
    memset(&total->pool, 0, sizeof total->pool);
}

static struct hpci_reading times_of(const hpc_counters *set, const struct hpci_place *place,
                                    const struct hpci_place_group *group, const uint64_t *delta)
{
    const uint64_t *words = delta + group->word;
    struct hpci_reading reading = {0, words[HPCI_GROUP_ENABLED], words[HPCI_GROUP_RUNNING], 1};
    bool task_on_cpu = place->task.tid && place->cpu >= 0;
    /* There, an event is enabled wherever the task runs. The first group ran whenever it could. */
    if (task_on_cpu)
        reading.enabled = delta[hpci_place_groups(set, place)->word + HPCI_GROUP_RUNNING];
    if (group->group_plan->pmu->kind == HPCI_PMU_SOFTWARE && (task_on_cpu || set->scope.follows))
        reading.enabled = reading.running;
    if (task_on_cpu || set->scope.follows)
        forgive_skew(&reading);
    return reading;
}

static void add_group(hpc_counters *set, const struct hpci_place *place,
                      const struct hpci_place_group *group, const uint64_t *delta)
{
    struct hpci_reading reading = times_of(set, place, group, delta);
    const uint64_t *count = delta + group->word + HPCI_GROUP_COUNTS;
    HPCI_EACH(member, &group->group_plan->members) {
        reading.raw = *count++;
        reading.scale = member->encoding->scale;
        if (member->event == HPCI_NO_EVENT || hpci_member_is_level(set->layout, member))
            continue;
        const struct hpci_input *input = &set->layout->inputs[member->event];
        if (input->pooled && place->cpu < 0)
            add_to_pool(&set->evaluation.totals[member->event], reading);
        else
            hpci_total_add(&set->evaluation.totals[member->event], reading,
                           !input->unscaled || place->cpu >= 0);
    }
}

/* A level is unknown until its event has run, and negative where the driver has no reading. */
static void add_levels(hpc_counters *set, const struct hpci_place_group *group,
                       const uint64_t *latest)
{
    const uint64_t *level = latest + group->word + HPCI_GROUP_COUNTS;
    HPCI_EACH(member, &group->group_plan->members) {
        struct hpci_reading reading = {.raw = *level++, .scale = member->encoding->scale};
        if (hpci_member_is_level(set->layout, member) && (int64_t)reading.raw >= 0 &&
            latest[group->word + HPCI_GROUP_RUNNING] > 0)
            hpci_total_add(&set->evaluation.totals[member->event], reading, true);
    }
}

/* Many kernels, 6.1 among them, name a new thread but never report its final counts. If it ended
 * before its own events could run, its counts are under "other", and its own are not 0 but unknown.
 */
static bool ended_uncounted(const hpc_counters *set, const struct hpci_place *place)
{
    return set->scope.follows && !set->scope.period && place->ended && place->perf.group_count &&
           set->words.now[hpci_place_groups(set, place)->word + HPCI_GROUP_ENABLED] == 0;
}

void hpci_groups_add_up(hpc_counters *set, const struct hpci_place *place, const uint64_t *delta,
                        const uint64_t *latest, bool all_parts)
{
    (void)all_parts;
    if (place->role == HPCI_WHOLE || ended_uncounted(set, place))
        return;
    const struct hpci_place_group *groups = hpci_place_groups(set, place);
    for (size_t g = 0; g < place->perf.group_count; g++) {
        if (!groups[g].present)
            continue;
        add_group(set, place, &groups[g], delta);
        if (latest && groups[g].group_plan->pmu->kind != HPCI_PMU_CORE && place->role != HPCI_REST)
            add_levels(set, &groups[g], latest);
    }
    for (size_t e = 0; place->cpu < 0 && e < set->layout->plan->event_count; e++)
        if (set->evaluation.totals[e].pool.used)
            empty_pool(&set->evaluation.totals[e], &set->layout->inputs[e]);
}

bool hpci_groups_find_input(const hpc_counters *set, const struct hpci_place *place, size_t event,
                            struct hpci_plain_input *input)
{
    const struct hpci_place_group *group = hpci_place_groups(set, place);
    for (size_t left = place->perf.group_count; left > 0; left--, group++) {
        const struct hpci_group_member *members = group->group_plan->members.items;
        for (size_t i = 0; i < hpci_group_members(group); i++) {
            if (members[i].event != event)
                continue;
            *input = (struct hpci_plain_input){.word = group->word + HPCI_GROUP_COUNTS + i,
                                               .enabled_word = group->word + HPCI_GROUP_ENABLED,
                                               .running_word = group->word + HPCI_GROUP_RUNNING,
                                               .scale = members[i].encoding->scale};
            return group->present && !hpci_member_is_level(set->layout, &members[i]) &&
                   set->layout->plan->events[event].encoding_count == 1;
        }
    }
    return false;
}

void hpci_groups_subtract(const hpc_counters *set, uint64_t *delta, const uint64_t *cost,
                          uint64_t times)
{
    HPCI_EACH(group, &set->perf.groups)
        for (size_t i = 0; i < group->group_plan->members.count; i++)
            hpci_subtract_word(delta, cost, times, group->word + HPCI_GROUP_COUNTS + i);
}

/* On one CPU, an event is enabled wherever its thread runs. The first group tells how long the
 * thread was on that CPU. */
static void correct_time_enabled(const hpc_counters *set, const struct hpci_place *place,
                                 uint64_t *rest)
{
    const struct hpci_place_group *groups = hpci_place_groups(set, place);
    for (size_t g = 0; g < place->perf.group_count; g++) {
        size_t word = groups[g].word + HPCI_GROUP_ENABLED;
        rest[word - place->first_word] +=
            set->words.sum[groups->word + HPCI_GROUP_RUNNING] - set->words.sum[word];
    }
}

/* Drops a remainder that is only the skew between two events. Returns whether anything is left. */
static bool drop_skew(const hpc_counters *set, uint64_t *rest)
{
    const struct hpci_place_group *groups = hpci_place_groups(set, set->following.rest);
    bool left = false;
    for (size_t g = 0; g < set->following.rest->perf.group_count; g++) {
        uint64_t *words = rest + (groups[g].word - set->following.rest->first_word);
        if ((int64_t)words[HPCI_GROUP_ENABLED] < (int64_t)REST_SKEW_NS ||
            (set->scope.period && (int64_t)words[HPCI_GROUP_COUNTS] <= 0))
            memset(words, 0, groups[g].size);
        else
            left = true;
    }
    return left;
}

void hpci_groups_correct_rest(hpc_counters *set, uint64_t *rest)
{
    HPCI_EACH(place, &set->places)
        if ((*place)->role == HPCI_WHOLE && (*place)->cpu >= 0)
            correct_time_enabled(set, *place, rest);
    if (drop_skew(set, rest))
        hpci_notes_add(
            &set->notes,
            "\"other\" holds what new threads did before they were found, as far as that could not be traced to them");
}

/* A group that waits for its turn gets one well within this time. */
#define STARVED_NS UINT64_C(50000000)

void hpci_counters_note_starved(hpc_counters *set)
{
    HPCI_EACH(group_plan, &set->layout->group_plans) {
        uint64_t enabled = 0, running = 0;
        HPCI_EACH(group, &set->perf.groups) {
            if (group->group_plan == group_plan && group->present) {
                enabled += set->words.sum[group->word + HPCI_GROUP_ENABLED];
                running += set->words.sum[group->word + HPCI_GROUP_RUNNING];
            }
        }
        size_t event = group_plan->members.items->event;
        if (enabled == 0 || running > 0 || event == HPCI_NO_EVENT ||
            group_plan->pmu->core_type >= 0)
            continue;
        const char *name = set->layout->plan->events[event].name;
        if (enabled < STARVED_NS)
            hpci_fail(
                EBUSY,
                "%s had no turn on a counter in so short a time; measure for longer, or count fewer events",
                name);
        else
            hpci_explain_never_ran(name);
        hpci_notes_add(&set->notes, "%s", hpc_last_error());
        return;
    }
}
