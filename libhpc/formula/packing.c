#include "formula/packing.h"

#include "event/encodings.h"
#include "formula/counter_use.h"
#include "formula/limits.h"

#include <stdio.h>

enum {
    USUALLY_FITS = 2, /* so few events share a group without a look at the machine */
    ANY_GROUP = -2
};

struct packer {
    struct hpci_packing *packing;
    struct hpci_leaves *leaves;
    HPCI_ARRAY(size_t) wanted;     /* the distinct core events of the column in hand */
    bool shares_any_group;         /* that column joins a group that has them, even one too large */
    struct hpci_counter_use empty; /* its capacity is 0 until it is needed */
};

static const struct hpci_event *event_at(const struct packer *packer, size_t number)
{
    return &packer->leaves->events.items[number];
}

static const struct hpci_encoding *metric_encoding(const struct hpci_event *event)
{
    for (size_t i = 0; i < event->encoding_count; i++)
        if (event->encodings[i].needs_slots)
            return &event->encodings[i];
    return NULL;
}

/* A pinned event must lead its group, so it is left alone. */
static bool is_packed(const struct hpci_event *event)
{
    return event->encoding_count && event->encodings[0].kind == HPCI_PMU_CORE &&
           !event->encodings[0].attr.pinned && !metric_encoding(event);
}

static int find_member(const struct packer *packer, size_t event, int group)
{
    for (size_t i = 0; i < packer->packing->members.count; i++) {
        const struct hpci_packed_member *const member = &packer->packing->members.items[i];
        if (member->event == event && (group == ANY_GROUP || member->group == group))
            return (int)i;
    }
    return -1;
}

/* Returns the event's index among the members, after adding it to the group if need be, or a
 * negative errno. */
static int join_group(struct packer *packer, size_t event, int group)
{
    struct hpci_packing *const packing = packer->packing;
    const int member = find_member(packer, event, group);

    if (member >= 0)
        return member;
    if (packing->members.count == HPCI_MAX_EVENTS)
        return hpci_fail(E2BIG, "a set may have at most %d events", HPCI_MAX_EVENTS);
    if (HPCI_PUSH(&packing->members,
                  (struct hpci_packed_member){event, group == ANY_GROUP ? -1 : group}) < 0)
        return hpci_fail_memory();
    return (int)packing->members.count - 1;
}

static int new_group(struct packer *packer, bool required)
{
    if (HPCI_PUSH(&packer->packing->required, required) < 0)
        return hpci_fail_memory();
    return (int)packer->packing->required.count - 1;
}

/* The `slots` event in the same modes as a top-down metric. */
static int slots_for(struct packer *packer, size_t metric)
{
    const struct hpci_encoding *const encoding = metric_encoding(event_at(packer, metric));
    char spelling[HPCI_PMU_NAME_SIZE + 8] = "slots";
    struct hpci_event slots;

    if (encoding->core_type >= 0)
        snprintf(spelling, sizeof spelling, "%s/slots/", encoding->pmu);
    const int status = hpci_event_lookup(&slots, &packer->leaves->host, spelling, "");
    if (status != 0)
        return status < 0 ? status : hpci_fail(ENOENT, "the slots event has gone from sysfs");
    slots.mode_given = event_at(packer, metric)->mode_given;
    slots.encodings->attr.exclude_user = encoding->attr.exclude_user;
    slots.encodings->attr.exclude_kernel = encoding->attr.exclude_kernel;
    slots.encodings->attr.exclude_hv = encoding->attr.exclude_hv;
    return hpci_leaves_intern(packer->leaves, &slots);
}

static bool is_same_metric(const struct packer *packer, size_t a, size_t b)
{
    const struct hpci_encoding *const first = metric_encoding(event_at(packer, a));
    const struct hpci_encoding *const second = metric_encoding(event_at(packer, b));

    return first && second && first->attr.config == second->attr.config;
}

/* The kernel refuses a group that holds one metric twice, as under two names. */
static bool would_repeat_metric(const struct packer *packer, int group,
                                const struct hpci_program *program)
{
    HPCI_EACH(member, &packer->packing->members)
        HPCI_EACH(operation, &program->operations)
            if (member->group == group && operation->code == HPCI_OP_INPUT &&
                member->event != operation->input &&
                is_same_metric(packer, member->event, operation->input))
                return true;
    return false;
}

static bool is_led_by(const struct hpci_packing *packing, int group, size_t event)
{
    HPCI_EACH(member, &packing->members)
        if (member->group == group)
            return member->event == event;
    return false;
}

