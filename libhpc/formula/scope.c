#include "formula/scope.h"

#include "formula/conditions.h"
#include "formula/imported.h"
#include "machine/explain.h"

#include <stdio.h>
#include <string.h>

/* For one list. They stop a file whose alternatives or long lines multiply. */
enum {
    MAX_NAMES = 50000,
    MAX_MEBIBYTES = 8,
};

/* A name without its modifiers, and those with the ones that it inherits. */
struct reference {
    const char *text;
    size_t length;
    uint32_t hash;
    const char *inherited;
    char modifiers[HPCI_MODIFIERS_SIZE];
};

static void refer(struct reference *reference, const char *text, const char *inherited)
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

static bool defines(const struct hpci_definition *definition, const struct reference *reference)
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
static bool fits(struct hpci_scope *scope, const struct hpci_definition *definition)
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
static uint32_t top_layer(const struct hpci_scope *scope, const struct reference *reference,
                          bool *none)
{
    const struct hpci_definition *const current = scope->frame ? scope->frame->definition : NULL;

    *none = false;
    if (!current || !defines(current, reference))
        return current && current->layer != HPCI_LIST_LAYER ? HPCI_LIST_LAYER - 1 : HPCI_LIST_LAYER;
    *none = current->layer == 0;
    return current->layer - 1;
}

static const struct hpci_definition *find_in_list(const struct hpci_scope *scope,
                                                  const struct reference *reference)
{
    const struct hpci_definition *found = NULL;

    for (size_t i = 0; i < scope->list_formulas.count; i++) {
        const struct hpci_definition *const formula = &scope->list_formulas.items[i];
        if (!defines(formula, reference))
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

static const struct hpci_definitions *owner(const struct hpci_scope *scope,
                                            const struct hpci_definition *definition)
{
    return definition->layer == HPCI_IMPORTED_LAYER ? &scope->imported : &scope->definitions;
}

/* The built-in files mean the same with an import as without. */
static bool may_be_imported(const struct hpci_scope *scope, const struct reference *reference)
{
    return (!scope->frame || scope->frame->definition->layer) &&
           hpci_is_vendor_name(reference->text, reference->length);
}

/* An import that cannot be read has no names here; add_leaf() reports it. */
static const struct hpci_definition *find_imported(struct hpci_scope *scope,
                                                   const struct reference *reference)
{
    if (!may_be_imported(scope, reference) || hpci_scope_read_import(scope) < 0)
        return NULL;
    HPCI_EACH(definition, &scope->imported.all)
        if (defines(definition, reference) && fits(scope, definition))
            return definition;
    return NULL;
}

static const struct hpci_definition *find_in_files(struct hpci_scope *scope,
                                                   const struct reference *reference, uint32_t top)
{
    const struct hpci_definition *found = NULL;

    HPCI_EACH(definition, &scope->definitions.all)
        if (defines(definition, reference) && definition->layer <= top &&
            (!found || definition->layer > found->layer) && fits(scope, definition))
            found = definition;
    return found ? found : find_imported(scope, reference);
}

/* Sets *own instead if the name is an input's or a named event's. */
static const struct hpci_definition *find(struct hpci_scope *scope,
                                          const struct reference *reference, int *own)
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
    return find_in_files(scope, reference, top);
}

const struct hpci_definition *hpci_scope_find(struct hpci_scope *scope, const char *name,
                                              const char **modifiers)
{
    struct reference reference;
    int own = -1;

    refer(&reference, name, "");
    *modifiers = name + reference.length + (name[reference.length] == ':');
    return find(scope, &reference, &own);
}

void hpci_scope_describe(const struct hpci_scope *scope, const struct hpci_definition *definition,
                         const char **unit, const char **description)
{
    *unit = definition->unit;
    *description = definition->description;
    HPCI_EACH(other, &owner(scope, definition)->all) {
        if (other->hash != definition->hash || other->layer != definition->layer ||
            !hpci_same_name(other->name, definition->name))
            continue;
        *unit = **unit ? *unit : other->unit;
        *description = **description ? *description : other->description;
    }
}

static int reject_cycle(const struct hpci_expansion_step *frame,
                        const struct hpci_definition *definition)
{
    hpci_fail(ELOOP, "%s", definition->name);
    for (;; frame = frame->outer) {
        hpci_fail(ELOOP, "%s -> %s", frame->definition->name, hpc_last_error());
        if (frame->definition == definition)
            break;
    }
    return hpci_fail(ELOOP, "%s is defined in terms of itself (%.800s); break the cycle",
                     definition->name, hpc_last_error());
}

static int add_from_formula(struct hpci_parse_context *context, const char *name,
                            struct hpci_program *program)
{
    const struct hpci_definition *chosen = NULL;

    return hpci_scope_add_name((struct hpci_scope *)context, name, program, &chosen);
}

static int add_formula(struct hpci_scope *scope, const struct hpci_definition *definition,
                       const char *modifiers, struct hpci_program *program)
{
    const struct hpci_expansion_step frame = {definition, modifiers, scope->frame};

    for (const struct hpci_expansion_step *outer = frame.outer; outer; outer = outer->outer)
        if (outer->definition == definition)
            return reject_cycle(frame.outer, definition);
    scope->context.add_name = add_from_formula;
    scope->context.folds_choices = !scope->leaves.measured_earlier;
    scope->frame = &frame;
    hpci_buffer_text(&program->text, frame.outer ? "(" : "");
    const int status = hpci_parse_formula(&scope->context, definition->statement,
                                          definition->body - definition->statement, program);
    hpci_buffer_text(&program->text, frame.outer ? ")" : "");
    scope->frame = frame.outer;
    return status;
}

static bool is_pmu(struct hpci_host *host, const char *text, size_t length)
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
    const struct reference reference = {name, length, hpci_definition_hash(name, length), "", ""};
    const struct hpci_definition *const found =
        hpci_is_vendor_name(name, length) ? find_in_files(scope, &reference, HPCI_LIST_LAYER)
                                          : NULL;

    return found && found->layer && found->kind == HPCI_DEFINES_EVENT && found->version > 1 ? found
                                                                                            : NULL;
}

