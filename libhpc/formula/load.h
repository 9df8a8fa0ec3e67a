/* Which shortcut files are read, and in what order. */
#ifndef HPCI_FORMULA_LOAD_H
#define HPCI_FORMULA_LOAD_H

#include "formula/definitions.h"

/* The built-in files, the user's usual ones, and then `extra_file` if it is not NULL. Free the
 * definitions whether or not this succeeds. */
int hpci_definitions_load(struct hpci_definitions *definitions, const char *extra_file);

/* Reads one more file, as the next layer. An empty or NULL path is no file. */
int hpci_definitions_add_file(struct hpci_definitions *definitions, const char *path);

#endif
