/* A stand-in machine and kernel. The machine is one of tests/fixtures/machines; the kernel takes
 * or refuses each open as Linux would there (fake_rules.h), and counts what a test tells it to. */
#ifndef TESTS_SUPPORT_FAKE_KERNEL_H
#define TESTS_SUPPORT_FAKE_KERNEL_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct fake_event {
    struct perf_event_attr attr;
    pid_t pid;
    int cpu;
    int fd;
    struct fake_event *leader;  /* itself, if it has none */
    const struct hpci_pmu *pmu; /* NULL for a software event */
    bool closed;
    bool enabled;
    uint64_t count;
    bool gives_samples; /* would, if the kernel were real */
    uint64_t time_enabled;
    uint64_t time_running;
    struct perf_event_mmap_page *page; /* if it is mapped */
};

struct fake_kernel {
    /* A test may set these after fake_machine(). */
    size_t counters;      /* a core PMU's general counters, as the fixture's rules give them */
    size_t free_counters; /* a group that needs more opens and never runs; 8 */
    /* Returns a negative errno to refuse an open that Linux's rules would allow. */
    int (*refuse)(const struct fake_event *event);

    struct fake_event *events; /* every open that succeeded, in order */
    size_t count;
    size_t maps; /* of control pages and rings */
};

extern struct fake_kernel fake_kernel;

/* Builds the machine's tree and points libhpc at it and at the fake kernel, until the test ends.
 * The caller is root there. Returns the root of the tree. */
const char *fake_machine(const char *name);

/* Writes a file of the tree, such as "/proc/sys/kernel/nmi_watchdog". */
void fake_file(const char *path, const char *text);

/* Makes the caller an ordinary user at that perf_event_paranoid; above 2, as on Debian. */
void fake_ordinary_user(int level);

/* Lets a second pass, in which each enabled event counts what `count` says. A task divides its
 * time evenly among the core types. Groups that do not fit together take turns, and each gets its
 * share of the count. */
void fake_second(uint64_t (*count)(const struct fake_event *event));

/* Appends a record to the event's ring, which must not come to wrap. `size` is a multiple of 8. */
void fake_record(const struct fake_event *event, uint32_t type, uint16_t misc, const void *body,
                 size_t size);

#endif
