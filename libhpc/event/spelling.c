#include "event/spelling.h"

#include "base/number.h"
#include "base/text.h"
#include "event/encodings.h"

#include <stdio.h>
#include <string.h>

bool hpci_is_modifiers(const char *text)
{
    return *text && !text[strspn(text, "ukhpPGHD")];
}

static int add_modifiers(struct hpci_spelling *spelling, const char *letters)
{
    const size_t used = strlen(spelling->modifiers);

    if (*letters && !hpci_is_modifiers(letters))
        return hpci_fail(EINVAL,
                         "'%.40s' is not a modifier; use u (user), k (kernel), h "
                         "(hypervisor), p or P (precise), G (guest), H (host) or D (pinned)",
                         letters);
    if (used + strlen(letters) >= sizeof spelling->modifiers)
        return hpci_fail(EINVAL, "too many modifiers");
    memcpy(spelling->modifiers + used, letters, strlen(letters) + 1);
    return 0;
}

/* The first of `stops` outside 'single quotes', or the end. */
static char *find_unquoted(char *text, const char *stops)
{
    for (bool quoted = false; *text && (quoted || !strchr(stops, *text)); text++)
        quoted ^= *text == '\'';
    return text;
}

static char *unquote(char *value)
{
    const size_t length = strlen(value);

    if (length < 2 || value[0] != '\'' || value[length - 1] != '\'')
        return value;
    value[length - 1] = '\0';
    return value + 1;
}

int hpci_terms_parse(struct hpci_terms *terms, char *text)
{
    terms->count = 0;
    while (*text) {
        char *const end = find_unquoted(text, ",");
        char *const next = *end ? end + 1 : end;
        *end = '\0';
        char *const equals = strchr(text, '=');
        if (equals)
            *equals = '\0';
        const struct hpci_term term = {hpci_trim(text),
                                       equals ? unquote(hpci_trim(equals + 1)) : NULL};
        if (terms->count == HPCI_MAX_TERMS)
            return hpci_fail(E2BIG, "an event may have at most %d terms", HPCI_MAX_TERMS);
        if (*term.key || term.value)
            terms->items[terms->count++] = term;
        text = next;
    }
    return 0;
}

static int parse_precision(const char *word, enum hpci_precision *precision)
{
    if (hpci_same_name(word, "optional"))
        *precision = HPCI_PRECISION_OPTIONAL;
    else if (hpci_same_name(word, "required"))
        *precision = HPCI_PRECISION_REQUIRED;
    else
        return hpci_fail(EINVAL, "precision is `optional` or `required`, not '%.40s'", word);
    return 0;
}

/* Takes out the terms that every event has. */
static int take_common_terms(struct hpci_spelling *spelling)
{
    size_t kept = 0;
    int status = 0;

    for (size_t i = 0; i < spelling->terms.count && status == 0; i++) {
        const struct hpci_term term = spelling->terms.items[i];
        if (term.value && hpci_same_name(term.key, "name"))
            spelling->name = term.value;
        else if (term.value && hpci_same_name(term.key, "period"))
            status = hpci_parse_u64(term.value, &spelling->period);
        else if (term.value && hpci_same_name(term.key, "freq"))
            status = hpci_parse_u64(term.value, &spelling->frequency);
        else if (term.value && hpci_same_name(term.key, "counters"))
            status = hpci_parse_u64(term.value, &spelling->counters);
        else if (term.value && hpci_same_name(term.key, "precision"))
            status = parse_precision(term.value, &spelling->precision);
        else
            spelling->terms.items[kept++] = term;
    }
    spelling->terms.count = kept;
    if (spelling->name && !*spelling->name)
        return hpci_fail(EINVAL, "name= needs a name");
    return status;
}

const char *hpci_spelling_find_terms(const char *text, size_t length)
{
    const char *const slash = memchr(text, '/', length);

    if (slash && hpci_name_starts_with(text, "mem:") && slash[1] >= '0' && slash[1] <= '9')
        return memchr(slash + 1, '/', length - (slash + 1 - text));
    return slash;
}

