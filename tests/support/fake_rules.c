#include "tests/support/fake_rules.h"

#include "base/array.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

static struct {
    struct {
        char word[16];
        uint32_t type;
        uint64_t config;
    } listed[128];
    size_t count;
    uint64_t constraints[256]; /* by event number; 0 for any counter */
    unsigned precision;
    bool limits_pebs;
} rules;

static void parse_rule(const char *word, char *rest)
{
    if (strcmp(word, "counters") == 0) {
        fake_kernel.counters = strtoul(rest, NULL, 0);
    } else if (strcmp(word, "precision") == 0) {
        rules.precision = (unsigned)strtoul(rest, NULL, 0);
    } else if (strcmp(word, "constraint") == 0) {
        const size_t first = strtoul(rest, &rest, 0), last = strtoul(rest, &rest, 0);
        for (size_t number = first; number <= last; number++)
            rules.constraints[number] = strtoull(rest, NULL, 0);
    }
    rules.limits_pebs |= strcmp(word, "pebs") == 0;
    for (; strchr(rest, ':'); rules.count++) {
        ck_assert_uint_lt(rules.count, HPCI_COUNT_OF(rules.listed));
        snprintf(rules.listed[rules.count].word, sizeof rules.listed->word, "%s", word);
        rules.listed[rules.count].type = (uint32_t)strtoul(rest, &rest, 0);
        rules.listed[rules.count].config = strtoull(rest + 1, &rest, 0);
    }
}

void fake_rules_load(const char *root)
{
    char line[PATH_MAX];
    char word[16];

    memset(&rules, 0, sizeof rules);
    rules.precision = 3;
    snprintf(line, sizeof line, "%s/rules", root);
    FILE *const file = fopen(line, "re");
    if (!file)
        return;
    while (fscanf(file, "%15s", word) == 1 && fgets(line, sizeof line, file))
        parse_rule(word, line);
    fclose(file);
}

static bool is_generic(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

bool fake_rules_list(const char *word, const struct perf_event_attr *attr)
{
    const uint64_t on_any_type = is_generic(attr) ? (uint32_t)attr->config : attr->config;

    for (size_t i = 0; i < rules.count; i++)
        if (rules.listed[i].type == attr->type && strcmp(rules.listed[i].word, word) == 0 &&
            (rules.listed[i].config == attr->config || rules.listed[i].config == on_any_type))
            return true;
    return false;
}

int fake_rules_check(const struct perf_event_attr *attr)
{
    if (attr->precise_ip > rules.precision)
        return -EOPNOTSUPP;
    return fake_rules_list("lacks", attr) ? -ENOENT : 0;
}

bool fake_rules_give_samples(const struct perf_event_attr *attr)
{
    return !fake_rules_list("filtered", attr) &&
           (!attr->precise_ip || !rules.limits_pebs || fake_rules_list("pebs", attr));
}

/* Instructions, Intel's slots, or cycles. */
static size_t fixed_counter(const struct perf_event_attr *attr)
{
    const uint32_t code = (uint32_t)attr->config;

    return code == PERF_COUNT_HW_INSTRUCTIONS || code == 0xc0 ? 0 : code == 0x400 ? 1 : 2;
}

/* Tries every way to place the events. */
static bool can_assign(const uint64_t *masks, size_t count, uint64_t vacant)
{
    if (!count)
        return true;
    for (uint64_t left = *masks & vacant; left; left &= left - 1)
        if (can_assign(masks + 1, count - 1, vacant & ~(left & -left)))
            return true;
    return false;
}

bool fake_counters_take(struct fake_counters *counters, const struct perf_event_attr *attr,
                        size_t general)
{
    if (fake_rules_list("fixed", attr) && !counters->fixed[fixed_counter(attr)])
        return counters->fixed[fixed_counter(attr)] = true;
    if (counters->general >= general)
        return false;
    const uint64_t mask = attr->type == PERF_TYPE_RAW ? rules.constraints[attr->config & 0xff] : 0;
    counters->masks[counters->general++] = mask ? mask : UINT64_MAX;
    return can_assign(counters->masks, counters->general, (UINT64_C(1) << general) - 1);
}
