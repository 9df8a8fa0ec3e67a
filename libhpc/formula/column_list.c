#include "formula/column_list.h"

#include "formula/limits.h"
#include "formula/list.h"
#include "formula/modelled_time.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_SET_DEPTH = 16
};

/* Where an item stands. */
struct place {
    struct hpci_column_list *columns;
    struct hpci_scope *scope;
    const char *modifiers; /* of the enclosing group or set */
    size_t group;
    size_t set;
    int depth;
};

static int add_item(const struct place *place, const char *item);

/* Takes the draft over, after its program was compiled with `status`. */
static int keep_draft(const struct place *place, struct hpci_draft *draft, const char *name,
                      int status)
{
    struct hpci_column_list *const columns = place->columns;

    if (status == 0)
        status = hpci_use_modelled_time(&draft->program, &place->scope->leaves);
    if (columns->allow_absent && (status == -ENOENT || status == -EACCES)) {
        hpci_program_free(&draft->program);
        draft->absent = strdup(hpc_last_error());
        status = draft->absent ? 0 : hpci_fail_memory();
    }
    draft->name = strdup(name);
    draft->group = place->group;
    draft->set = place->set;
    if (status == 0 && columns->drafts.count == HPCI_MAX_COLUMNS)
        status = hpci_fail(E2BIG, "a set may have at most %d columns", HPCI_MAX_COLUMNS);
    if (status == 0 && draft->name && HPCI_PUSH(&columns->drafts, *draft) == 0)
        return 0;
    hpci_draft_free(draft);
    return status < 0 ? status : hpci_fail_memory();
}

static int add_formula(const struct place *place, const struct hpci_definition *formula)
{
    struct hpci_draft draft = {.unit = "", .description = "", .is_formula = true};
    int status = hpci_check_formula(formula->statement, formula->body - formula->statement);

    if (status == 0) {
        status = hpci_scope_add_definition(place->scope, formula, "", &draft.program);
        if (status < 0 && !place->scope->leaves.measured_earlier)
            hpci_fail_context(status, "%.100s", formula->name);
    }
    return keep_draft(place, &draft, formula->name, status);
}

static int add_name(const struct place *place, const char *name)
{
    struct hpci_draft draft = {.unit = "", .description = ""};
    const struct hpci_leaves *const leaves = &place->scope->leaves;
    const struct hpci_definition *chosen = NULL;
    const size_t events_before = leaves->events.count;
    int status = hpci_scope_add_name(place->scope, name, &draft.program, &chosen);
    const int input = hpci_program_sole_input(&draft.program);

    if (chosen)
        hpci_scope_describe(place->scope, chosen, &draft.unit, &draft.description);
    if (chosen && status < 0)
        hpci_fail_context(status, "%.100s", name);
    /* Afterwards, an event that a file names is an input under another name: a formula. */
    draft.is_formula = chosen ? chosen->kind != HPCI_DEFINES_EVENT || leaves->measured_earlier
                              : status == 0 && input < 0;
    if (status == 0 && place->group && draft.is_formula)
        status = hpci_fail(EINVAL,
                           "%.100s is not an event, and a {group} holds only events; a "
                           "shortcut's events are grouped anyway",
                           name);
    if (status == 0 && !chosen && input >= 0 && (size_t)input >= events_before &&
        !leaves->measured_earlier && leaves->events.items[input].named)
        name = leaves->events.items[input].name;
    return keep_draft(place, &draft, name, status);
}

static int add_members(struct place inner, const char *list, size_t length)
{
    struct hpci_names members;
    int status = hpci_list_split(&members, list, length);

    if (status == 0 && !members.count)
        status = hpci_fail(EINVAL, "a group or set is empty");
    if (status == 0 && ++inner.depth > MAX_SET_DEPTH)
        status = hpci_fail(ELOOP,
                           "the set of %.100s holds itself, or sets are nested more than %d "
                           "deep",
                           list, MAX_SET_DEPTH);
    for (size_t i = 0; i < members.count && status == 0; i++)
        status = add_item(&inner, members.items[i]);
    hpci_names_free(&members);
    return status;
}

/* {a,b}:u */
static int add_group(const struct place *place, const char *item)
{
    const char *const close = strrchr(item, '}');
    struct place inner = *place;

    if (!close)
        return hpci_fail(EINVAL, "the group \"%.100s\" is never closed; add '}'", item);
    if (place->group)
        return hpci_fail(EINVAL, "a group cannot hold another group, as \"%.100s\"", item);
    inner.modifiers = close + 1 + (close[1] == ':');
    if (*inner.modifiers && !hpci_is_modifiers(inner.modifiers))
        return hpci_fail(EINVAL,
                         "only modifiers such as :u may follow the group in \"%.100s\"; a "
                         "formula is written NAME=FORMULA",
                         item);
    inner.modifiers = *inner.modifiers ? inner.modifiers : place->modifiers;
    inner.group = ++place->columns->group_count;
    return add_members(inner, item + 1, close - item - 1);
}

