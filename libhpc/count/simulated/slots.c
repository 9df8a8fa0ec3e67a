/* What a slot has gained is added to the whole, and to its thread's place while that is open. So
 * a slot can be freed and used again, and what no thread's place has taken shows under "other". */
#include "count/simulated/slots.h"

#include "base/procfs.h"
#include "count/follow.h"
#include "count/parts.h"
#include "count/simulated/words.h"
#include "simulate/in_process.h"

#include <fcntl.h>
#include <stdio.h>

/* Only asking the kernel finds a task that was killed, which is not worth it while slots abound. */
enum {
    MANY_SLOTS = HPCI_SIM_SLOTS / 8
};

static uint32_t slots_used(const hpc_counters *set)
{
    const uint32_t used = set->simulated.records ? set->simulated.launch.memory->slots_used : 0;

    return used < HPCI_SIM_SLOTS ? used : HPCI_SIM_SLOTS;
}

static struct hpci_simulated_thread *slot_at(const hpc_counters *set, uint32_t index)
{
    return &set->simulated.launch.memory->slots[index].thread;
}

static uint64_t sum_of(const uint64_t *counts, uint32_t wanted)
{
    uint64_t sum = 0;

    for (; wanted; wanted &= wanted - 1)
        sum += counts[__builtin_ctz(wanted)];
    return sum;
}

/* With rows by event, a thread's place stays open until its last row has been taken. */
static bool is_open(const struct hpci_place *place)
{
    return place && (!place->ended || place->has_periods);
}

static void add_growth(hpc_counters *set, struct hpci_slot_record *record, const uint64_t *counts,
                       const struct hpci_place *place)
{
    const struct hpci_plan *const plan = set->layout->plan;
    uint64_t growth[HPCI_SIM_COUNTS];

    for (size_t i = 0; i < HPCI_SIM_COUNTS; i++) {
        growth[i] = counts[i] > record->taken[i] ? counts[i] - record->taken[i] : 0;
        record->taken[i] += growth[i];
    }
    for (size_t e = 0; e < plan->event_count; e++) {
        const uint64_t sum = sum_of(growth, plan->events[e].simulated);
        set->words.now[hpci_simulated_word(set->simulated.whole, e)] += sum;
        if (place)
            set->words.now[hpci_simulated_word(place, e)] += sum;
    }
}

/* The rows that wait are older than these counts, and are dropped. */
static void take_counts(hpc_counters *set, uint32_t index, const struct hpci_place *place)
{
    struct hpci_simulated_thread *const slot = slot_at(set, index);
    uint64_t counts[HPCI_SIM_COUNTS];

    if (set->scope.period)
        slot->rows_read = slot->rows_written;
    for (int i = 0; i < HPCI_SIM_COUNTS; i++)
        counts[i] = hpci_simulated_count(slot, (enum hpci_simulated_count)i);
    add_growth(set, &set->simulated.records[index], counts, place);
}

static bool is_zombie(const struct hpci_simulated_thread *slot)
{
    struct hpci_task_stat stat;

    return !slot->in_other_namespace && hpci_proc_stat(slot->pid, slot->pid, &stat) == 0 &&
           hpci_process_has_ended(&stat);
}

/* Every exec passes through HPCI_SLOT_EXECUTING, and one that is not simulated stays there. */
static void check_exec(hpc_counters *set, const struct hpci_simulated_thread *slot, bool is_gone)
{
    char program[sizeof slot->program];

    snprintf(program, sizeof program, "%.*s", (int)sizeof program - 1, slot->program);
    const enum hpci_program_kind kind = hpci_program_kind(AT_FDCWD, program);
    const bool is_over = is_gone || hpc_target_exit(set->scope.target) || is_zombie(slot);
    const bool is_stuck = is_over && slot->state == HPCI_SLOT_EXECUTING;
    if (!is_stuck && (kind == HPCI_PROGRAM_SUITABLE || *program != '/'))
        return;
    set->uncertain = true;
    hpci_notes_add(&set->notes, "the counts leave out %s, which %s, and so ran natively", program,
                   hpci_program_obstacle(kind));
}

static void check_slot(hpc_counters *set, const struct hpci_simulated_thread *slot, bool is_gone)
{
    if (slot->state != HPCI_SLOT_RUNNING && *slot->program)
        check_exec(set, slot, is_gone);
    if (!slot->problem)
        return;
    set->uncertain = true;
    hpci_notes_add(&set->notes, "the counts leave out part of %.15s, which went on natively: %s",
                   slot->name, hpci_simulator_problem(slot->problem));
}

static void check_command(hpc_counters *set)
{
    if (set->simulated.launch.memory->threads_missed) {
        set->uncertain = true;
        hpci_notes_add(&set->notes,
                       "the counts leave out some threads, because the simulator had no memory "
                       "for them, or already followed %d",
                       HPCI_SIM_SLOTS);
    }
    if (!hpc_target_exit(set->scope.target) || slots_used(set))
        return;
    set->simulated.never_started = true;
    hpci_notes_add(&set->notes,
                   "%s did not load the simulator, so it ran natively; look for the dynamic "
                   "loader's message above",
                   hpci_target_program(set->scope.target));
}

