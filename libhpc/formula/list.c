#include "formula/list.h"

#include "base/text.h"
#include "event/spelling.h"
#include "formula/parser.h"

#include <string.h>

size_t hpci_list_formula_offset(const char *item)
{
    const size_t length = hpci_name_length(item);

    return length && item[length] == '=' ? length + 1 : 0;
}

/* In a formula a slash divides, and braces quote one event. */
static const char *end_of_formula(const char *at)
{
    size_t depth = 0;
    bool quoted = false;

    for (; *at && (*at != ',' || depth || quoted); at++) {
        if (quoted && *at == '\\' && at[1])
            at++;
        else if (quoted || *at == '{')
            quoted = *at != '}';
        else if (*at == '(')
            depth++;
        else if (*at == ')' && depth)
            depth--;
    }
    return at;
}

/* The comma or brace after one event, or the end of the text. */
static const char *end_of_event(const char *event)
{
    const char *at = hpci_spelling_find_terms(event, strcspn(event, ",{}"));

    if (!at)
        return event + strcspn(event, ",{}");
    bool quoted = false;
    for (at++; *at && (quoted || *at != '/'); at++)
        quoted ^= *at == '\'';
    return at + strcspn(at, ",{}");
}

static const char *end_of_events(const char *at)
{
    for (size_t depth = 0;; at++) {
        at = end_of_event(at + strspn(at, " \t\r\n"));
        if (!*at || (*at == ',' && !depth))
            return at;
        depth += *at == '{';
        depth -= *at == '}' && depth;
    }
}

static int add_item(struct hpci_names *items, const char *start, const char *end)
{
    while (end > start && strchr(" \t\r\n", end[-1]))
        end--;
    if (end == start)
        return 0;
    if (items->count == HPCI_MAX_ITEMS)
        return hpci_fail(E2BIG, "a list may have at most %d items", HPCI_MAX_ITEMS);
    char *const item = strndup(start, end - start);
    if (!item || HPCI_PUSH(items, item) != 0) {
        free(item);
        return hpci_fail_memory();
    }
    return 0;
}

int hpci_list_split(struct hpci_names *items, const char *text, size_t length)
{
    *items = (struct hpci_names){0};
    if (length > HPCI_MAX_LIST_BYTES)
        return hpci_fail(E2BIG, "a list may have at most %d bytes", HPCI_MAX_LIST_BYTES);
    char *const copy = strndup(text, length);
    int status = copy ? 0 : hpci_fail_memory();
    for (const char *at = copy; at && *at && status == 0;) {
        at += strspn(at, " \t\r\n");
        const char *const end =
            hpci_list_formula_offset(at) ? end_of_formula(at) : end_of_events(at);
        status = add_item(items, at, end);
        at = end + (*end == ',');
    }
    free(copy);
    return status;
}
