/* The vendor's names that `monster import` wrote for this CPU. The file is large, so it is read
 * only when a name that could be in it is asked for. */
#ifndef HPCI_FORMULA_IMPORTED_H
#define HPCI_FORMULA_IMPORTED_H

#include "base/buffer.h"
#include "formula/definitions.h"

/* Whether the first `length` bytes are a name such as the importer writes: with a '_' or a '.'. */
bool hpci_is_vendor_name(const char *name, size_t length);

/* Reads the import for the CPU with this id, or for its model, if there is one. */
int hpci_imported_load(struct hpci_definitions *definitions, const char *cpu_id);

/* Rewrites PMU/NAME,TERMS/ or NAME/TERMS/, in which NAME is the defined event, as the spellings
 * that it stands for, joined by '+'. */
int hpci_imported_respell(const struct hpci_definition *event, const char *text,
                          struct hpci_buffer *spellings);

#endif
