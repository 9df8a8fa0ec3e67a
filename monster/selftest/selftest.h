/* A run of `monster selftest`: its state, its results, and the steps that it takes. */
#ifndef MONSTER_SELFTEST_SELFTEST_H
#define MONSTER_SELFTEST_SELFTEST_H

#include "base/array.h"
#include "base/buffer.h"
#include "cli/format.h"
#include "monster/selftest/checks.h"

#include <hpc/counters.h>

enum verdict {
    NOT_CHECKED,
    RIGHT,
    WRONG
};

/* The list of results has its own copy of each text. */
struct result {
    const char *name, *workload, *unit, *reason;
    const char *pmu; /* the core type, where there are several */
    struct range range;
    double measured;
    enum verdict verdict;
    bool needs_no_pmu;
};

struct selftest {
    const struct hpc_machine *machine;
    const char *shortcut_file;
    bool simulates;
    const char *pmu; /* the core type that is being checked, where there are several; or "" */
    struct workload workloads[WORKLOAD_COUNT];
    HPCI_ARRAY(char *) shortcuts; /* all that the machine knows */
    HPCI_ARRAY(struct result) results;
};

/* What disturbs a measurement passes and a fault stays, so a check has several attempts. */
enum {
    SELFTEST_ATTEMPTS = 3
};

/* run.c. Set `machine`, `shortcut_file` and `simulates`, and zero the rest. */
void selftest_run(struct selftest *test);
void selftest_free(struct selftest *test);

/* measure.c */
bool selftest_has_shortcut(const struct selftest *test, const char *name);

/* Opens a set on the calling thread, as the run's options ask. */
hpc_counters *selftest_open(const struct selftest *test, const char *what);

/* Runs the workload once, or for at least `ns` of CPU time, and returns the steps counted. */
double selftest_count(hpc_counters *set, const struct workload *workload, uint64_t ns);

/* Checks `name`, which is the check's own or its form for one core type. */
void selftest_check(struct selftest *test, const struct check *check, const char *name);

/* mechanisms.c: multiplexing, reads of a running set, and sampling. */
void selftest_check_mechanisms(struct selftest *test);

/* results.c */
enum verdict selftest_judge(struct range range, double measured);
void selftest_add(struct selftest *test, struct result result);
void selftest_skip(struct selftest *test, const char *name, const char *reason);

/* The last error without the name of the event, so that results can share it. */
const char *selftest_cause(void);

/* Why no more should be tried, or NULL. */
const char *selftest_out_of_time(void);

/* report.c. Returns the exit status. */
void selftest_report_machine(const struct selftest *test, enum format format);
int selftest_report(const struct selftest *test, enum format format);

/* fixture.c. Appends a script for tests/fixtures/machines/build.sh. */
void selftest_write_fixture(struct hpci_buffer *out, const struct hpc_machine *machine);

#endif
