#include "formula/imported.h"

#include "base/config_path.h"
#include "base/scratch.h"
#include "base/text.h"
#include "formula/load.h"
#include "formula/parser.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

bool hpci_is_vendor_name(const char *name, size_t length)
{
    return hpci_dotted_name_length(name) == length && !memchr(name, '-', length) &&
           strcspn(name, "_.") < length;
}

int hpci_imported_load(struct hpci_definitions *definitions, const char *cpu_id)
{
    HPCI_SCRATCH(char, path, PATH_MAX);

    if (!path)
        return -ENOMEM;
    if (strchr(cpu_id, '/') || !hpci_import_path(path, PATH_MAX, cpu_id))
        return 0;
    while (access(path, F_OK) != 0) {
        char *const hyphen = strrchr(strrchr(path, '/'), '-');
        if (!hyphen)
            return 0;
        *hyphen = '\0';
    }
    definitions->last_layer = HPCI_IMPORTED_LAYER - 1;
    const int status = hpci_definitions_add_file(definitions, path);
    return status < 0 ? hpci_fail(-status, "%s; run `monster import` again", hpc_last_error()) : 0;
}

static const char *without_uncore(const char *pmu)
{
    return pmu + (hpci_name_starts_with(pmu, "uncore_") ? strlen("uncore_") : 0);
}

/* The PMU on which to count an event of `defined` if `asked` was written; NULL for none. */
static const char *choose_pmu(const char *defined, const char *asked)
{
    if (hpci_same_name(asked, "cpu"))
        return hpci_name_starts_with(defined, "cpu") ? defined : NULL;
    if (hpci_same_name(defined, "cpu") && hpci_name_starts_with(asked, "armv"))
        return asked;
    if (!hpci_name_starts_with(without_uncore(asked), without_uncore(defined)))
        return NULL;
    const char *const instance = without_uncore(asked) + strlen(without_uncore(defined));
    return instance[strspn(instance, "_0123456789*?")] ? NULL : asked;
}

/* Appends the terms between the slashes, and the modifiers after them, but for the name. */
static void add_other_terms(struct hpci_buffer *spellings, const char *terms, const char *name)
{
    while (*terms && *terms != '/') {
        const size_t length = strcspn(terms, ",/");
        if (length != strlen(name) || !hpci_name_starts_with(terms, name))
            hpci_buffer_printf(spellings, ",%.*s", (int)length, terms);
        terms += length + (terms[length] == ',');
    }
    hpci_buffer_text(spellings, terms);
}

int hpci_imported_respell(const struct hpci_definition *event, const char *text,
                          struct hpci_buffer *spellings)
{
    const size_t head_length = strcspn(text, "/");
    char *const head = strndup(text, head_length);
    char *const body = strdup(event->body);
    const bool copied = head && body;

    for (char *rest = copied ? body : NULL, *piece; (piece = strsep(&rest, "+"));) {
        const char *const defined = hpci_trim(strsep(&piece, "/"));
        const char *const pmu =
            hpci_same_name(head, event->name) ? defined : choose_pmu(defined, head);
        if (!pmu)
            continue;
        hpci_buffer_printf(spellings, "%s%s/%s", spellings->size ? "+" : "", pmu,
                           piece ? strsep(&piece, "/") : "");
        add_other_terms(spellings, text + head_length + 1, event->name);
    }
    free(head);
    free(body);
    if (!copied || hpci_buffer_status(spellings) < 0)
        return hpci_fail_memory();
    return spellings->size ? 0
                           : hpci_fail(ENOENT, "%s is no event of %.*s; it is %.200s", event->name,
                                       (int)head_length, text, event->body);
}