/* The defined event in PMU/NAME,TERMS/ or NAME/TERMS/, or NULL. */
static const struct hpci_definition *find_in_spelling(struct hpci_scope *scope, const char *text)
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
    return found || is_pmu(&scope->leaves.host, text, open - text)
               ? found
               : find_term(scope, text, open - text);
}

/* Appends the spelling, or what it stands for if it has a defined event other than `self`. */
static int respell(struct hpci_scope *scope, const struct hpci_definition *self, const char *text,
                   struct hpci_buffer *spellings)
{
    const struct hpci_definition *const event = find_in_spelling(scope, text);

    if (event && event != self)
        return hpci_imported_respell(event, text, spellings);
    hpci_buffer_printf(spellings, "%s%s", spellings->size ? "+" : "", text);
    return hpci_buffer_status(spellings);
}

/* Whether `event NAME = OTHER` renames what a file defines, as it may from version 2 on. */
static bool renames_definition(struct hpci_scope *scope, const struct hpci_definition *alias)
{
    struct reference reference;

    refer(&reference, alias->body, "");
    if (hpci_dotted_name_length(alias->body) != reference.length || defines(alias, &reference))
        return false;
    HPCI_EACH(other, &scope->definitions.all)
        if (alias->version > 1 && other->layer <= alias->layer && defines(other, &reference))
            return true;
    const struct hpci_definition *const found = find_in_files(scope, &reference, HPCI_LIST_LAYER);
    return alias->layer && found && found->layer == HPCI_IMPORTED_LAYER;
}

static int add_renamed(struct hpci_scope *scope, const struct hpci_definition *alias,
                       const char *modifiers, struct hpci_program *program)
{
    const size_t before = program->operations.count;
    const int status = add_formula(scope, alias, modifiers, program);

    if (status < 0 || (program->operations.count == before + 1 &&
                       program->operations.items[before].code == HPCI_OP_INPUT))
        return status;
    return hpci_fail(EINVAL, "%s is a formula here, not one event; ask for it by that name",
                     alias->body);
}

