#include "formula/lookup.h"

#include "formula/conditions.h"
#include "formula/imported.h"

#include <stdio.h>
#include <string.h>

void hpci_refer(struct hpci_reference *reference, const char *text, const char *inherited)
{
    const char *const colon = strrchr(text, ':');
    const bool modified = colon && hpci_is_modifiers(colon + 1);

    reference->text = text;
    reference->length = modified ? (size_t)(colon - text) : strlen(text);
    reference->hash = hpci_definition_hash(text, reference->length);
    reference->inherited = inherited;
    snprintf(reference->modifiers, sizeof reference->modifiers, "%s%s", modified ? colon + 1 : "",
             inherited);
}

bool hpci_defines(const struct hpci_definition *definition, const struct hpci_reference *reference)
{
    return definition->hash == reference->hash && strlen(definition->name) == reference->length &&
           hpci_name_starts_with(reference->text, definition->name);
}

static bool judge(struct hpci_leaves *leaves, const char *conditions, bool unknown)
{
    if (!leaves->measured_earlier)
        return hpci_conditions_hold(conditions, &leaves->host);
    /* The inputs show which PMUs that machine had. */
    return hpci_conditions_hold_for(conditions, &leaves->host, leaves->machine_id, unknown);
}

/* A section's conditions may read sysfs, so each is judged once. Its text is interned. */
bool hpci_lookup_fits(struct hpci_scope *scope, const struct hpci_definition *definition)
{
    const bool unknown = definition->kind != HPCI_DEFINES_UNAVAILABLE;
    const uint64_t key = 2 * (uint64_t)(uintptr_t)definition->conditions + unknown;
    const uint64_t *const known = hpci_map_find(&scope->verdicts, key);

    if (known)
        return *known;
    const bool verdict = judge(&scope->leaves, definition->conditions, unknown);
    (void)hpci_map_put(&scope->verdicts, key, verdict); /* out of memory, it is judged again */
    return verdict;
}

/* Inside its own definition, a name means what it meant before. */
static uint32_t top_layer(const struct hpci_scope *scope, const struct hpci_reference *reference,
                          bool *none)
{
    const struct hpci_definition *const current = scope->frame ? scope->frame->definition : NULL;

    *none = false;
    if (!current || !hpci_defines(current, reference))
        return current && current->layer != HPCI_LIST_LAYER ? HPCI_LIST_LAYER - 1 : HPCI_LIST_LAYER;
    *none = current->layer == 0;
    return current->layer - 1;
}

static const struct hpci_definition *find_in_list(const struct hpci_scope *scope,
                                                  const struct hpci_reference *reference)
{
    const struct hpci_definition *found = NULL;

    for (size_t i = 0; i < scope->list_formulas.count; i++) {
        const struct hpci_definition *const formula = &scope->list_formulas.items[i];
        if (!hpci_defines(formula, reference))
            continue;
        if (hpci_starts_with(reference->text, formula->name))
            return formula;
        found = found ? found : formula;
    }
    return found;
}

int hpci_scope_read_import(struct hpci_scope *scope)
{
    if (scope->import_read)
        return 0;
    const char *const id = scope->leaves.machine_id ? scope->leaves.machine_id
                                                    : hpci_host_identity(&scope->leaves.host)->id;
    const int status = hpci_imported_load(&scope->imported, id);
    if (status < 0)
        hpci_definitions_free(&scope->imported);
    scope->import_read = status == 0;
    return status;
}

const struct hpci_definitions *hpci_lookup_owner(const struct hpci_scope *scope,
                                                 const struct hpci_definition *definition)
{
    return definition->layer == HPCI_IMPORTED_LAYER ? &scope->imported : &scope->definitions;
}

/* The built-in files mean the same with an import as without. */
bool hpci_lookup_may_be_imported(const struct hpci_scope *scope,
                                 const struct hpci_reference *reference)
{
    return (!scope->frame || scope->frame->definition->layer) &&
           hpci_is_vendor_name(reference->text, reference->length);
}

