#include "monster/import/import.h"

#include <ctype.h>
#include <hpc/common.h>
#include <string.h>

#include "base/text.h"
#include "cli/exit.h"

enum {
    MAX_WORD = 200,
    MAX_ITEMS = 16000, /* of events, and of metrics: a shortcut file can hold no more */
};

static const char *keep(struct import *import, struct hpci_buffer *text)
{
    or_die(hpci_buffer_status(text));
    const int64_t number = or_die(hpci_intern_text(&import->texts, hpci_buffer_string(text)));
    hpci_buffer_free(text);
    return hpci_intern_get(&import->texts, number);
}

const char *import_text(struct import *import, const char *format, ...)
{
    struct hpci_buffer text = {0};
    va_list arguments;

    va_start(arguments, format);
    hpci_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return keep(import, &text);
}

const char *import_lower(struct import *import, const char *text)
{
    struct hpci_buffer lower = {0};

    for (; *text; text++)
        hpci_buffer_char(&lower, hpci_lower(*text));
    return keep(import, &lower);
}

bool import_is_plain(const char *text, const char *others)
{
    for (const char *at = text; *at; at++)
        if (!(isascii(*at) && isalnum(*at)) && !strchr(others, *at))
            return false;
    return *text && strlen(text) <= MAX_WORD;
}

bool import_is_core(const char *pmu)
{
    return hpci_starts_with(pmu, "cpu") || hpci_starts_with(pmu, "armv");
}

const char *import_pmu(const struct import *import, const char *pmu)
{
    if (!import->core_pmus.count || !import_is_core(pmu))
        return pmu;
    const char *const first = import->core_pmus.items[0];
    /* The id is the first CPU's, and another type of Arm core has other codes. */
    if (!hpci_starts_with(pmu, "cpu_"))
        return import->core_pmus.count > 1 ? first : pmu;
    HPCI_EACH(present, &import->core_pmus)
        if (strcmp(*present, pmu) == 0)
            return pmu;
    /* Some chips of a hybrid model have no E-cores. */
    return strcmp(pmu, "cpu_core") == 0 && strcmp(first, "cpu") == 0 ? first : NULL;
}

/* A few of the vendors' names have a '%' or a '-', for which ours have '_'. */
static const char *plain_name(struct import *import, const char *name)
{
    struct hpci_buffer plain = {0};

    for (; *name; name++)
        hpci_buffer_char(&plain, strchr("%-", *name) ? '_' : *name);
    return keep(import, &plain);
}

/* Every imported name has a '_' or a '.', which no built-in shortcut has, so that the vendor's
 * `retiring` can stand beside ours. */
static const char *own_name(struct import *import, const char *name)
{
    const bool fit = strpbrk(name, "_.") && !strchr("0123456789.", *name);

    return import_text(import, "%s%s", fit ? "" : "vendor_", name);
}

static bool is_called(const char *own, const char *name)
{
    return hpci_same_name(own, name) ||
           (hpci_starts_with(own, "vendor_") && hpci_same_name(own + strlen("vendor_"), name));
}

static const char *check_name(const char *name, size_t count, const char *problem)
{
    if (count == MAX_ITEMS)
        die("the files have more than %d events or metrics for one CPU", MAX_ITEMS);
    return import_is_plain(name, "_.") ? problem : "a shortcut file cannot have that name";
}

void import_add_event(struct import *import, struct import_event event)
{
    event.pmu = import_pmu(import, event.pmu);
    if (!event.pmu)
        return;
    event.name = plain_name(import, event.name);
    event.problem = check_name(event.name, import->events.count, event.problem);
    event.name = own_name(import, event.name);
    event.description = import_text(import, "%s", event.description);
    HPCI_EACH(other, &import->events)
        if (hpci_same_name(other->name, event.name) &&
            (strcmp(other->pmu, event.pmu) == 0 || !import_is_core(other->pmu) ||
             !import_is_core(event.pmu)))
            return;
    or_die(HPCI_PUSH(&import->events, event));
}

