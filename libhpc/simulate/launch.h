/* The launcher's side of a command that runs in the simulator: the memory that the two share, and
 * the environment that leads the command there. */
#ifndef HPCI_SIMULATE_LAUNCH_H
#define HPCI_SIMULATE_LAUNCH_H

#include "base/buffer.h"
#include "simulate/interface.h"
#include "simulate/program.h"

/* What a command is to be started with. */
struct hpci_launch {
    struct hpci_simulator_memory *memory;
    int segment;
};

int hpci_launch_open(struct hpci_launch *launch, const struct hpci_simulation *simulation);

/* Appends NAME=VALUE entries, each with its NUL, for the process `pid`. `inherited` holds those
 * that it would have otherwise, in the same form. */
void hpci_launch_environment(const struct hpci_launch *launch, int pid,
                             const struct hpci_buffer *inherited, struct hpci_buffer *entries);

/* From now on no thread of the command waits for the launcher. */
void hpci_launch_abandon(const struct hpci_launch *launch);
void hpci_launch_close(struct hpci_launch *launch);

/* Whether the task of a slot can no longer write to it. */
bool hpci_slot_task_is_gone(const struct hpci_simulated_thread *slot);
void hpci_slot_free(struct hpci_simulated_thread *slot);

/* Why such a program cannot be simulated, to follow its name. */
const char *hpci_program_obstacle(enum hpci_program_kind kind);

#endif
