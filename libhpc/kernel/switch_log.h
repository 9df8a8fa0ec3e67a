/* Counts context switches and migrations without privilege. Those two events fire in the kernel,
 * where an ordinary user may not count, but the kernel does write such a user a record of each
 * switch. There is a ring for each CPU; nothing allocates after the open. */
#ifndef HPCI_KERNEL_SWITCH_LOG_H
#define HPCI_KERNEL_SWITCH_LOG_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hpci_switch_log;

struct hpci_switch_counts {
    uint64_t switches;
    uint64_t migrations;
    uint64_t records;      /* that the kernel has written */
    uint64_t records_seen; /* before they were overwritten: the two counts are of these alone */
};

/* The event that asks for the records. */
void hpci_switch_log_attr(struct perf_event_attr *attr);

/* Failures are a negative errno, and leave the last error alone. */
int hpci_switch_log_open(struct hpci_switch_log **opened, const int *cpus, size_t cpu_count);

/* A forked child has no mappings to undo. */
void hpci_switch_log_close(struct hpci_switch_log *log, bool forked);

/* Logs a thread's switches until the descriptors that it puts in `fds`, one a CPU, are closed. */
int hpci_switch_log_watch(struct hpci_switch_log *log, int pid, int tid, bool inherit,
                          bool awaits_exec, int *fds);

/* Takes in the records that are waiting, and gives the counts so far. */
struct hpci_switch_counts hpci_switch_log_read(struct hpci_switch_log *log);

#endif
