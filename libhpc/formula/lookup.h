/* Which definition a name stands for. scope.c writes it out. */
#ifndef HPCI_FORMULA_LOOKUP_H
#define HPCI_FORMULA_LOOKUP_H

#include "formula/scope.h"

/* A name without its modifiers, and those with the ones that it inherits. */
struct hpci_reference {
    const char *text;
    size_t length;
    uint32_t hash;
    const char *inherited;
    char modifiers[HPCI_MODIFIERS_SIZE];
};

void hpci_refer(struct hpci_reference *reference, const char *text, const char *inherited);

/* Whether the definition is of that name, for whatever machine. */
bool hpci_defines(const struct hpci_definition *definition, const struct hpci_reference *reference);

/* Whether the conditions of the definition's section hold. */
bool hpci_lookup_fits(struct hpci_scope *scope, const struct hpci_definition *definition);

/* The definitions among which it is. */
const struct hpci_definitions *hpci_lookup_owner(const struct hpci_scope *scope,
                                                 const struct hpci_definition *definition);

/* Whether the import is searched for the name. */
bool hpci_lookup_may_be_imported(const struct hpci_scope *scope,
                                 const struct hpci_reference *reference);

/* The first definition in the latest layer up to `top` that has one, or else in the import. */
const struct hpci_definition *hpci_lookup_in_files(struct hpci_scope *scope,
                                                   const struct hpci_reference *reference,
                                                   uint32_t top);

/* The same, after the list's formulas. Sets *own instead for an input or a named event. */
const struct hpci_definition *hpci_lookup(struct hpci_scope *scope,
                                          const struct hpci_reference *reference, int *own);

/* Whether the first `length` bytes name a PMU. */
bool hpci_lookup_is_pmu(struct hpci_host *host, const char *text, size_t length);

/* The defined event in PMU/NAME,TERMS/ or NAME/TERMS/, or NULL. */
const struct hpci_definition *hpci_lookup_in_spelling(struct hpci_scope *scope, const char *text);

#endif
