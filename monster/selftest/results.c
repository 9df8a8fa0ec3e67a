#include "base/clock.h"
#include "base/text.h"
#include "cli/exit.h"
#include "monster/info/listing.h"
#include "monster/selftest/selftest.h"

#include <string.h>

enum verdict selftest_judge(struct range range, double measured)
{
    return measured >= range.low && measured <= range.high ? RIGHT : WRONG;
}

static const char *copy(const char *text)
{
    return must(strdup(text ? text : ""));
}

void selftest_add(struct selftest *test, struct result result)
{
    or_die(HPCI_PUSH(&test->results, result));
    struct result *const kept = &test->results.items[test->results.count - 1];
    kept->name = copy(result.name);
    kept->workload = copy(result.workload);
    kept->unit = copy(result.unit);
    kept->reason = copy(result.reason);
    kept->pmu = copy(test->pmu);
}

const char *selftest_cause(void)
{
    const char *const cause = listing_cause();
    const char *const colon = strstr(cause, ": ");
    const bool names_event =
        hpci_starts_with(cause, "cannot count ") || hpci_starts_with(cause, "cannot sample ");

    return names_event && colon ? colon + 2 : cause;
}

void selftest_skip(struct selftest *test, const char *name, const char *reason)
{
    HPCI_EACH(result, &test->results)
        if (!strcmp(result->name, name) && !strcmp(result->pmu, test->pmu) &&
            !strcmp(result->reason, reason))
            return;
    selftest_add(test, (struct result){.name = name, .reason = reason});
}

/* The limit is on CPU time, so that a busy machine gets the same checks. */
const char *selftest_out_of_time(void)
{
    return hpci_clock_ns(CLOCK_THREAD_CPUTIME_ID) > 17 * HPCI_SECOND ? "the test ran out of time"
                                                                     : NULL;
}

void selftest_free(struct selftest *test)
{
    HPCI_EACH(result, &test->results) {
        const char *const texts[] = {result->name, result->workload, result->unit, result->reason,
                                     result->pmu};
        for (size_t i = 0; i < HPCI_COUNT_OF(texts); i++)
            free((void *)texts[i]);
    }
    HPCI_EACH(name, &test->shortcuts)
        free(*name);
    HPCI_ARRAY_FREE(&test->results);
    HPCI_ARRAY_FREE(&test->shortcuts);
    workloads_free(test->workloads);
}
