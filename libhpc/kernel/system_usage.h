/* What the operating system accounts to the machine, to each CPU, or to a version 2 cgroup. */
#ifndef HPCI_KERNEL_SYSTEM_USAGE_H
#define HPCI_KERNEL_SYSTEM_USAGE_H

#include "kernel/usage.h"

struct hpci_system_usage;

/* `cgroup_fd` is its directory, or -1 for the machine. Times are kept for CPUs below `cpu_limit`.
 * NULL when out of memory; a file that cannot be opened leaves its fields unknown. */
struct hpci_system_usage *hpci_system_usage_open(int cgroup_fd, int cpu_limit, uint32_t wanted);
void hpci_system_usage_close(struct hpci_system_usage *system);

/* Reads everything, without allocating. The machine's times are those of all its CPUs. */
void hpci_system_usage_read(struct hpci_system_usage *system, struct hpci_usage *usage);

/* One CPU's times, as of the last read of the machine. */
void hpci_system_usage_of_cpu(const struct hpci_system_usage *system, int cpu,
                              struct hpci_usage *usage);

#endif
