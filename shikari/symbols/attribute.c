#include "shikari/symbols/attribute.h"

#include <dwarf.h>
#include <string.h>

enum {
    MAX_REFERENCES = 16 /* they may form a loop */
};

/* libdw would look for the target of DWARF 5's supplementary forms in the referring file. */
static Dwarf_Die *follow(Dwarf_Attribute *reference, Dwarf_Die *target)
{
    if (reference->form != DW_FORM_ref_sup4 && reference->form != DW_FORM_ref_sup8)
        return dwarf_formref_die(reference, target);
    Dwarf_Off offset = 0;
    memcpy(&offset, reference->valp, reference->form == DW_FORM_ref_sup4 ? 4 : 8);
    return dwarf_offdie(dwarf_getalt(dwarf_cu_getdwarf(reference->cu)), offset, target);
}

Dwarf_Attribute *attribute_find(Dwarf_Die *entry, unsigned name, Dwarf_Attribute *found)
{
    /* A split unit takes attributes from its skeleton, which only libdw can reach. */
    if (dwarf_tag(entry) == DW_TAG_compile_unit)
        return dwarf_attr_integrate(entry, name, found);
    Dwarf_Die at = *entry;
    for (int followed = 0; !dwarf_attr(&at, name, found); followed++)
        if (followed == MAX_REFERENCES ||
            !(dwarf_attr(&at, DW_AT_abstract_origin, found) ||
              dwarf_attr(&at, DW_AT_specification, found)) ||
            !follow(found, &at))
            return NULL;
    return found;
}

const char *attribute_text(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(attribute_find(entry, name, &attribute));
}

uint32_t attribute_number(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(attribute_find(entry, name, &attribute), &number);
    return (uint32_t)number;
}
