#include "formula/definitions.h"

#include "base/text.h"

uint32_t hpci_definition_hash(const char *name, size_t length)
{
    uint32_t hash = 0;

    while (length--)
        hash = hash * 131 + (uint8_t)hpci_lower(*name++);
    return hash;
}

void hpci_definitions_free(struct hpci_definitions *definitions)
{
    HPCI_ARRAY_FREE(&definitions->all);
    hpci_intern_free(&definitions->texts);
    *definitions = (struct hpci_definitions){0};
}
