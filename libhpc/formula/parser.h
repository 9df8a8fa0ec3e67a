/* The syntax of formulas. */
#ifndef HPCI_FORMULA_PARSER_H
#define HPCI_FORMULA_PARSER_H

#include "formula/program.h"

enum {
    HPCI_MAX_NESTING = 100
};

/* What the parser does not know: the meaning of names. */
struct hpci_parse_context {
    /* Adds the operations of one value to the program. */
    int (*add_name)(struct hpci_parse_context *context, const char *name,
                    struct hpci_program *program);
    int nesting;        /* shared with the formulas that add_name parses in its turn */
    bool folds_choices; /* see hpci_program_add_choice() */
};

/* Adds the formula that starts at text + offset. A syntax error gives its column in the text. */
int hpci_parse_formula(struct hpci_parse_context *context, const char *text, size_t offset,
                       struct hpci_program *program);

/* Checks the syntax alone. */
int hpci_check_formula(const char *text, size_t offset);

/* The length of the [A-Za-z_][A-Za-z0-9_-]* at the start of the text. */
size_t hpci_name_length(const char *text);

/* The same with dots too, which a file may define because vendors' names have them. */
size_t hpci_dotted_name_length(const char *text);

/* Whether the name is a word of the language, and so cannot be defined. */
bool hpci_is_keyword(const char *name);

#endif