static int add_alias(struct hpci_scope *scope, const struct hpci_definition *alias,
                     const char *modifiers, struct hpci_program *program)
{
    if (renames_definition(scope, alias))
        return add_renamed(scope, alias, modifiers, program);
    if (!alias->layer || alias->layer == HPCI_IMPORTED_LAYER || scope->leaves.measured_earlier)
        return hpci_leaves_add_alias(&scope->leaves, alias->name, alias->body, modifiers, program);
    struct hpci_buffer spellings = {0};
    char *const body = strdup(alias->body);
    int status = body ? 0 : hpci_fail_memory();
    for (char *rest = body, *piece; status == 0 && (piece = strsep(&rest, "+"));)
        status = respell(scope, alias, hpci_trim(piece), &spellings);
    if (status == 0)
        status = hpci_leaves_add_alias(&scope->leaves, alias->name, hpci_buffer_string(&spellings),
                                       modifiers, program);
    hpci_buffer_free(&spellings);
    free(body);
    return status;
}

static int add_by_kind(struct hpci_scope *scope, const struct hpci_definition *definition,
                       const char *modifiers, struct hpci_program *program)
{
    switch (definition->kind) {
    case HPCI_DEFINES_FORMULA:
        return add_formula(scope, definition, modifiers, program);
    case HPCI_DEFINES_EVENT:
        return add_alias(scope, definition, modifiers, program);
    case HPCI_DEFINES_SET:
        return hpci_fail(EINVAL, "%s is a set of columns, not a value; use one of %.200s",
                         definition->name, definition->body);
    default:
        return hpci_fail(ENOENT, "%s", definition->body);
    }
}

int hpci_scope_charge(struct hpci_scope *scope, const struct hpci_definition *definition)
{
    scope->spent.bytes += strlen(definition->statement);
    if (scope->spent.bytes <= (size_t)MAX_MEBIBYTES << 20)
        return 0;
    return hpci_fail(E2BIG, "the shortcuts, written out, come to more than %d MiB in all",
                     MAX_MEBIBYTES);
}

int hpci_scope_add_definition(struct hpci_scope *scope, const struct hpci_definition *definition,
                              const char *modifiers, struct hpci_program *program)
{
    scope->located = false;
    int status = hpci_scope_charge(scope, definition);

    if (status == 0)
        status = add_by_kind(scope, definition, modifiers, program);
    if (status == 0 || status == -ENOENT || scope->located || !definition->layer ||
        definition->layer == HPCI_LIST_LAYER)
        return status;
    scope->located = true;
    return hpci_fail_context(status, "%s:%u", definition->file, definition->line);
}

/* Tries the definitions of the name in the layer of *chosen, from that one on, until the machine
 * has the events of one. */
static int add_first_that_works(struct hpci_scope *scope, const struct reference *reference,
                                struct hpci_program *program, const struct hpci_definition **chosen)
{
    const struct hpci_definition *const first = *chosen;
    const struct hpci_definition *const end =
        owner(scope, first)->all.items + owner(scope, first)->all.count;
    const struct hpci_program before = *program;
    int status = -ENOENT;
    int tried = 0;

    for (const struct hpci_definition *next = first; next < end && next->layer == first->layer;
         next++) {
        if (!defines(next, reference) || !fits(scope, next))
            continue;
        tried++;
        status = hpci_scope_add_definition(scope, next, reference->modifiers, program);
        if (status != -ENOENT) {
            *chosen = next;
            return status;
        }
        program->operations.count = before.operations.count;
        program->depth = before.depth;
        hpci_buffer_truncate(&program->text, before.text.size);
        if (next->kind == HPCI_DEFINES_UNAVAILABLE)
            break;
    }
    if (scope->leaves.measured_earlier && tried > 1)
        return hpci_fail(ENOENT, "the events for %s were not measured; ask for it in the next run",
                         first->name);
    return status;
}

static int reject_foreign(struct hpci_scope *scope, const struct hpci_definition *definition)
{
    struct hpci_host *const host = &scope->leaves.host;

    if (definition->layer || !hpci_host_lacks_counters(host))
        return hpci_fail(ENOENT,
                         "%s is defined only for other machines, and this CPU is %s; add a "
                         "definition to a shortcut file",
                         definition->name, hpci_host_identity(host)->id);
    const int status = hpci_explain_no_counters();
    return scope->frame ? status : hpci_fail_context(status, "%s", definition->name);
}

