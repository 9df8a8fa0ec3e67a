#include "count/evaluate.h"

#include "base/clock.h"

#include <math.h>
#include <string.h>

/* Times that come from two groups were read a moment apart. A shortfall within this is none. */
#define SKEW_NS (20 * HPCI_MICROSECOND)

static const struct hpc_value absent = {.value = NAN, .flags = HPC_VALUE_NOT_COUNTED};

struct reading {
    uint64_t raw, enabled, running;
    double scale;
};

static void add_reading(struct hpci_tally *tally, struct reading reading, bool may_scale)
{
    double value = (double)reading.raw * reading.scale;
    if (reading.running > reading.enabled)
        reading.running = reading.enabled;
    if (may_scale && reading.running > 0 && reading.running < reading.enabled) {
        value *= (double)reading.enabled / (double)reading.running;
        tally->estimated = true;
    }
    tally->present = true;
    tally->value += value;
    tally->raw += reading.raw;
    tally->enabled += reading.enabled;
    tally->running += reading.running;
    if (reading.running > 0 || !may_scale)
        tally->enabled_where_it_ran += reading.enabled;
}

static void forgive_skew(struct reading *reading)
{
    if (reading->running > 0 && reading->running + SKEW_NS >= reading->enabled)
        reading->enabled = reading->running;
}

/* A task is enabled on every core type at once, and runs on one at a time. */
static void add_to_pool(struct hpci_tally *tally, struct reading reading)
{
    if (!tally->pool.used || reading.enabled < tally->pool.enabled)
        tally->pool.enabled = reading.enabled;
    tally->pool.used = true;
    tally->pool.raw += reading.raw;
    tally->pool.running += reading.running;
    tally->pool.scale = reading.scale;
}

static void empty_pool(struct hpci_tally *tally, const struct hpci_input *input)
{
    struct reading reading = {tally->pool.raw, tally->pool.enabled, tally->pool.running,
                              tally->pool.scale};
    forgive_skew(&reading);
    add_reading(tally, reading, !input->unscaled);
    memset(&tally->pool, 0, sizeof tally->pool);
}

static struct reading times_of(const hpc_counters *set, const struct hpci_place *place,
                               const struct hpci_place_group *group, const uint64_t *span)
{
    const uint64_t *words = span + group->word;
    struct reading reading = {0, words[HPCI_GROUP_ENABLED], words[HPCI_GROUP_RUNNING], 1};
    bool task_on_cpu = place->task.tid && place->cpu >= 0;
    /* There, an event is enabled wherever the task runs. The first group ran whenever it could. */
    if (task_on_cpu)
        reading.enabled = span[hpci_place_groups(set, place)->word + HPCI_GROUP_RUNNING];
    if (group->group_plan->pmu->kind == HPCI_PMU_SOFTWARE && (task_on_cpu || set->follows))
        reading.enabled = reading.running;
    if (task_on_cpu || set->follows)
        forgive_skew(&reading);
    return reading;
}

static void add_group(hpc_counters *set, const struct hpci_place *place,
                      const struct hpci_place_group *group, const uint64_t *span)
{
    struct reading reading = times_of(set, place, group, span);
    const uint64_t *count = span + group->word + HPCI_GROUP_COUNTS;
    HPCI_EACH(member, &group->group_plan->members) {
        reading.raw = *count++;
        reading.scale = member->encoding->scale;
        if (member->event == HPCI_NO_EVENT)
            continue;
        const struct hpci_input *input = &set->layout->inputs[member->event];
        if (input->pooled && place->cpu < 0)
            add_to_pool(&set->tallies[member->event], reading);
        else
            add_reading(&set->tallies[member->event], reading, !input->unscaled || place->cpu >= 0);
    }
}

static void add_groups(hpc_counters *set, const struct hpci_place *place, const uint64_t *span)
{
    const struct hpci_place_group *groups = hpci_place_groups(set, place);
    for (size_t g = 0; g < place->group_count; g++)
        if (groups[g].present)
            add_group(set, place, &groups[g], span);
    for (size_t e = 0; place->cpu < 0 && e < set->layout->plan->event_count; e++)
        if (set->tallies[e].pool.used)
            empty_pool(&set->tallies[e], &set->layout->inputs[e]);
}

static void add_usage(hpc_counters *set, const struct hpci_place *place, uint32_t fields,
                      const uint64_t *span, const uint64_t *latest)
{
    const uint64_t *words = span + place->usage_word;
    for (size_t e = 0; fields && e < set->layout->plan->event_count; e++) {
        int field = set->layout->inputs[e].usage;
        if (field < 0 || !(fields & 1U << field))
            continue;
        struct reading reading = {.raw = words[field], .scale = 1};
        if (HPCI_USAGE_SCHEDULING & 1U << field) {
            reading.enabled = words[HPCI_USAGE_RECORDS];
            reading.running = words[HPCI_USAGE_RECORDS_SEEN];
        } else if (HPCI_USAGE_LEVELS & 1U << field) {
            if (!latest || latest[place->usage_word + field] == 0)
                continue;
            reading.raw = latest[place->usage_word + field] - 1;
        }
        add_reading(&set->tallies[e], reading, true);
    }
}

/* Where threads are followed, the total of a count is that of the parts, and a level is the
 * whole's. */
