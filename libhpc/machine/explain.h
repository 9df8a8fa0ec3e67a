/* Turns the kernel's refusals into a cause and a cure. Each function sets the last error and
 * returns the negative errno. `error` may have either sign. They read files: not for hot paths. */
#ifndef HPCI_MACHINE_EXPLAIN_H
#define HPCI_MACHINE_EXPLAIN_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* The arguments of a perf_event_open that failed. */
struct hpci_attempt {
    const char *event;                  /* as the user spelt it; NULL for the cause alone */
    const struct perf_event_attr *attr; /* as last tried */
    pid_t pid;                          /* 0 for the caller, -1 for a CPU or a cgroup */
    int cpu;
    bool cgroup;
    bool grouped; /* it had a leader */
};

int hpci_explain_open(int error, const struct hpci_attempt *attempt);

/* A ring or a counter's page of `bytes` could not be mapped. */
int hpci_explain_mmap(int error, size_t bytes);

/* The event or its group opened but never got a counter. Returns -EBUSY. */
int hpci_explain_never_ran(const char *event);

/* The machine has no core PMU. Says what works instead, and returns -ENOENT. */
int hpci_explain_no_counters(void);

#endif
