#include "event/terms.h"

#include "base/number.h"
#include "base/text.h"
#include "event/encodings.h"
#include "event/generic.h"
#include "event/vendor.h"

#include <stdio.h>
#include <string.h>

enum {
    CONFIG_WORDS = 4,
    FILE_SIZE = 512
};

static const char *const config_names[CONFIG_WORDS] = {"config", "config1", "config2", "config3"};

struct draft {
    const struct hpci_pmu *pmu;
    const struct hpci_terms *given; /* the user's terms */
    uint64_t config[CONFIG_WORDS];
};

static const struct {
    const char *sysfs;
    const char *base;
    double factor;
} base_units[] = {
    {"MiB", "B", 1024.0 * 1024},
    {"KiB", "B", 1024},
    {"GiB", "B", 1024.0 * 1024 * 1024},
    {"MB", "B", 1e6},
    {"Bytes", "B", 1},
    {"Joules", "J", 1},
    {"mJ", "J", 1e-3},
    {"M", "", 1e6},
};

bool hpci_parse_raw(const char *word, uint64_t *config)
{
    if (hpci_lower(*word++) != 'r')
        return false;
    word += hpci_name_starts_with(word, "0x") ? 2 : 0;
    const size_t digits = strspn(word, "0123456789abcdefABCDEF");
    if (!digits || digits > 16 || word[digits])
        return false;
    *config = strtoull(word, NULL, 16);
    return true;
}

static int find_config_word(const char *name)
{
    for (int i = 0; i < CONFIG_WORDS; i++)
        if (hpci_same_name(config_names[i], name))
            return i;
    return -1;
}

/* "0-7,32-35" as a mask; 0 if it is malformed. */
static uint64_t parse_bits(const char *ranges)
{
    struct hpci_cpulist bits;
    uint64_t mask = 0;

    hpci_cpulist_parse(&bits, ranges);
    for (size_t i = 0; i < bits.count && bits.items[bits.count - 1] < 64; i++)
        mask |= UINT64_C(1) << bits.items[i];
    hpci_cpulist_free(&bits);
    return mask;
}

/* The value fills the format's bits from the lowest up. */
static int set_field(struct draft *draft, const char *format, uint64_t value)
{
    char text[FILE_SIZE];

    hpci_sysfs_read(text, sizeof text, HPCI_PMU_DIR "/%s/format/%s", draft->pmu->name, format);
    char *ranges = strchrnul(text, ':');
    if (*ranges)
        *ranges++ = '\0';
    const int word = find_config_word(text);
    const uint64_t mask = parse_bits(ranges);
    if (word < 0 || !mask)
        return hpci_fail(ENOTSUP,
                         "the kernel describes %s's term '%s' in a way that this libhpc "
                         "does not know; give config= instead",
                         draft->pmu->name, format);
    draft->config[word] &= ~mask;
    for (uint64_t left = mask; left; left &= left - 1, value >>= 1)
        draft->config[word] |= value & 1 ? left & -left : 0;
    if (value)
        return hpci_fail(EINVAL, "the value of '%s' is too large: %s has %d bits for it", format,
                         draft->pmu->name, __builtin_popcountll(mask));
    return 0;
}

static int reject_term(const struct hpci_pmu *pmu, const struct hpci_term *term)
{
    struct hpci_nearest nearest = {.wanted = term->key};
    const struct hpci_names *const names = term->value ? &pmu->formats : &pmu->events;

    for (size_t i = 0; i < names->count; i++)
        hpci_nearest_offer(&nearest, names->items[i]);
    const char *const hint = hpci_nearest_hint(&nearest);
    if (term->value)
        return hpci_fail(EINVAL, "%s has no term '%.60s'%s", pmu->name, term->key,
                         *hint ? hint : "; its format/ directory in sysfs lists them");
    return hpci_fail(ENOENT, "%s has no event '%.60s' on this machine%s", pmu->name, term->key,
                     *hint ? hint : "; `monster list` shows those that it has");
}

/* cpu/MEM_LOAD_RETIRED.L3_MISS/. Vendors write a unit mask or capitals and the built-in shortcuts
 * never do, so probing for one of sysfs's names does not start libpfm. */