static void name_part(hpc_counters *set, const struct hpci_place *place,
                      const struct hpci_simulated_thread *slot)
{
    struct hpci_set_part *const part = set->parts.items[place->part];
    char name[sizeof slot->name];

    snprintf(name, sizeof name, "%.*s", (int)sizeof name - 1, slot->name);
    if (part->described.id == slot->tid && (!part->named || slot->state == HPCI_SLOT_ENDED))
        hpci_part_name(part, name);
}

/* A running set that follows threads leaves a slot alone until it has a place. With `keep_rows`,
 * so it does while that place has rows to come. */
static void read_slot(hpc_counters *set, uint32_t index, bool keep_rows)
{
    struct hpci_simulated_thread *const slot = slot_at(set, index);
    struct hpci_slot_record *const record = &set->simulated.records[index];
    const uint32_t state = slot->state;

    if (state < HPCI_SLOT_RUNNING || (set->scope.follows && set->running && !record->is_placed))
        return;
    const bool is_gone = (state != HPCI_SLOT_RUNNING || slots_used(set) > MANY_SLOTS) &&
                         hpci_slot_task_is_gone(slot);
    check_slot(set, slot, is_gone);
    if (record->place)
        name_part(set, record->place, slot);
    if (keep_rows && is_open(record->place))
        return;
    take_counts(set, index, is_open(record->place) ? record->place : NULL);
    if (is_gone) {
        *record = (struct hpci_slot_record){0};
        hpci_slot_free(slot);
    }
}

static int read_slots(hpc_counters *set, bool keep_rows)
{
    for (uint32_t index = 0; index < slots_used(set); index++)
        read_slot(set, index, keep_rows);
    if (set->simulated.records)
        check_command(set);
    return 0;
}

int hpci_slots_read(hpc_counters *set)
{
    return read_slots(set, false);
}

int hpci_slots_poll(hpc_counters *set)
{
    return read_slots(set, set->scope.period && set->running);
}

int hpci_slots_read_place(hpc_counters *set, struct hpci_place *place)
{
    for (uint32_t index = 0; index < slots_used(set); index++)
        if (set->simulated.records[index].place == place)
            take_counts(set, index, place);
    return 0;
}

/* A thread takes its process's ID when it calls exec. */
static int place_slot(hpc_counters *set, uint32_t index)
{
    const struct hpci_simulated_thread *const slot = slot_at(set, index);
    struct hpci_slot_record *const record = &set->simulated.records[index];

    if (slot->state < HPCI_SLOT_RUNNING)
        return 0;
    record->is_placed = true;
    if (slot->in_other_namespace) {
        hpci_notes_add(
            &set->notes,
            "tasks in another PID namespace have their simulated counts under \"other\", and none in their own rows");
        return 0;
    }
    if (!record->place || record->place->task.tid != slot->tid) {
        const int status =
            hpci_follow_thread(set, (struct hpci_task){slot->pid, slot->tid}, &record->place);
        if (status < 0)
            return status;
        record->place->has_periods = set->scope.period > 0;
        record->place->simulated_slot = index;
    }
    name_part(set, record->place, slot);
    return 0;
}

int hpci_slots_report_threads(hpc_counters *set)
{
    int status = 0;

    for (uint32_t index = 0; index < slots_used(set) && status == 0; index++)
        status = place_slot(set, index);
    return status;
}

/* The oldest row of the place's thread that the set's words do not hold yet, or NULL. */
static const struct hpci_simulated_row *next_row(hpc_counters *set, const struct hpci_place *place)
{
    struct hpci_simulated_thread *const slot = slot_at(set, place->simulated_slot);
    const struct hpci_slot_record *const record = &set->simulated.records[place->simulated_slot];
    const uint32_t counts = set->layout->simulated.simulation.row_counts;

    for (; record->place == place && slot->rows_read < slot->rows_written; slot->rows_read++) {
        const struct hpci_simulated_row *const row = &slot->rows[slot->rows_read % HPCI_SIM_ROWS];
        if (sum_of(row->counts, counts) > sum_of(record->taken, counts))
            return row;
    }
    return NULL;
}

bool hpci_slots_peek_period(hpc_counters *set, struct hpci_place *place, uint64_t *time)
{
    const struct hpci_simulated_row *const row = next_row(set, place);

    if (row)
        *time = row->time;
    return row != NULL;
}

void hpci_slots_take_period(hpc_counters *set, struct hpci_place *place)
{
    const struct hpci_simulated_row *const row = next_row(set, place);

    if (!row)
        return;
    add_growth(set, &set->simulated.records[place->simulated_slot], row->counts, place);
    slot_at(set, place->simulated_slot)->rows_read++;
}