static int add_word(const struct place *place, const char *word)
{
    struct place inner = *place;
    const struct hpci_definition *const set = hpci_scope_find(place->scope, word, &inner.modifiers);

    if (!set || set->kind != HPCI_DEFINES_SET)
        return add_name(place, word);
    inner.set = ++place->columns->set_count;
    int status = hpci_scope_charge(place->scope, set);
    if (status == 0)
        status = add_members(inner, set->body, strlen(set->body));
    if (status == 0 || status == -ENOENT || !set->layer || place->depth)
        return status;
    return hpci_fail_context(status, "%s:%u", set->file, set->line);
}

static int add_item(const struct place *place, const char *item)
{
    char *modified = NULL;

    if (hpci_list_formula_offset(item))
        return hpci_fail(EINVAL,
                         "a group or set cannot hold the formula \"%.100s\"; give it an "
                         "item or a line of its own",
                         item);
    if (*item == '{')
        return add_group(place, item);
    if (!*place->modifiers)
        return add_word(place, item);
    const char *const colon = strrchr(item, ':');
    const bool has_own = colon && hpci_is_modifiers(colon + 1);
    if (asprintf(&modified, "%s%s%s", item, has_own ? "" : ":", place->modifiers) < 0)
        return hpci_fail_memory();
    const int status = add_word(place, modified);
    free(modified);
    return status;
}

/* A formula may use one that comes later in the list. */
static int declare_formulas(struct hpci_scope *scope, const struct hpci_names *items)
{
    for (size_t i = 0; i < items->count; i++) {
        const char *const item = items->items[i];
        const size_t offset = hpci_list_formula_offset(item);
        if (!offset)
            continue;
        const int64_t name = hpci_intern_bytes(&scope->definitions.texts, item, offset - 1);
        if (name < 0)
            return hpci_fail_memory();
        const struct hpci_definition formula = {
            .hash = hpci_definition_hash(item, offset - 1),
            .name = hpci_intern_get(&scope->definitions.texts, name),
            .statement = item,
            .body = item + offset,
            .unit = "",
            .description = "",
            .layer = HPCI_LIST_LAYER,
        };
        if (hpci_is_keyword(formula.name))
            return hpci_fail(EINVAL, "'%s' is a word of the formula language; choose another name",
                             formula.name);
        if (HPCI_PUSH(&scope->list_formulas, formula) < 0)
            return hpci_fail_memory();
    }
    return 0;
}

/* Formulas come last, so that they can use the events that name= terms name. Each is then moved to
 * where its item stood. */
static int add_items(const struct place *place, const struct hpci_names *items)
{
    struct hpci_column_list *const columns = place->columns;
    size_t *const positions = calloc(items->count, sizeof *positions);
    size_t formulas = 0;
    int status = positions ? 0 : hpci_fail_memory();

    for (size_t i = 0; positions && i < items->count && status == 0; i++) {
        if (hpci_list_formula_offset(items->items[i])) {
            positions[formulas] = columns->drafts.count + formulas;
            formulas++;
        } else {
            status = add_item(place, items->items[i]);
        }
    }
    for (size_t i = 0; i < formulas && status == 0; i++) {
        status = add_formula(place, &place->scope->list_formulas.items[i]);
        if (status < 0)
            break;
        struct hpci_draft *const slot = &columns->drafts.items[positions[i]];
        const struct hpci_draft draft = columns->drafts.items[columns->drafts.count - 1];
        memmove(slot + 1, slot, (columns->drafts.count - 1 - positions[i]) * sizeof *slot);
        *slot = draft;
    }
    free(positions);
    return status;
}

int hpci_column_list_compile(struct hpci_column_list *columns, struct hpci_scope *scope,
                             const char *what)
{
    const struct place place = {.columns = columns, .scope = scope, .modifiers = ""};
    struct hpci_names items;
    int status = hpci_list_split(&items, what, strlen(what));

    scope->spent = (struct hpci_effort){0};
    if (status == 0 && !items.count)
        status = hpci_fail(EINVAL, "the list is empty; name an event or a shortcut, such as "
                                   "task-clock");
    else if (status == 0 && (status = declare_formulas(scope, &items)) == 0)
        status = add_items(&place, &items);
    HPCI_ARRAY_FREE(&scope->list_formulas);
    hpci_names_free(&items);
    return status;
}

void hpci_draft_free(struct hpci_draft *draft)
{
    free(draft->name);
    free(draft->absent);
    hpci_program_free(&draft->program);
}

void hpci_column_list_free(struct hpci_column_list *columns)
{
    HPCI_EACH(draft, &columns->drafts)
        hpci_draft_free(draft);
    HPCI_ARRAY_FREE(&columns->drafts);
}