void import_add_metric(struct import *import, struct import_metric metric)
{
    metric.name = plain_name(import, metric.name);
    metric.problem = check_name(metric.name, import->metrics.count, metric.problem);
    metric.name = own_name(import, metric.name);
    if (import_find_event(import, metric.name, NULL))
        metric.name = import_text(import, "%s_metric", metric.name);
    HPCI_EACH(other, &import->metrics)
        if (hpci_same_name(other->name, metric.name))
            metric.name = import_text(import, "%s_2", metric.name);
    metric.unit = import_text(
        import, "%s",
        hpci_starts_with(metric.unit, "percent") || *metric.unit == '%' ? "%" : metric.unit);
    metric.description = import_text(import, "%s", metric.description);
    or_die(HPCI_PUSH(&import->metrics, metric));
}

void import_convert(struct import *import, struct import_metric *metric, const char *formula,
                    const struct expression_names *names)
{
    struct hpci_buffer text = {0};

    if (expression_convert(formula, names, &text) < 0)
        metric->problem = import_text(import, "%s", hpc_last_error());
    metric->formula = keep(import, &text);
}

static void join_set(struct import *import, const char *name, const char *suffix)
{
    const int stem = (int)(strlen(name) - (hpci_name_ends_with(name, "_group") ? 6 : 0));
    const struct import_member member = {
        own_name(import, import_text(import, "%.*s%s_group", stem, name, suffix)),
        import->metrics.count - 1};

    if (import_is_plain(name, "_") && !import->metrics.items[member.metric].problem)
        or_die(HPCI_PUSH(&import->members, member));
}

void import_join_sets(struct import *import, const char *names, const char *suffix)
{
    char *const copy = must(strdup(names));

    for (char *rest = copy, *name; (name = strsep(&rest, ";"));)
        join_set(import, hpci_trim(name), suffix);
    free(copy);
}

const struct import_event *import_find_event(const struct import *import, const char *name,
                                             const char *core_pmu)
{
    core_pmu = core_pmu && import_pmu(import, core_pmu) ? import_pmu(import, core_pmu) : core_pmu;
    HPCI_EACH(event, &import->events)
        if (is_called(event->name, name) &&
            (!core_pmu || !import_is_core(event->pmu) || strcmp(event->pmu, core_pmu) == 0))
            return event;
    return NULL;
}

int import_write_use(const struct import *import, const struct import_use *use,
                     struct hpci_buffer *out)
{
    const struct import_event *const event = import_find_event(import, use->name, use->pmu);

    if (!event)
        return hpci_fail(ENOENT, "the files do not define its event %s", use->name);
    if (event->problem)
        return hpci_fail(ENOTSUP, "its event %s was not converted: %s", use->name, event->problem);
    if (*use->terms && !import_is_plain(use->terms, "_,="))
        return hpci_fail(EINVAL, "the terms of %s are malformed", use->name);
    if (*use->terms || use->first_box || hpci_starts_with(event->pmu, "cpu_"))
        hpci_buffer_printf(out, "{%s%s/%s%s/%s}", event->pmu, use->first_box ? "_0" : "",
                           event->name, use->terms, use->modifiers);
    else
        hpci_buffer_printf(out, "%s%s%s", event->name, *use->modifiers ? ":" : "", use->modifiers);
    return 0;
}

/* All tick together, so the clocks of all of them over those of the first is their number. */
int import_write_cha_count(const struct import *import, struct hpci_buffer *out)
{
    struct import_use use = {"UNC_CHA_CLOCKTICKS", NULL, "", "", false};

    hpci_buffer_char(out, '(');
    int status = import_write_use(import, &use, out);
    hpci_buffer_text(out, " / ");
    use.first_box = true;
    if (status == 0)
        status = import_write_use(import, &use, out);
    hpci_buffer_char(out, ')');
    return status;
}

void import_free(struct import *import)
{
    HPCI_ARRAY_FREE(&import->core_pmus);
    HPCI_ARRAY_FREE(&import->events);
    HPCI_ARRAY_FREE(&import->metrics);
    HPCI_ARRAY_FREE(&import->members);
    hpci_intern_free(&import->texts);
}
