#include "monster/run/describe.h"

#include <hpc/machine.h>
#include <limits.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/exit.h"

static void describe_setting(struct run *run, const struct request *request,
                             const hpc_target *target)
{
    const time_t now = time(NULL);
    char host[HOST_NAME_MAX + 1] = "", started[32] = "";
    struct tm calendar;

    gethostname(host, sizeof host - 1);
    if (gmtime_r(&now, &calendar))
        strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", &calendar);
    run->host = run_keep(run, host);
    run->started = run_keep(run, started);
    run->target = run_keep(run, hpc_target_name(target));
    run->rank = hpci_rank();
    run->split = request_split_name(request->split);
    run->every = request->every ? request->every : "";
    run->repeated = request->repeats > 0;
    run->interval_ns = run->repeated ? 0 : request->interval_ns;
}

/* Its CPU and constants are saved, so that formulas mean the same wherever the run is read. */
static void describe_machine(struct run *run)
{
    const struct hpc_machine *machine = hpc_machine_describe();

    if (machine)
        run->cpu = run_keep(run, machine->id);
    for (size_t i = 0; machine && i < machine->constant_count; i++)
        if (isfinite(machine->constants[i]->value))
            run_add_constant(run, machine->constants[i]->name, machine->constants[i]->value);
    hpc_machine_free(machine);
}

/* A column that was asked for twice, say once alone and once in a set, is shown once. Events that
 * `name=` terms gave one name may differ, and are refused as a clash. */
static bool is_repeat(const struct run *run, const struct hpc_column *column, const char *what)
{
    HPCI_EACH(other, &run->columns) {
        if (strcmp(other->name, column->name) != 0)
            continue;
        if (column->formula || other->formula)
            return column->formula && other->formula &&
                   strcmp(other->formula, column->formula) == 0;
        return !hpci_name_contains(what, "name=");
    }
    return false;
}

static int describe_columns(struct run *run, const hpc_counters *counters, const char *what)
{
    const struct hpc_column *column;

    for (size_t i = 0; (column = hpc_counters_column(counters, i)); i++) {
        const struct column copy = {.name = column->name,
                                    .unit = column->unit,
                                    .formula = column->formula,
                                    .kind = (enum hpc_column_kind)column->kind,
                                    .flags = column->flags,
                                    .is_input = column->is_input};
        const int status = is_repeat(run, column, what) ? 0 : run_add_column(run, &copy);

        if (status < 0)
            return status;
    }
    return 0;
}

/* Why a column that the user asked for is absent, less the name that begins it; or else NULL. */
static const char *cause_of_absence(const struct hpc_column *column)
{
    if (!column->absent || column->is_input)
        return NULL;

    const char *colon = strstr(column->absent, ": ");

    return colon ? colon + 2 : column->absent;
}

/* One note for all the columns with this cause. The run drops its repeats. */
static void note_absence(struct run *run, const hpc_counters *counters, const char *cause)
{
    const struct hpc_column *column;
    struct hpci_buffer note = {0};

    for (size_t i = 0; (column = hpc_counters_column(counters, i)); i++) {
        const char *other = cause_of_absence(column);

        if (other && strcmp(other, cause) == 0)
            hpci_buffer_printf(&note, "%s%s", note.size ? ", " : "left empty ", column->name);
    }
    hpci_buffer_printf(&note, ": %s", cause);
    or_die(hpci_buffer_status(&note));
    run_add_note(run, hpci_buffer_string(&note));
    hpci_buffer_free(&note);
}

static void describe_absences(struct run *run, const hpc_counters *counters)
{
    const struct hpc_column *column;

    for (size_t i = 0; (column = hpc_counters_column(counters, i)); i++) {
        const char *cause = cause_of_absence(column);

        if (cause)
            note_absence(run, counters, cause);
    }
}

static int find_set_column(const hpc_counters *counters, const char *name, size_t *index)
{
    const struct hpc_column *column;

    for (*index = 0; (column = hpc_counters_column(counters, *index)); ++*index)
        if (strcmp(column->name, name) == 0)
            return 0;
    return hpci_fail(EAGAIN,
                     "%s could be counted in the first run but not in this one; "
                     "name the events with -e to see why",
                     name);
}

void describe_notes(struct run *run, const hpc_counters *counters)
{
    const char *note;

    for (size_t i = 0; (note = hpc_counters_note(counters, i)); i++)
        run_add_note(run, note);
}

int describe_run(struct run *run, const struct request *request, const hpc_target *target,
                 const hpc_counters *counters, size_t *set_columns)
{
    int status = 0;

    if (run->columns.count == 0) {
        describe_setting(run, request, target);
        describe_machine(run);
        if (hpc_counters_model(counters))
            run->model = run_keep(run, hpc_counters_model(counters));
        describe_notes(run, counters);
        describe_absences(run, counters);
        status = describe_columns(run, counters, hpci_buffer_string(&request->what));
        if (status == 0)
            run_index_columns(run);
    }
    for (size_t i = 0; i < run->columns.count && status == 0; i++)
        status = find_set_column(counters, run->columns.items[i].name, &set_columns[i]);
    return status;
}