/* Finds or makes the group for one of the program's metrics. */
static int slots_group(struct packer *packer, size_t metric, const struct hpci_program *program)
{
    const struct hpci_packing *const packing = packer->packing;
    const int slots = slots_for(packer, metric);

    if (slots < 0)
        return slots;
    for (int group = 0; (size_t)group < packing->required.count; group++)
        if (packing->required.items[group] && is_led_by(packing, group, (size_t)slots) &&
            !would_repeat_metric(packer, group, program))
            return group;
    const int group = new_group(packer, true);
    const int status = group < 0 ? group : join_group(packer, slots, group);
    return status < 0 ? status : group;
}

static struct hpci_counter_use use_of_none(struct packer *packer)
{
    if (!packer->empty.capacity)
        packer->empty = hpci_counter_use_new(&packer->leaves->host);
    return packer->empty;
}

static struct hpci_counter_use use_with_wanted(struct packer *packer, int group)
{
    struct hpci_counter_use use = use_of_none(packer);

    HPCI_EACH(member, &packer->packing->members)
        if (member->group == group)
            hpci_counter_use_add(&use, event_at(packer, member->event)->encodings);
    HPCI_EACH(event, &packer->wanted)
        if (find_member(packer, *event, group) < 0)
            hpci_counter_use_add(&use, event_at(packer, *event)->encodings);
    return use;
}

static bool is_too_large(struct packer *packer, int group)
{
    const unsigned too_many = packer->packing->too_many_counters;

    return too_many && use_with_wanted(packer, group).general >= too_many;
}

/* A group that is too large will be cut in two, which may part a ratio's events. */
static bool can_take_wanted(struct packer *packer, int group, size_t missing)
{
    if (packer->packing->required.items[group])
        return !missing;
    if (!missing)
        return packer->shares_any_group || !is_too_large(packer, group);
    if (is_too_large(packer, group))
        return false;
    if (packer->packing->members.count + missing <= USUALLY_FITS &&
        !event_at(packer, *packer->wanted.items)->encodings->counters)
        return true;
    const struct hpci_counter_use use = use_with_wanted(packer, group);
    return hpci_counter_use_fits(&use);
}

/* The group that already has the most of the wanted events and has room for the rest. */
static int choose_group(struct packer *packer)
{
    const struct hpci_packing *const packing = packer->packing;
    size_t fewest_missing = SIZE_MAX;
    int best = -1;

    for (int group = 0; (size_t)group < packing->required.count && fewest_missing; group++) {
        size_t missing = 0;
        HPCI_EACH(event, &packer->wanted)
            missing += find_member(packer, *event, group) < 0;
        if (missing < fewest_missing && can_take_wanted(packer, group, missing)) {
            best = group;
            fewest_missing = missing;
        }
    }
    return best >= 0 ? best : new_group(packer, false);
}

static int gather_wanted(struct packer *packer, const struct hpci_program *program)
{
    packer->wanted.count = 0;
    HPCI_EACH(operation, &program->operations) {
        bool wanted =
            operation->code == HPCI_OP_INPUT && is_packed(event_at(packer, operation->input));
        HPCI_EACH(event, &packer->wanted)
            wanted &= *event != operation->input;
        if (wanted && HPCI_PUSH(&packer->wanted, operation->input) < 0)
            return hpci_fail_memory();
    }
    return 0;
}

/* Returns the member of the operation's event, after adding it if need be. `group` is for the
 * ordinary core events. */
static int join_input(struct packer *packer, const struct hpci_program *program, size_t event,
                      int group)
{
    if (!metric_encoding(event_at(packer, event)))
        return join_group(packer, event, is_packed(event_at(packer, event)) ? group : ANY_GROUP);
    group = slots_group(packer, event, program);
    return group < 0 ? group : join_group(packer, event, group);
}

/* Metrics go first, so that a formula that also names `slots` finds it leading them. */
static int place_metrics(struct packer *packer, const struct hpci_program *program)
{
    int status = 0;

    HPCI_EACH(operation, &program->operations)
        if (status >= 0 && operation->code == HPCI_OP_INPUT &&
            metric_encoding(event_at(packer, operation->input)))
            status = join_input(packer, program, operation->input, ANY_GROUP);
    return status < 0 ? status : 0;
}