/* An import that cannot be read has no names here; scope.c reports it. */
static const struct hpci_definition *find_imported(struct hpci_scope *scope,
                                                   const struct hpci_reference *reference)
{
    if (!hpci_lookup_may_be_imported(scope, reference) || hpci_scope_read_import(scope) < 0)
        return NULL;
    HPCI_EACH(definition, &scope->imported.all)
        if (hpci_defines(definition, reference) && hpci_lookup_fits(scope, definition))
            return definition;
    return NULL;
}

const struct hpci_definition *
hpci_lookup_in_files(struct hpci_scope *scope, const struct hpci_reference *reference, uint32_t top)
{
    const struct hpci_definition *found = NULL;

    HPCI_EACH(definition, &scope->definitions.all)
        if (hpci_defines(definition, reference) && definition->layer <= top &&
            (!found || definition->layer > found->layer) && hpci_lookup_fits(scope, definition))
            found = definition;
    return found ? found : find_imported(scope, reference);
}

const struct hpci_definition *hpci_lookup(struct hpci_scope *scope,
                                          const struct hpci_reference *reference, int *own)
{
    bool none = false;
    const uint32_t top = top_layer(scope, reference, &none);
    const struct hpci_definition *const formula =
        top == HPCI_LIST_LAYER ? find_in_list(scope, reference) : NULL;
    const bool in_list = !scope->frame || scope->frame->definition->layer == HPCI_LIST_LAYER;

    *own = -1;
    if (!formula && (in_list || scope->leaves.measured_earlier))
        *own = hpci_leaves_find_own(&scope->leaves, reference->text, reference->inherited);
    if (formula || *own >= 0 || none)
        return formula;
    return hpci_lookup_in_files(scope, reference, top);
}

const struct hpci_definition *hpci_scope_find(struct hpci_scope *scope, const char *name,
                                              const char **modifiers)
{
    struct hpci_reference reference;
    int own = -1;

    hpci_refer(&reference, name, "");
    *modifiers = name + reference.length + (name[reference.length] == ':');
    return hpci_lookup(scope, &reference, &own);
}

void hpci_scope_describe(const struct hpci_scope *scope, const struct hpci_definition *definition,
                         const char **unit, const char **description)
{
    *unit = definition->unit;
    *description = definition->description;
    HPCI_EACH(other, &hpci_lookup_owner(scope, definition)->all) {
        if (other->hash != definition->hash || other->layer != definition->layer ||
            !hpci_same_name(other->name, definition->name))
            continue;
        *unit = **unit ? *unit : other->unit;
        *description = **description ? *description : other->description;
    }
}

bool hpci_lookup_is_pmu(struct hpci_host *host, const char *text, size_t length)
{
    struct hpci_pmus *const pmus = hpci_host_pmus(host);
    char name[HPCI_PMU_NAME_SIZE];

    if (snprintf(name, sizeof name, "%.*s", (int)length, text) >= (int)sizeof name)
        return false;
    HPCI_EACH(pmu, pmus)
        if (hpci_pmu_is_called(pmu, name))
            return true;
    return false;
}

/* The defined event that the name between the slashes stands for. In version 1 of the format,
 * such a name was always the kernel's or libpfm's. */
static const struct hpci_definition *find_term(struct hpci_scope *scope, const char *name,
                                               size_t length)
{
    const struct hpci_reference reference = {name, length, hpci_definition_hash(name, length), "",
                                             ""};
    const struct hpci_definition *const found =
        hpci_is_vendor_name(name, length) ? hpci_lookup_in_files(scope, &reference, HPCI_LIST_LAYER)
                                          : NULL;

    return found && found->layer && found->kind == HPCI_DEFINES_EVENT && found->version > 1 ? found
                                                                                            : NULL;
}

const struct hpci_definition *hpci_lookup_in_spelling(struct hpci_scope *scope, const char *text)
{
    const char *const open = strchr(text, '/');
    const struct hpci_definition *found = NULL;

    if (!open || scope->leaves.measured_earlier || !strchr(open + 1, '/'))
        return NULL;
    for (const char *at = open; !found && (at == open || *at == ',');) {
        const size_t length = strcspn(++at, ",/");
        found = find_term(scope, at, length);
        at += length;
    }
    return found || hpci_lookup_is_pmu(&scope->leaves.host, text, open - text)
               ? found
               : find_term(scope, text, open - text);
}
