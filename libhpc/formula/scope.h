/* What a name means. In order: a formula of the same list, an input or named event, a shortcut of
 * the latest file that has one for this machine, an imported name, a constant, an event. */
#ifndef HPCI_FORMULA_SCOPE_H
#define HPCI_FORMULA_SCOPE_H

#include "base/map.h"
#include "formula/definitions.h"
#include "formula/leaves.h"
#include "formula/parser.h"

/* The layer of the formulas in the list itself, above every file's. */
#define HPCI_LIST_LAYER UINT32_MAX

/* A definition that is being written out. */
struct hpci_expansion_step {
    const struct hpci_definition *definition;
    const char *modifiers;
    const struct hpci_expansion_step *outer;
};

/* What writing out one list has taken so far. */
struct hpci_effort {
    size_t names, bytes;
};

/* Zero it and load the definitions. */
struct hpci_scope {
    struct hpci_parse_context context; /* first, so that the two share an address */
    struct hpci_definitions definitions;
    struct hpci_definitions imported; /* empty until a name needs them */
    bool import_read;
    struct hpci_leaves leaves;
    HPCI_ARRAY(struct hpci_definition) list_formulas;
    const struct hpci_expansion_step *frame;
    struct hpci_map verdicts; /* on the sections' conditions */
    struct hpci_effort spent;
    bool located; /* the last error already names a file and a line */
};

/* Adds the value of a name, which may end in modifiers, to the program. Sets *chosen to the
 * definition that it used, or to NULL for an event or input. */
int hpci_scope_add_name(struct hpci_scope *scope, const char *name, struct hpci_program *program,
                        const struct hpci_definition **chosen);

int hpci_scope_add_definition(struct hpci_scope *scope, const struct hpci_definition *definition,
                              const char *modifiers, struct hpci_program *program);

/* Fills scope->imported, unless that has been done. */
int hpci_scope_read_import(struct hpci_scope *scope);

/* Counts one more use of the definition's text, and fails past the limit. */
int hpci_scope_charge(struct hpci_scope *scope, const struct hpci_definition *definition);

/* The first definition that a name has for this machine, whether or not its events exist; NULL if
 * it is no shortcut. *modifiers is set to those that the name ends in. */
const struct hpci_definition *hpci_scope_find(struct hpci_scope *scope, const char *name,
                                              const char **modifiers);

/* The definitions of one name in one layer share the first unit and description among them. */
void hpci_scope_describe(const struct hpci_scope *scope, const struct hpci_definition *definition,
                         const char **unit, const char **description);

void hpci_scope_free(struct hpci_scope *scope);

#endif
