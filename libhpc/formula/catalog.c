/* <hpc/events.h> */
#include "base/opts.h"
#include "formula/conditions.h"
#include "formula/load.h"
#include "formula/trial.h"

#include <fnmatch.h>
#include <hpc/events.h>
#include <hpc/machine.h>
#include <string.h>

struct hpc_catalog {
    struct hpci_scope scope;
    const char *pattern; /* only while it is being filled */
    HPCI_ARRAY(struct hpc_entry) entries;
    size_t next;
    struct hpci_intern names;
    struct hpci_intern texts;
    bool out_of_memory;
};

static const char *keep(hpc_catalog *catalog, struct hpci_intern *set, const char *text)
{
    const int64_t number = hpci_intern_text(set, text);

    catalog->out_of_memory |= number < 0;
    return number < 0 ? "" : hpci_intern_get(set, number);
}

static bool matches(const char *pattern, const struct hpc_entry *entry)
{
    if (!pattern)
        return true;
    if (strpbrk(pattern, "*?"))
        return fnmatch(pattern, entry->name, FNM_CASEFOLD) == 0;
    return hpci_name_contains(entry->name, pattern) ||
           hpci_name_contains(entry->description, pattern);
}

/* A name is listed once, with the meaning that shadows the others. */
static void add_entry(void *context, const struct hpc_entry *entry)
{
    hpc_catalog *const catalog = context;
    const size_t known = catalog->names.all.count;
    const char *const name = keep(catalog, &catalog->names, entry->name);

    if (catalog->names.all.count == known || !matches(catalog->pattern, entry))
        return;
    const struct hpc_entry copy = {
        .name = name,
        .description = keep(catalog, &catalog->texts, entry->description),
        .unit = keep(catalog, &catalog->texts, entry->unit),
        .formula = keep(catalog, &catalog->texts, entry->formula),
        .kind = entry->kind,
    };
    catalog->out_of_memory |= HPCI_PUSH(&catalog->entries, copy) < 0;
}

/* The definition that would be used here, or the listed one if no built-in one works. */
static const struct hpci_definition *definition_in_use(struct hpci_scope *scope,
                                                       const struct hpci_definition *listed)
{
    struct hpci_program program = {0};
    const struct hpci_definition *chosen = NULL;

    scope->spent = (struct hpci_effort){0};
    const int status = hpci_scope_add_name(scope, listed->name, &program, &chosen);
    hpci_program_free(&program);
    if (!chosen || (status < 0 && !chosen->layer && chosen->kind != HPCI_DEFINES_SET))
        return listed;
    return chosen;
}

static enum hpc_entry_kind kind_of(const struct hpci_definition *definition)
{
    if (!definition->layer && hpci_starts_with(definition->name, "PAPI_"))
        return HPC_ENTRY_VENDOR;
    if (definition->kind == HPCI_DEFINES_SET)
        return HPC_ENTRY_SET;
    return definition->kind == HPCI_DEFINES_EVENT ? HPC_ENTRY_HARDWARE : HPC_ENTRY_SHORTCUT;
}

/* Built-in formulas without a description are helpers, and are not listed. */
static void add_definitions(hpc_catalog *catalog)
{
    struct hpci_scope *const scope = &catalog->scope;

    HPCI_EACH(listed, &scope->definitions.all) {
        if ((!listed->layer && !*listed->description && listed->kind != HPCI_DEFINES_EVENT) ||
            !hpci_conditions_hold_for(listed->conditions, &scope->leaves.host, NULL, true))
            continue;
        const struct hpci_definition *const used = definition_in_use(scope, listed);
        struct hpc_entry entry = {
            .name = used->name,
            .formula = used->kind == HPCI_DEFINES_UNAVAILABLE ? "" : used->body,
            .kind = kind_of(used),
        };
        hpci_scope_describe(scope, used, &entry.unit, &entry.description);
        add_entry(catalog, &entry);
    }
    hpci_leaves_forget_events(&scope->leaves);
}

