/* A list compiled into columns, each a program over a scope's leaves. */
#ifndef HPCI_FORMULA_COLUMN_LIST_H
#define HPCI_FORMULA_COLUMN_LIST_H

#include "formula/scope.h"

struct hpci_draft {
    char *name;
    const char *unit; /* these two last as long as the scope; "" if no shortcut gives them */
    const char *description;
    bool is_formula; /* or else its program is one input */
    size_t group;    /* from 1 for each {group} of the list; otherwise 0 */
    size_t set;      /* likewise for each set that the list names */
    bool packed;     /* its program numbers members now; see packing.h */
    char *absent;    /* why the program is empty */
    struct hpci_program program;
};

/* A zeroed column list is empty. */
struct hpci_column_list {
    HPCI_ARRAY(struct hpci_draft) drafts;
    size_t group_count;
    size_t set_count;
    bool allow_absent;
};

/* Free the column list whether or not this succeeds. */
int hpci_column_list_compile(struct hpci_column_list *columns, struct hpci_scope *scope,
                             const char *what);
void hpci_draft_free(struct hpci_draft *draft);
void hpci_column_list_free(struct hpci_column_list *columns);

#endif