/* Fills `members` with one for each of the program's operations that is an input. */
static int place_column(struct packer *packer, const struct hpci_draft *draft, uint32_t *members)
{
    const struct hpci_program *const program = &draft->program;
    int group = place_metrics(packer, program);

    if (group == 0)
        group = gather_wanted(packer, program);
    packer->shares_any_group = draft->set || packer->wanted.count == 1;
    if (group == 0 && packer->wanted.count)
        group = choose_group(packer);
    int status = group;
    for (size_t i = 0; i < program->operations.count && status >= 0; i++) {
        const struct hpci_operation *const operation = &program->operations.items[i];
        if (operation->code == HPCI_OP_INPUT)
            members[i] = (uint32_t)(status = join_input(packer, program, operation->input, group));
    }
    return status < 0 ? status : 0;
}

static int pack_column(struct packer *packer, struct hpci_draft *draft)
{
    const size_t count = draft->program.operations.count;
    uint32_t *const members = calloc(count + 1, sizeof *members);

    if (!members)
        return hpci_fail_memory();
    const int status = place_column(packer, draft, members);
    for (size_t i = 0; i < count; i++)
        draft->program.operations.items[i].input = members[i];
    free(members);
    draft->packed = true;
    return status;
}

static bool uses_all_wanted(const struct packer *packer, const struct hpci_program *program)
{
    HPCI_EACH(event, &packer->wanted) {
        bool used = false;
        HPCI_EACH(operation, &program->operations)
            used |= operation->code == HPCI_OP_INPUT && operation->input == *event;
        if (!used)
            return false;
    }
    return true;
}

/* If a later column of the same set needs all of this one's events, that one goes first. This one
 * then shares its counters, and the set's shares add up. */
static int pack_formula(struct packer *packer, struct hpci_column_list *columns,
                        struct hpci_draft *draft)
{
    struct hpci_draft *widest = draft;
    int status = gather_wanted(packer, &draft->program);

    HPCI_EACH(other, &columns->drafts) {
        if (status < 0 || other <= draft || !draft->set || other->set != draft->set ||
            other->packed || !other->is_formula || !packer->wanted.count ||
            !uses_all_wanted(packer, &other->program))
            continue;
        widest = other;
        status = gather_wanted(packer, &widest->program);
    }
    if (status == 0 && widest != draft)
        status = pack_column(packer, widest);
    return status < 0 ? status : pack_column(packer, draft);
}

/* A metric needs `slots` to lead, wherever the user put it, or if they left it out. */
static int lead_with_slots(struct packer *packer, struct hpci_column_list *columns, size_t number,
                           int group)
{
    HPCI_EACH(draft, &columns->drafts) {
        const int event = hpci_program_sole_input(&draft->program);
        if (draft->group == number && event >= 0 && metric_encoding(event_at(packer, event))) {
            const int slots = slots_for(packer, event);
            return slots < 0 ? slots : join_group(packer, slots, group);
        }
    }
    return 0;
}

static int pack_given_group(struct packer *packer, struct hpci_column_list *columns, size_t number)
{
    int group = -1;

    HPCI_EACH(draft, &columns->drafts) {
        const int event = hpci_program_sole_input(&draft->program);
        if (draft->group != number || event < 0)
            continue;
        const bool opened = event_at(packer, event)->encoding_count > 0;
        int status = 0;
        if (opened && group < 0) {
            group = new_group(packer, true);
            status = group < 0 ? group : lead_with_slots(packer, columns, number, group);
        }
        const int member =
            status < 0 ? status : join_group(packer, event, opened ? group : ANY_GROUP);
        if (member < 0)
            return member;
        draft->program.operations.items[0].input = (uint32_t)member;
    }
    return 0;
}

/* Plain events go last, because most can share a member that a formula has taken. */
int hpci_pack(struct hpci_packing *packing, struct hpci_column_list *columns,
              struct hpci_leaves *leaves)
{
    struct packer packer = {.packing = packing, .leaves = leaves};
    int status = 0;

    for (size_t number = 1; number <= columns->group_count && status == 0; number++)
        status = pack_given_group(&packer, columns, number);
    HPCI_EACH(draft, &columns->drafts)
        if (status == 0 && draft->is_formula && !draft->packed)
            status = pack_formula(&packer, columns, draft);
    HPCI_EACH(draft, &columns->drafts)
        if (status == 0 && !draft->is_formula && !draft->group && !draft->packed)
            status = pack_column(&packer, draft);
    HPCI_ARRAY_FREE(&packer.wanted);
    return status;
}

void hpci_packing_free(struct hpci_packing *packing)
{
    HPCI_ARRAY_FREE(&packing->members);
    HPCI_ARRAY_FREE(&packing->required);
}