/* They are the vendor's, metrics too, so that a short list can leave the thousands out. */
static void add_imported(hpc_catalog *catalog)
{
    HPCI_EACH(definition, &catalog->scope.imported.all) {
        const bool is_formula =
            definition->kind == HPCI_DEFINES_FORMULA || definition->kind == HPCI_DEFINES_SET;
        add_entry(catalog, &(struct hpc_entry){
                               .name = definition->name,
                               .description = definition->description,
                               .unit = definition->unit,
                               .formula = is_formula ? definition->body : "",
                               .kind = HPC_ENTRY_VENDOR,
                           });
    }
}

/* Keeps the order within each kind. */
static int order_by_kind(hpc_catalog *catalog)
{
    struct hpc_entry *const ordered = calloc(catalog->entries.count + 1, sizeof *ordered);
    size_t count = 0;

    if (!ordered || catalog->out_of_memory) {
        free(ordered);
        return hpci_fail_memory();
    }
    for (enum hpc_entry_kind kind = HPC_ENTRY_SHORTCUT; kind <= HPC_ENTRY_TRACEPOINT; kind++)
        HPCI_EACH(entry, &catalog->entries)
            if (entry->kind == kind)
                ordered[count++] = *entry;
    free(catalog->entries.items);
    catalog->entries.items = ordered;
    catalog->entries.capacity = count;
    return 0;
}

static int fill(hpc_catalog *catalog, const char *pattern, const struct hpc_catalog_opts *opts)
{
    struct hpc_catalog_opts own;
    int status = hpci_opts_copy(&own, sizeof own, opts);

    if (status == 0)
        status = hpci_definitions_load(&catalog->scope.definitions, own.shortcut_file);
    if (status == 0)
        status = hpci_scope_read_import(&catalog->scope);
    if (status < 0)
        return status;
    if (own.flags & ~(uint64_t)HPC_COUNTERS_SIMULATE)
        return hpci_fail(EINVAL, "the options hold a flag that a catalogue does not take");
    if (own.flags && (status = hpc_machine_check(HPC_CAN_SIMULATE)) < 0)
        return status;
    if (own.flags)
        catalog->scope.leaves.host = HPCI_SIMULATED_HOST;
    catalog->pattern = pattern;
    add_definitions(catalog);
    add_imported(catalog);
    hpci_events_visit(&catalog->scope.leaves.host, &(struct hpci_visitor){add_entry, catalog});
    catalog->pattern = NULL;
    return order_by_kind(catalog);
}

hpc_catalog *hpc_catalog_open(const char *pattern, const struct hpc_catalog_opts *opts)
{
    hpc_catalog *const catalog = calloc(1, sizeof *catalog);
    const int status = catalog ? fill(catalog, pattern, opts) : hpci_fail_memory();

    if (status == 0)
        return catalog;
    hpc_catalog_close(catalog);
    errno = -status;
    return NULL;
}

const struct hpc_entry *hpc_catalog_next(hpc_catalog *catalog)
{
    return catalog->next < catalog->entries.count ? &catalog->entries.items[catalog->next++] : NULL;
}

int hpc_catalog_check(hpc_catalog *catalog, const char *what)
{
    struct hpci_column_list columns = {.allow_absent = false};
    int result = what ? hpci_column_list_compile(&columns, &catalog->scope, what)
                      : hpci_fail(EINVAL, "there is no event or shortcut to check");

    for (size_t i = 0; i < columns.drafts.count && result >= 0; i++) {
        const struct hpci_draft *const draft = &columns.drafts.items[i];
        const int flags = hpci_trial_column(draft, &catalog->scope.leaves);
        result = flags < 0 ? hpci_fail_context(flags, "%.200s", draft->name) : result | flags;
    }
    hpci_column_list_free(&columns);
    hpci_leaves_forget_events(&catalog->scope.leaves);
    return result;
}

void hpc_catalog_close(hpc_catalog *catalog)
{
    if (!catalog)
        return;
    hpci_scope_free(&catalog->scope);
    HPCI_ARRAY_FREE(&catalog->entries);
    hpci_intern_free(&catalog->names);
    hpci_intern_free(&catalog->texts);
    free(catalog);
}
