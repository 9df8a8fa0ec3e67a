/* The attributes of a DWARF entry, with those that it takes from its origin or declaration. */
#ifndef SHIKARI_SYMBOLS_ATTRIBUTE_H
#define SHIKARI_SYMBOLS_ATTRIBUTE_H

#include <elfutils/libdw.h>
#include <stdint.h>

/* Each gives NULL or 0 if there is no such attribute. */
Dwarf_Attribute *attribute_find(Dwarf_Die *entry, unsigned name, Dwarf_Attribute *found);
const char *attribute_text(Dwarf_Die *entry, unsigned name);
uint32_t attribute_number(Dwarf_Die *entry, unsigned name);

#endif