static int set_vendor_event(struct draft *draft, const struct hpci_term *term)
{
    uint64_t config[2] = {0};
    int status = HPCI_NOT_MINE;

    if (draft->pmu->kind == HPCI_PMU_CORE && !term->value &&
        strpbrk(term->key, ".:ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
        status = hpci_vendor_encode(draft->pmu, term->key, config);
    draft->config[0] |= config[0];
    draft->config[1] |= config[1];
    return status == HPCI_NOT_MINE ? reject_term(draft->pmu, term) : status;
}

static int set_term(struct draft *draft, const struct hpci_term *term)
{
    const char *const format = hpci_names_find(&draft->pmu->formats, term->key);
    const int word = find_config_word(term->key);
    uint64_t value = 1;

    if (!format && !term->value && hpci_parse_raw(term->key, &draft->config[0]))
        return 0;
    if (!format && word < 0)
        return set_vendor_event(draft, term);
    if (term->value && hpci_parse_u64(term->value, &value) < 0)
        return -EINVAL;
    if (format)
        return set_field(draft, format, value);
    draft->config[word] = value;
    return 0;
}

static bool is_given(const struct draft *draft, const char *key)
{
    for (size_t i = 0; i < draft->given->count; i++)
        if (hpci_same_name(draft->given->items[i].key, key))
            return true;
    return false;
}

static int set_named_event(struct draft *draft, const char *name)
{
    char text[FILE_SIZE];
    struct hpci_terms terms;

    if (hpci_sysfs_read(text, sizeof text, HPCI_PMU_DIR "/%s/events/%s", draft->pmu->name, name) <=
        0)
        return hpci_fail(ENOENT, "cannot read %s/events/%s in sysfs", draft->pmu->name, name);
    int status = hpci_terms_parse(&terms, text);
    for (size_t i = 0; i < terms.count && status == 0; i++) {
        const struct hpci_term *const term = &terms.items[i];
        if (hpci_same_name(term->key, "period"))
            continue;
        if (!term->value || strcmp(term->value, "?") != 0)
            status = set_term(draft, term);
        else if (!is_given(draft, term->key))
            status = hpci_fail(EINVAL, "%s needs a value for '%s'; write %s/%s,%s=N/", name,
                               term->key, draft->pmu->name, name, term->key);
    }
    return status;
}

void hpci_terms_read_unit(const struct hpci_pmu *pmu, const char *event, char unit[16],
                          double *scale)
{
    char text[FILE_SIZE];
    const char *end = NULL;

    hpci_sysfs_read(text, sizeof text, HPCI_PMU_DIR "/%s/events/%s.scale", pmu->name, event);
    *scale = hpci_strtod(text, &end);
    if (!(*scale > 0))
        *scale = 1;
    hpci_sysfs_read(unit, 16, HPCI_PMU_DIR "/%s/events/%s.unit", pmu->name, event);
    for (size_t i = 0; i < HPCI_COUNT_OF(base_units); i++) {
        if (hpci_same_name(unit, base_units[i].sysfs)) {
            snprintf(unit, 16, "%s", base_units[i].base);
            *scale *= base_units[i].factor;
            return;
        }
    }
}

static const char *event_of_term(const struct hpci_pmu *pmu, const struct hpci_term *term)
{
    if (!term->value)
        return hpci_names_find(&pmu->events, term->key);
    return hpci_same_name(term->key, "event") ? hpci_names_find(&pmu->events, term->value) : NULL;
}

/* The named event goes first, wherever it stands, so that the other terms override it. */
static int set_terms(struct draft *draft, const char **named)
{
    const struct hpci_terms *const terms = draft->given;
    int status = 0;

    for (size_t i = 0; i < terms->count && status == 0; i++) {
        const char *const name = event_of_term(draft->pmu, &terms->items[i]);
        if (name && *named)
            return hpci_fail(EINVAL, "%s and %s are two events; give each its own slashes", *named,
                             name);
        if (name)
            status = set_named_event(draft, *named = name);
    }
    for (size_t i = 0; i < terms->count && status == 0; i++)
        if (!event_of_term(draft->pmu, &terms->items[i]))
            status = set_term(draft, &terms->items[i]);
    return status;
}

static int set_last_word(struct perf_event_attr *attr, uint64_t value)
{
#ifdef PERF_ATTR_SIZE_VER8
    attr->config3 = value;
#else
    (void)attr;
    if (value)
        return hpci_fail(ENOTSUP,
                         "config3 needs libhpc built with the headers of Linux 6.3 or later");
#endif
    return 0;
}

int hpci_terms_encode(struct hpci_event *event, const struct hpci_pmu *pmu,
                      const struct hpci_terms *terms)
{
    struct draft draft = {.pmu = pmu, .given = terms};
    const char *named = NULL;

    if (pmu->kind == HPCI_PMU_CORE && terms->count == 1 && !terms->items[0].value &&
        !event_of_term(pmu, &terms->items[0])) {
        const int generic = hpci_generic_resolve_on(event, pmu, terms->items[0].key);
        if (generic != HPCI_NOT_MINE)
            return generic;
    }
    const int status = set_terms(&draft, &named);
    if (status < 0)
        return status;
    struct hpci_encoding *const encoding =
        hpci_event_add_encoding(event, pmu, pmu->type, draft.config[0]);
    if (!encoding)
        return -ENOMEM;
    encoding->attr.config1 = draft.config[1];
    encoding->attr.config2 = draft.config[2];
    if (named) {
        hpci_terms_read_unit(pmu, named, event->unit, &encoding->scale);
        event->level =
            pmu->kind != HPCI_PMU_CORE &&
            hpci_sysfs_number(0, HPCI_PMU_DIR "/%s/events/%s.snapshot", pmu->name, named);
    }
    return set_last_word(&encoding->attr, draft.config[3]);
}

bool hpci_terms_unimplemented(const struct hpci_pmu *pmu, uint64_t config)
{
    /* The kernel names every common event that the core has, but for SW_INCR and CHAIN. */
    enum {
        COMMON_EVENTS = 0x40,
        SW_INCR = 0x00,
        CHAIN = 0x1e
    };
    char text[FILE_SIZE];

    if (config >= COMMON_EVENTS || config == SW_INCR || config == CHAIN ||
        !hpci_starts_with(pmu->name, "armv") || !hpci_names_find(&pmu->events, "cpu_cycles"))
        return false;
    for (size_t i = 0; i < pmu->events.count; i++) {
        hpci_sysfs_read(text, sizeof text, HPCI_PMU_DIR "/%s/events/%s", pmu->name,
                        pmu->events.items[i]);
        if (hpci_starts_with(text, "event=") && strtoull(text + 6, NULL, 0) == config)
            return false;
    }
    return true;
}
