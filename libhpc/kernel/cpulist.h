/* CPU lists as the kernel writes them: "0-3,8". */
#ifndef HPCI_KERNEL_CPULIST_H
#define HPCI_KERNEL_CPULIST_H

#include <stdbool.h>
#include <stddef.h>

enum {
    HPCI_MAX_CPUS = 65536
};

/* Ascending, without repeats. All zero is the empty list. */
struct hpci_cpulist {
    int *items;
    size_t count;
};

/* These three return a negative errno, and leave the list empty and the last error alone. */
int hpci_cpulist_parse(struct hpci_cpulist *list, const char *text);
int hpci_cpulist_read(struct hpci_cpulist *list, const char *path, ...)
    __attribute__((format(printf, 2, 3)));
/* The machine's online CPUs, whatever the caller's affinity or cpuset. */
int hpci_cpulist_online(struct hpci_cpulist *list);

/* Returns 0 or -ENOMEM. */
int hpci_cpulist_copy(struct hpci_cpulist *copy, const struct hpci_cpulist *list);

bool hpci_cpulist_has(const struct hpci_cpulist *list, int cpu);
void hpci_cpulist_format(const struct hpci_cpulist *list, char *text, size_t size);
void hpci_cpulist_free(struct hpci_cpulist *list);

#endif