static int reject_unknown(struct hpci_scope *scope, const struct reference *reference)
{
    const struct hpci_definition *const current = scope->frame ? scope->frame->definition : NULL;
    const bool here = !scope->leaves.measured_earlier;
    struct hpci_nearest nearest = {.wanted = reference->text};

    if (current && defines(current, reference) && here)
        return reject_cycle(scope->frame, current);
    if (current && here && is_pmu(&scope->leaves.host, reference->text, strlen(reference->text)))
        return hpci_fail(EINVAL, "%s is a PMU; in a formula its events go in braces, as {%s/.../}",
                         reference->text, reference->text);
    HPCI_EACH(definition, &scope->definitions.all) {
        if (here && defines(definition, reference))
            return reject_foreign(scope, definition);
        if (definition != current && (here || !current))
            hpci_nearest_offer(&nearest, definition->name);
    }
    HPCI_EACH(formula, &scope->list_formulas)
        if (formula != current)
            hpci_nearest_offer(&nearest, formula->name);
    HPCI_EACH(definition, &scope->imported.all)
        if (here)
            hpci_nearest_offer(&nearest, definition->name);
    const int status = hpci_leaves_unknown(&scope->leaves, &nearest);
    if (here && !scope->imported.all.count && may_be_imported(scope, reference) &&
        !hpci_name_starts_with(reference->text, "PAPI_"))
        return hpci_fail(-status,
                         "%s (`monster import FOLDER` adds the vendor's events and metrics)",
                         hpc_last_error());
    if (current && !nearest.count && strchr(reference->text, '-') && here)
        return hpci_fail(-status, "%s (to subtract, put spaces around the '-')", hpc_last_error());
    return status;
}

static int add_respelt(struct hpci_scope *scope, const struct hpci_definition *event,
                       const struct reference *reference, struct hpci_program *program)
{
    struct hpci_buffer spellings = {0};
    int status = hpci_imported_respell(event, reference->text, &spellings);
    const bool named = hpci_name_contains(reference->text, "name=");

    if (status == 0 && named && strchr(spellings.data, '+'))
        status = hpci_fail(EINVAL, "with name=, choose one core type, as in cpu_core/%s,name=a/",
                           event->name);
    else if (status == 0 && named)
        status = hpci_leaves_add(&scope->leaves, spellings.data, reference->inherited, program);
    else if (status == 0)
        status = hpci_leaves_add_alias(&scope->leaves, reference->text, spellings.data,
                                       reference->inherited, program);
    hpci_buffer_free(&spellings);
    return status;
}

/* A name that no file defines. */
static int add_leaf(struct hpci_scope *scope, const struct reference *reference,
                    struct hpci_program *program)
{
    const struct hpci_definition *const event = find_in_spelling(scope, reference->text);

    if (event)
        return add_respelt(scope, event, reference, program);
    int status = may_be_imported(scope, reference) ? hpci_scope_read_import(scope) : 0;
    if (status == 0)
        status = hpci_leaves_add(&scope->leaves, reference->text, reference->inherited, program);
    return status == HPCI_NOT_MINE ? reject_unknown(scope, reference) : status;
}

int hpci_scope_add_name(struct hpci_scope *scope, const char *name, struct hpci_program *program,
                        const struct hpci_definition **chosen)
{
    struct reference reference;
    int own = -1;

    *chosen = NULL;
    if (++scope->spent.names > MAX_NAMES)
        return hpci_fail(E2BIG, "the shortcuts refer to more than %d names in all", MAX_NAMES);
    refer(&reference, name, scope->frame ? scope->frame->modifiers : "");
    *chosen = find(scope, &reference, &own);
    if (own >= 0)
        return hpci_program_add_input(program, own);
    if (*chosen && (*chosen)->layer == HPCI_LIST_LAYER)
        return hpci_scope_add_definition(scope, *chosen, reference.modifiers, program);
    if (*chosen)
        return add_first_that_works(scope, &reference, program, chosen);
    return add_leaf(scope, &reference, program);
}

void hpci_scope_free(struct hpci_scope *scope)
{
    HPCI_ARRAY_FREE(&scope->list_formulas);
    hpci_map_free(&scope->verdicts);
    hpci_leaves_free(&scope->leaves);
    hpci_definitions_free(&scope->definitions);
    hpci_definitions_free(&scope->imported);
}
