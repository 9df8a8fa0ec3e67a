#include "monster/run/fail_above.h"

#include <string.h>

#include "base/text.h"
#include "cli/exit.h"
#include "monster/output/quantity.h"

struct limit {
    char *text; /* to free */
    const char *column;
    double percent;
};

/* A column's name may hold "=" itself. */
static int parse_limit(const char *argument, struct limit *limit)
{
    *limit = (struct limit){.text = must(strdup(argument))};

    char *number = strrchr(limit->text, '=');

    if (number) {
        *number++ = '\0';
        number = hpci_trim(number);
        if (hpci_name_ends_with(number, "%"))
            number[strlen(number) - 1] = '\0';
    }
    limit->column = hpci_trim(limit->text);
    if (!number || hpci_parse_double(number, &limit->percent) < 0 || !(limit->percent >= 0))
        return hpci_fail(EINVAL,
                         "it takes COLUMN=PERCENT, with a rise of 0 or more such as "
                         "instructions=2, not '%s'",
                         argument);
    return 0;
}

int fail_above_check(const struct request *request, const struct run *run)
{
    HPCI_EACH(argument, &request->limits) {
        struct limit limit;
        int status = parse_limit(*argument, &limit);

        if (status == 0 && !hpci_same_name(limit.column, "seconds"))
            status = run_need_column(run, limit.column);
        free(limit.text);
        if (status < 0)
            return hpci_fail_context(status, "--fail-above");
    }
    return 0;
}

/* Only whole runs show the noise. A single run is judged by its change alone: the variation of
 * its rows would excuse a real rise in any program that has phases. */
static int judge(const struct comparison *comparison, const struct limit *limit)
{
    const struct change change = comparison_change(comparison, limit->column);
    const uint32_t flags = comparison_flags(comparison, limit->column);

    if (change.verdict == VERDICT_ABSENT) {
        say("--fail-above: %s was not measured on both sides", limit->column);
        return EXIT_TOOL_FAILED;
    }
    if (flags & HPC_VALUE_SIMULATED && flags & HPC_VALUE_ESTIMATED) {
        say("--fail-above: %s cannot be judged, because part of the command was not simulated",
            limit->column);
        return EXIT_TOOL_FAILED;
    }
    if (change.percent <= limit->percent)
        return 0;

    const bool is_noise = change.verdict == VERDICT_NOISE && comparison_is_repeated(comparison);

    say("%s rose by %s, above the limit of %g%%%s", limit->column,
        quantity_percent(change.percent, false).text, limit->percent,
        is_noise ? " but within the noise; more runs (-r) would tell" : "");
    return is_noise ? 0 : EXIT_ABOVE_LIMIT;
}

int fail_above_judge(const struct request *request, const struct comparison *comparison)
{
    int worst = 0;

    HPCI_EACH(argument, &request->limits) {
        struct limit limit;
        const int status =
            parse_limit(*argument, &limit) < 0 ? report_failure() : judge(comparison, &limit);

        worst = status > worst ? status : worst;
        free(limit.text);
    }
    return worst;
}
