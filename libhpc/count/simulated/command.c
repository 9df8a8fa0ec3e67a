#include "count/simulated/command.h"

#include "base/file.h"
#include "count/place.h"

#include <fcntl.h>
#include <sys/personality.h>

#define QUERY_PERSONALITY 0xffffffff

/* A program that is not found is left for the exec to report. */
static int check_program(const hpc_target *target)
{
    char path[PATH_MAX];
    const enum hpci_program_kind kind = hpci_find_program(hpci_target_program(target), path)
                                            ? hpci_program_kind(AT_FDCWD, path)
                                            : HPCI_PROGRAM_SUITABLE;

    if (kind == HPCI_PROGRAM_SUITABLE)
        return 0;
    return hpci_fail(ENOEXEC,
                     "cannot simulate %s, which %s; the simulator needs an ordinary x86-64 "
                     "program that is dynamically linked with glibc",
                     path, hpci_program_obstacle(kind));
}

/* The command has the caller's seccomp filters, so the caller can try it out. */
static bool may_fix_addresses(void)
{
    const int before = personality(QUERY_PERSONALITY);

    return before >= 0 && personality((unsigned long)before | ADDR_NO_RANDOMIZE) >= 0 &&
           personality((unsigned long)before) >= 0;
}

static int amend_command(hpc_counters *set)
{
    const hpc_target *const target = set->scope.target;
    struct hpci_buffer entries = {0};

    hpci_launch_environment(&set->simulated.launch, hpc_target_pid(target),
                            hpci_target_environment(target), &entries);
    int status = hpci_buffer_status(&entries);
    if (status == 0 && !hpci_target_amend(target, &entries))
        status = hpci_fail(EBUSY, "a command can have only one simulated set; put all the "
                                  "columns in that one");
    hpci_buffer_free(&entries);
    return status;
}

int hpci_simulated_command_open(hpc_counters *set)
{
    struct hpci_simulated_state *const state = &set->simulated;
    int status = check_program(set->scope.target);

    if (status == 0)
        status = hpci_launch_open(&state->launch, &set->layout->simulated.simulation);
    if (status < 0)
        return status;
    struct hpci_slot_record *const records = calloc(HPCI_SIM_SLOTS, sizeof *records);
    if ((status = records ? amend_command(set) : hpci_fail_memory()) < 0) {
        free(records);
        return status;
    }
    state->records = records;
    if (!may_fix_addresses())
        hpci_notes_add(&set->notes,
                       "a sandbox refuses to fix the address layout, so counts vary a little from "
                       "run to run; allow personality(2), in Docker with --security-opt "
                       "seccomp=unconfined");
    return 0;
}

int hpci_simulated_command_place(hpc_counters *set)
{
    const struct hpci_place model = {.cpu = -1,
                                     .role = set->scope.follows ? HPCI_WHOLE : HPCI_PLAIN,
                                     .bare = true,
                                     .part = HPCI_NO_PART};

    return (set->simulated.whole = hpci_place_add(set, &model)) ? 0 : -ENOMEM;
}

void hpci_simulated_command_close(hpc_counters *set)
{
    if (set->simulated.records)
        hpci_target_undo_amendment(set->scope.target);
    hpci_launch_close(&set->simulated.launch);
    free(set->simulated.records);
    set->simulated = (struct hpci_simulated_state){0};
}
