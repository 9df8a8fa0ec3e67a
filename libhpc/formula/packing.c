#include "formula/packing.h"

#include "event/encodings.h"
#include "formula/limits.h"
#include "machine/privilege.h"

#include <stdio.h>

/* How many general counters different columns may fill between them. Later Intel cores have eight,
 * but many of their events fit only the first four. Whoever opens a group still confirms it. */
enum {
    INTEL_COUNTERS = 4,
    AMD_ARM_COUNTERS = 6,
    ALWAYS_FITS = 2
};

enum {
    AMD_FLOPS_EVENT = 0x03,
    ARM_CYCLES_EVENT = 0x11,
    ANY_GROUP = -2
};

struct packer {
    struct hpci_packing *packing;
    struct hpci_leaves *leaves;
    HPCI_ARRAY(size_t) wanted; /* the distinct core events of the column in hand */
    bool looked;               /* at the machine, for the next four */
    bool intel;
    bool arm;
    bool amd;
    bool watchdog;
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

static int join_slots_group(struct packer *packer, size_t metric)
{
    const struct hpci_packing *const packing = packer->packing;
    const int slots = slots_for(packer, metric);

    if (slots < 0)
        return slots;
    for (size_t group = 0; group < packing->required.count; group++) {
        size_t leader = 0;
        while (leader < packing->members.count &&
               packing->members.items[leader].group != (int)group)
            leader++;
        if (packing->required.items[group] && leader < packing->members.count &&
            packing->members.items[leader].event == (size_t)slots)
            return join_group(packer, metric, (int)group);
    }
    const int group = new_group(packer, true);
    const int status = group < 0 ? group : join_group(packer, slots, group);
    return status < 0 ? status : join_group(packer, metric, group);
}

static void look_at_machine(struct packer *packer)
{
    if (packer->looked)
        return;
    const char *const id = hpci_host_identity(&packer->leaves->host)->id;
    packer->looked = true;
    packer->intel = hpci_identity_matches(id, "intel");
    packer->arm = hpci_identity_matches(id, "arm");
    packer->amd = hpci_identity_matches(id, "amd") || hpci_identity_matches(id, "hygon");
    packer->watchdog = hpci_watchdog_is_on();
}

/* The counters that a group takes. The watchdog sits on the cycle counter where there is one. */
struct load {
    int general;
    bool cycles_taken;
    bool instructions_taken;
};

static void add_load(const struct packer *packer, struct load *load, size_t event)
{
    const struct perf_event_attr *const attr = &event_at(packer, event)->encodings[0].attr;
    const bool generic = attr->type == PERF_TYPE_HARDWARE;
    const bool raw = !generic && attr->type != PERF_TYPE_HW_CACHE;
    const uint32_t code = (uint32_t)attr->config;
    const bool cycles = (generic && code == PERF_COUNT_HW_CPU_CYCLES) ||
                        (raw && packer->arm && code == ARM_CYCLES_EVENT);

    if (cycles && !load->cycles_taken)
        load->cycles_taken = true;
    else if (generic && code == PERF_COUNT_HW_INSTRUCTIONS && !load->instructions_taken)
        load->instructions_taken = true;
    else
        load->general += packer->amd && raw && (code & 0xff) == AMD_FLOPS_EVENT ? 2 : 1;
}

static bool has_room(struct packer *packer, int group)
{
    look_at_machine(packer);
    struct load load = {
        .general = packer->amd && packer->watchdog,
        .cycles_taken = packer->watchdog || !(packer->intel || packer->arm),
        .instructions_taken = !packer->intel,
    };

    HPCI_EACH(member, &packer->packing->members)
        if (member->group == group)
            add_load(packer, &load, member->event);
    HPCI_EACH(event, &packer->wanted)
        if (find_member(packer, *event, group) < 0)
            add_load(packer, &load, *event);
    return load.general <= (packer->amd || packer->arm ? AMD_ARM_COUNTERS : INTEL_COUNTERS);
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
        if (missing >= fewest_missing || (missing && packing->required.items[group]))
            continue;
        if (!missing || packing->members.count + missing <= ALWAYS_FITS ||
            has_room(packer, group)) {
            best = group;
            fewest_missing = missing;
        }
    }
    return best >= 0 ? best : new_group(packer, false);
}

static int gather_wanted(struct packer *packer, struct hpci_program *program)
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

static int pack_column(struct packer *packer, struct hpci_program *program)
{
    int group = gather_wanted(packer, program);

    if (group == 0 && packer->wanted.count)
        group = choose_group(packer);
    if (group < 0)
        return group;
    HPCI_EACH(operation, &program->operations) {
        if (operation->code != HPCI_OP_INPUT)
            continue;
        const struct hpci_event *const event = event_at(packer, operation->input);
        const int member =
            metric_encoding(event)
                ? join_slots_group(packer, operation->input)
                : join_group(packer, operation->input, is_packed(event) ? group : ANY_GROUP);
        if (member < 0)
            return member;
        operation->input = (uint32_t)member;
    }
    return 0;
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
        if (status == 0 && draft->is_formula)
            status = pack_column(&packer, &draft->program);
    HPCI_EACH(draft, &columns->drafts)
        if (status == 0 && !draft->is_formula && !draft->group)
            status = pack_column(&packer, &draft->program);
    HPCI_ARRAY_FREE(&packer.wanted);
    return status;
}

void hpci_packing_free(struct hpci_packing *packing)
{
    HPCI_ARRAY_FREE(&packing->members);
    HPCI_ARRAY_FREE(&packing->required);
}
