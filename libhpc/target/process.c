#include "target/process.h"

#include "base/procfs.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

int hpci_process_launched_under(int pid)
{
    static const char prefix[] = HPCI_TARGET_VARIABLE "=";
    struct hpci_buffer variables = {0};
    int root = 0;

    hpci_proc_load(hpci_proc_live_id(pid), 0, "environ", &variables);
    for (size_t at = 0; !root && at < variables.size; at += strlen(variables.data + at) + 1)
        if (hpci_starts_with(variables.data + at, prefix))
            root = (int)strtol(variables.data + at + strlen(prefix), NULL, 10);
    hpci_buffer_free(&variables);
    return root;
}
