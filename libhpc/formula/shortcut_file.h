/* The format of shortcut files; doc/reference/shortcuts.md specifies it. */
#ifndef HPCI_FORMULA_SHORTCUT_FILE_H
#define HPCI_FORMULA_SHORTCUT_FILE_H

#include "formula/definitions.h"

/* Adds the file's definitions to the last layer. An error names the file and the line. */
int hpci_shortcut_file_parse(struct hpci_definitions *definitions, const char *file,
                             const char *bytes, size_t size);

#endif