static void add_all_places(hpc_counters *set, const uint64_t *span, const uint64_t *latest)
{
    HPCI_EACH(each, &set->places) {
        const struct hpci_place *place = *each;
        uint32_t fields = place->usage_fields;
        if (set->follows)
            fields &= place->role == HPCI_WHOLE ? HPCI_USAGE_LEVELS : ~HPCI_USAGE_LEVELS;
        if (place->role != HPCI_WHOLE)
            add_groups(set, place, span);
        add_usage(set, place, fields, span, latest);
    }
}

static struct hpc_value value_of(const struct hpci_tally *tally, uint32_t flags)
{
    if (!tally->present || (tally->enabled > 0 && tally->running == 0))
        return absent;
    struct hpc_value value = {tally->value, tally->raw, 1, flags};
    if (tally->running < tally->enabled)
        value.coverage = (float)((double)tally->running / (double)tally->enabled);
    /* Where it never got a turn, it is taken to have counted as it did elsewhere. */
    if (tally->enabled_where_it_ran < tally->enabled)
        value.value *= (double)tally->enabled / (double)tally->enabled_where_it_ran;
    if (tally->estimated || tally->enabled_where_it_ran < tally->enabled)
        value.flags |= HPC_VALUE_ESTIMATED;
    return value;
}

static __attribute__((noinline)) void add_up(hpc_counters *set, const uint64_t *span,
                                             const uint64_t *latest, size_t part)
{
    size_t count = set->layout->plan->event_count;
    uint32_t flags = set->uncertain ? HPC_VALUE_ESTIMATED : 0;
    memset(set->tallies, 0, count * sizeof *set->tallies);
    if (part == HPCI_NO_PART) {
        add_all_places(set, span, latest);
    } else {
        for (const struct hpci_place *place = set->parts.items[part]->places; place;
             place = place->next_in_part) {
            add_groups(set, place, span);
            add_usage(set, place, place->usage_fields, span, latest);
        }
    }
    for (size_t e = 0; e < count; e++)
        set->inputs[e] = value_of(&set->tallies[e], set->layout->inputs[e].flags | flags);
}

/* The short way, for a simple set whose groups all ran throughout. False if one did not. */
static inline bool copy_exact(const hpc_counters *set, const uint64_t *span,
                              struct hpc_value *inputs)
{
    const struct hpci_input *described = set->layout->inputs;
    const struct hpci_place_group *group = set->groups.items;
    for (size_t left = set->groups.count; left > 0; left--, group++) {
        const uint64_t *words = span + group->word;
        if (words[HPCI_GROUP_RUNNING] != words[HPCI_GROUP_ENABLED])
            return false;
        const struct hpci_group_member *member = group->group_plan->members.items;
        const uint64_t *end = words + group->size / sizeof *words;
        for (words += HPCI_GROUP_COUNTS; words < end; words++, member++)
            inputs[member->event] = (struct hpc_value){(double)*words * member->encoding->scale,
                                                       *words, 1, described[member->event].flags};
    }
    return true;
}

static __attribute__((noinline)) void fill_columns(hpc_counters *set, const uint64_t *span,
                                                   const uint64_t *latest, size_t part,
                                                   struct hpc_value *values, size_t count)
{
    const struct hpci_plan *plan = set->layout->plan;
    if (!set->simple || set->uncertain || !copy_exact(set, span, set->inputs))
        add_up(set, span, latest, part);
    size_t planned = count < plan->column_count ? count : plan->column_count;
    hpci_plan_evaluate(plan, set->inputs, (double)span[HPCI_CLOCK_WORD] / HPCI_SECOND, values,
                       planned);
    for (size_t column = planned; column < count; column++)
        values[column] = set->inputs[set->column_inputs[column - planned]];
}

void hpci_evaluate(hpc_counters *set, const uint64_t *span, const uint64_t *latest, size_t part,
                   struct hpc_value *values, size_t count)
{
    if (!set->direct || set->uncertain || count != set->column_count ||
        !copy_exact(set, span, values))
        fill_columns(set, span, latest, part, values, count);
}

static bool is_simple(const hpc_counters *set)
{
    const struct hpci_layout *layout = set->layout;
    size_t members = 0;
    if (set->split != HPC_SPLIT_NONE || set->places.count != 1)
        return false;
    for (size_t e = 0; e < layout->plan->event_count; e++)
        if (layout->inputs[e].absent || layout->plan->events[e].encoding_count != 1 ||
            layout->inputs[e].usage >= 0)
            return false;
    HPCI_EACH(group, &set->groups) {
        if (!group->present)
            return false;
        members += group->group_plan->members.count;
    }
    return members == layout->plan->event_count;
}

void hpci_evaluate_prepare(hpc_counters *set)
{
    const struct hpci_plan *plan = set->layout->plan;
    set->simple = is_simple(set);
    set->direct = set->simple && plan->column_count == plan->event_count &&
                  set->column_count == plan->column_count;
    for (size_t column = 0; column < plan->column_count; column++) {
        const char *formula = plan->columns[column].formula;
        set->direct &= plan->columns[column].event == (int)column;
        set->needs_seconds |= formula && strcasestr(formula, "seconds");
    }
}