static int parse_slashes(struct hpci_spelling *spelling, char *open)
{
    char *const close = find_unquoted(open + 1, "/");

    if (!*close)
        return hpci_fail(EINVAL,
                         "the closing '/' is missing; an event is PMU/TERMS/, and a "
                         "division needs a name, as in NAME=a/b, with no space before the =");
    spelling->has_slashes = true;
    *open = *close = '\0';
    int status = hpci_terms_parse(&spelling->terms, open + 1);
    if (status == 0)
        status = take_common_terms(spelling);
    return status < 0 ? status : add_modifiers(spelling, close + 1 + (close[1] == ':'));
}

int hpci_spelling_parse(struct hpci_spelling *spelling, const char *text, const char *modifiers)
{
    *spelling = (struct hpci_spelling){0};
    if (snprintf(spelling->text, sizeof spelling->text, "%s", text) >= HPCI_SPELLING_SIZE)
        return hpci_fail(E2BIG, "an event may have at most %d characters", HPCI_SPELLING_SIZE - 1);
    char *const head = hpci_trim(spelling->text);
    const char *const slash = hpci_spelling_find_terms(head, strlen(head));
    int status = slash ? parse_slashes(spelling, head + (slash - head)) : 0;

    for (char *colon;
         status == 0 && (colon = strrchr(head, ':')) && hpci_is_modifiers(colon + 1);) {
        *colon = '\0';
        status = add_modifiers(spelling, colon + 1);
    }
    spelling->head = head;
    if (status == 0 && !*head)
        return hpci_fail(EINVAL, "the event has no name; `monster list` shows the names");
    return status < 0 ? status : add_modifiers(spelling, modifiers);
}

static void apply_to_attr(const struct hpci_spelling *spelling, struct perf_event_attr *attr)
{
    const char *const letters = spelling->modifiers;
    unsigned precision = attr->precise_ip;

    if (strpbrk(letters, "ukh")) {
        attr->exclude_user = !strchr(letters, 'u');
        attr->exclude_kernel = !strchr(letters, 'k');
        attr->exclude_hv = !strchr(letters, 'h');
    }
    if (strpbrk(letters, "GH")) {
        attr->exclude_guest = !strchr(letters, 'G');
        attr->exclude_host = !strchr(letters, 'H');
    }
    for (const char *letter = letters; *letter; letter++)
        precision += *letter == 'p' && precision < 3;
    attr->precise_ip = precision & 3;
    attr->pinned |= strchr(letters, 'D') != NULL;
    if (spelling->period || spelling->frequency) {
        attr->freq = !spelling->period;
        attr->sample_period = spelling->period ? spelling->period : spelling->frequency;
    }
}

int hpci_spelling_apply(const struct hpci_spelling *spelling, struct hpci_event *event)
{
    if (event->os && *spelling->modifiers)
        return hpci_fail(EINVAL, "the operating system's counters take no modifier; drop :%s",
                         spelling->modifiers);
    for (size_t i = 0; i < event->encoding_count; i++) {
        struct hpci_encoding *const encoding = &event->encodings[i];
        if (encoding->no_exclude && strpbrk(spelling->modifiers, "ukhGH"))
            return hpci_fail(EINVAL, "%s cannot tell user mode from kernel mode; drop :%s",
                             encoding->pmu, spelling->modifiers);
        apply_to_attr(spelling, &encoding->attr);
        encoding->counters = spelling->counters ? spelling->counters : encoding->counters;
        encoding->precision = spelling->precision ? spelling->precision : encoding->precision;
        if (event->kernel_only && encoding->attr.exclude_kernel &&
            encoding->attr.type == PERF_TYPE_SOFTWARE)
            return hpci_fail(EINVAL,
                             "it happens only in the kernel and would always read 0; "
                             "drop :%s",
                             spelling->modifiers);
    }
    event->mode_given |= strpbrk(spelling->modifiers, "ukh") != NULL;
    event->most_precise = strchr(spelling->modifiers, 'P');
    event->named = spelling->name;
    return spelling->name ? hpci_event_rename(event, spelling->name) : 0;
}
