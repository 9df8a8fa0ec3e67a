#include "base/value_flags.h"

#include <hpc/common.h>
#include <string.h>

#include "base/array.h"
#include "base/json.h"

static const struct {
    uint32_t flag;
    const char *name;
} names[] = {
    {HPC_VALUE_ESTIMATED, "estimated"},     {HPC_VALUE_USER_ONLY, "user-only"},
    {HPC_VALUE_NOT_COUNTED, "not-counted"}, {HPC_VALUE_MACHINE_WIDE, "machine-wide"},
    {HPC_VALUE_SIMULATED, "simulated"},
};

void hpci_value_flags_text(struct hpci_buffer *out, uint32_t flags)
{
    const char *separator = "";

    for (size_t i = 0; i < HPCI_COUNT_OF(names); i++) {
        if (flags & names[i].flag) {
            hpci_buffer_text(out, separator);
            hpci_buffer_text(out, names[i].name);
            separator = " ";
        }
    }
}

void hpci_value_flags_json(struct hpci_buffer *out, const char *key, uint32_t flags)
{
    hpci_json_array(out, key);
    for (size_t i = 0; i < HPCI_COUNT_OF(names); i++)
        if (flags & names[i].flag)
            hpci_json_string(out, NULL, names[i].name);
    hpci_json_array_end(out);
}

uint32_t hpci_value_flag_named(const char *name)
{
    for (size_t i = 0; name && i < HPCI_COUNT_OF(names); i++)
        if (strcmp(name, names[i].name) == 0)
            return names[i].flag;
    return 0;
}
