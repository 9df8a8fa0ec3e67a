/* Work whose counts are known beforehand, and short ways to open and read sets. */
#ifndef TESTS_SUPPORT_COUNTING_H
#define TESTS_SUPPORT_COUNTING_H

#include "tests/support/unit.h"

#include <hpc/hpc.h>
#include <stdbool.h>

enum {
    MAX_COLUMNS = 16
};

/* Calls the function that the event `hits` has a breakpoint on. */
void hit(int times);

/* A list of `hits` followed by `more`, in a static buffer. */
const char *hits_and(const char *more);

void touch_pages(size_t count);
void burn_cpu(int milliseconds);
void nap(int milliseconds);
void pin_to(int cpu);

/* The first two CPUs that the caller may use. False if there is only one. */
bool two_cpus(int cpus[2]);

bool may_count(void);
bool may_count_cpus(void);

/* Root becomes nobody. False if the caller can then count nothing, or still in the kernel. */
bool keep_to_user_mode(void);

#define NEED_COUNTERS()                                                                            \
    if (!may_count())                                                                              \
    SKIP("this user cannot open breakpoint events")

#define NEED_CPU_COUNTERS()                                                                        \
    if (!may_count_cpus())                                                                         \
    SKIP("this user cannot count whole CPUs")

/* These fail the test if the library does. */
hpc_counters *open_set(const char *what, struct hpc_counters_opts opts);
hpc_target *open_target(struct hpc_target_opts opts);
struct hpc_value value_at(hpc_counters *set, size_t column);
struct hpc_value part_value(hpc_counters *set, size_t part, size_t column);

/* The index of the part with this id; fails if there is none. */
size_t part_with_id(const hpc_counters *set, int id);
bool has_note(const hpc_counters *set, const char *text);

/* A region's row in a report that is taken at the first call; fails if there is none. */
const struct hpc_region_row *row_of(const char *name);

/* A child process that runs `before`, waits for puppet_go(), runs `after` and exits. */
struct puppet {
    int pid;
    int go;
    hpc_target *target;
};

struct puppet puppet_start(void (*before)(void), void (*after)(void));
void puppet_go(const struct puppet *puppet);
void puppet_wait(const struct puppet *puppet);

/* Runs `body` on `count` threads at once, passing each its number, and waits for them. */
void on_threads(int count, void (*body)(int number));

#endif
