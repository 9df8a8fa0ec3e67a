#include "event/resolve.h"

#include "base/error.h"
#include "base/scratch.h"
#include "event/breakpoint.h"
#include "event/encodings.h"
#include "event/generic.h"
#include "event/named.h"
#include "event/simulated.h"
#include "event/terms.h"
#include "event/tracepoint.h"
#include "event/vendor.h"
#include "machine/explain.h"

#include <stdio.h>
#include <string.h>

static bool has_capitals(const char *text)
{
    return strpbrk(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

/* cycles:x is a slip in a modifier, not a tracepoint. */
static int check_for_bad_modifier(struct hpci_host *host, const char *head)
{
    struct hpci_spelling spelling;
    struct hpci_event event = {0};
    char name[64];
    uint64_t config = 0;
    const char *const colon = strchr(head, ':');

    if (!colon || !colon[1])
        return HPCI_NOT_MINE;
    snprintf(name, sizeof name, "%.*s", (int)(colon - head), head);
    const bool known = hpci_generic_resolve(&event, host, name) == 0 ||
                       (strlen(colon) <= 4 && hpci_parse_raw(name, &config));
    hpci_event_free(&event);
    if (known && hpci_spelling_parse(&spelling, name, colon + 1) < 0)
        return -EINVAL;
    return HPCI_NOT_MINE;
}

/* A:B may be a tracepoint, or a vendor's event with its unit mask. */
static int resolve_foreign(struct hpci_event *event, struct hpci_host *host, const char *head)
{
    const int traced = hpci_tracepoint_resolve(event, head);

    if (traced == 0 || traced == -ENOMEM)
        return traced;
    const int status = hpci_vendor_resolve(event, host, head);
    return status == HPCI_NOT_MINE && !has_capitals(head) ? traced : status;
}

static int resolve_name(struct hpci_event *event, struct hpci_host *host, const char *head)
{
    uint64_t config = 0;
    int status = hpci_generic_resolve(event, host, head);

    if (status == HPCI_NOT_MINE && hpci_parse_raw(head, &config))
        status = hpci_event_add_raw(event, host, config);
    if (status == HPCI_NOT_MINE)
        status = hpci_breakpoint_resolve(event, head);
    if (status == HPCI_NOT_MINE)
        status = hpci_named_resolve_bare(event, host, head);
    if (status == HPCI_NOT_MINE)
        status = check_for_bad_modifier(host, head);
    if (status == HPCI_NOT_MINE)
        status = resolve_foreign(event, host, head);
    /* One core type's count must not pass for the whole program's. */
    if (status == 0 && event->encoding_count && event->encodings->core_type >= 0 &&
        event->encoding_count < hpci_host_cores(host)->count)
        return hpci_fail(ENOENT,
                         "not every core type has that event; to count it on %s alone, "
                         "write %s/EVENT/",
                         event->encodings->pmu, event->encodings->pmu);
    return status;
}

static int reject_pmu(struct hpci_host *host, const char *name)
{
    struct hpci_nearest nearest = {.wanted = name};
    struct hpci_pmus *const pmus = hpci_host_pmus(host);

    if ((hpci_name_starts_with(name, "cpu") || hpci_name_starts_with(name, "armv")) &&
        hpci_host_lacks_counters(host))
        return hpci_explain_no_counters();
    HPCI_EACH(pmu, pmus)
        hpci_nearest_offer(&nearest, pmu->name);
    const char *const hint = hpci_nearest_hint(&nearest);
    return hpci_fail(ENOENT, "this machine has no PMU called '%.60s'%s", name,
                     *hint ? hint : "; `monster info` lists those that it has");
}

static int resolve_encodings(struct hpci_event *event, struct hpci_host *host,
                             const struct hpci_spelling *spelling)
{
    if (!spelling->has_slashes)
        return resolve_name(event, host, spelling->head);
    int status = hpci_named_resolve(event, host, spelling->head, &spelling->terms);
    /* cycles/name=a/ */
    if (status == HPCI_NOT_MINE && !spelling->terms.count)
        return resolve_name(event, host, spelling->head);
    if (status == HPCI_NOT_MINE && hpci_generic_resolve(event, host, spelling->head) == 0)
        return hpci_fail(EINVAL, "a generic event takes only the terms name, period and freq; a "
                                 "division needs a name, as in NAME=a/b");
    return status == HPCI_NOT_MINE ? reject_pmu(host, spelling->head) : status;
}

static int resolve_simulated(struct hpci_event *event, struct hpci_host *host,
                             const struct hpci_spelling *spelling)
{
    const int status = hpci_simulated_resolve(event, spelling);

    if (status != HPCI_NOT_MINE)
        return status;
    return hpci_simulated_judge(event, spelling, resolve_encodings(event, host, spelling));
}

static int check_implemented(const struct hpci_event *event, struct hpci_host *host)
{
    for (size_t i = 0; i < event->encoding_count; i++) {
        const struct hpci_encoding *const encoding = &event->encodings[i];
        if (encoding->kind != HPCI_PMU_CORE || !hpci_host_cores(host)->count)
            continue;
        const struct hpci_pmu *const pmu =
            hpci_host_cores(host)->items[encoding->core_type < 0 ? 0 : encoding->core_type];
        if (encoding->attr.type == pmu->type &&
            hpci_terms_unimplemented(pmu, encoding->attr.config))
            return hpci_fail(ENOENT,
                             "this CPU does not have that event (%s would read 0); `monster list` "
                             "shows those that work here",
                             pmu->name);
    }
    return 0;
}

int hpci_event_lookup(struct hpci_event *event, struct hpci_host *host, const char *text,
                      const char *modifiers)
{
    HPCI_SCRATCH(struct hpci_spelling, spelling, 1);
    int status = !spelling ? -ENOMEM : hpci_spelling_parse(spelling, text, modifiers);

    *event = (struct hpci_event){0};
    if (status == 0)
        status = (host->simulated ? resolve_simulated : resolve_encodings)(event, host, spelling);
    if (status == 0)
        status = check_implemented(event, host);
    if (status == 0 &&
        asprintf(&event->name, "%s%s%s", text, *modifiers ? ":" : "", modifiers) < 0) {
        event->name = NULL;
        status = hpci_fail_memory();
    }
    if (status == 0) {
        hpci_event_summarise(event, host);
        status = hpci_spelling_apply(spelling, event);
    }
    if (status != 0)
        hpci_event_free(event);
    return status < 0 ? hpci_fail_context(status, "%.200s", text) : status;
}

void hpci_events_visit(struct hpci_host *host, const struct hpci_visitor *visitor)
{
    hpci_generic_visit(visitor);
    hpci_named_visit(host, visitor);
    hpci_vendor_visit(host, visitor);
    hpci_tracepoint_visit(visitor);
}

static void offer(void *nearest, const struct hpc_entry *entry)
{
    hpci_nearest_offer(nearest, entry->name);
}

int hpci_event_unknown(struct hpci_host *host, struct hpci_nearest *nearest)
{
    const char *const name = nearest->wanted;
    const bool vendor_style = has_capitals(name) && strchr(name, '_');

    hpci_events_visit(host, &(struct hpci_visitor){offer, nearest});
    const char *hint = hpci_nearest_hint(nearest);
    if (strchr(name, ':') && strpbrk(name, "*?") && !strchr(name, '='))
        hint = "; name each tracepoint (`monster list --names PATTERN` gives those that match)";
    else if (strpbrk(name, "=+*()"))
        hint = "; a formula is written NAME=FORMULA, with no space before the '='";
    else if (!*hint && vendor_style && hpci_host_lacks_counters(host))
        hint = "; a vendor's event needs hardware counters, and `monster info` says why this "
               "machine has none";
    else if (!*hint && vendor_style)
        hint =
            hpci_vendor_knows_cpu()
                ? "; libpfm knows no such event on this CPU, and `monster list PATTERN` searches "
                  "those that it does"
                : "; this libpfm has no table for this CPU, so give the code from the vendor's "
                  "manual, as in cpu/event=0xd1,umask=0x20/";
    return hpci_fail(EINVAL, "unknown event or shortcut '%.200s'%s", name,
                     *hint ? hint : "; `monster list` shows the names");
}

int hpci_event_resolve(struct hpci_event *event, const char *spelling)
{
    struct hpci_host host = {0};
    int status = hpci_event_lookup(event, &host, spelling, "");

    if (status == HPCI_NOT_MINE)
        status = hpci_event_unknown(&host, &(struct hpci_nearest){.wanted = spelling});
    hpci_host_free(&host);
    return status;
}
