/* An import as a shortcut file. */
#ifndef MONSTER_IMPORT_WRITE_H
#define MONSTER_IMPORT_WRITE_H

#include "monster/import/import.h"

#define IMPORT_FIRST_LINE "# Written by monster import, which will replace it whole.\n"

void import_write(const struct import *import, struct hpci_buffer *out);

#endif
