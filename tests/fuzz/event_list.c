/* A list of events, shortcuts and formulas. Nothing is opened. */
#include "formula/plan.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *const what = strndup((const char *)data, size);
    struct hpci_plan *const plan =
        hpci_plan_new(what ? what : "", &(struct hpci_plan_opts){.allow_absent = size % 2});

    if (plan) {
        struct hpc_value *const events = calloc(plan->event_count + 1, sizeof *events);
        struct hpc_value columns[4];
        if (events)
            hpci_plan_evaluate(plan, events, 1, columns, 4);
        free(events);
    }
    hpci_plan_free(plan);
    free(what);
    return 0;
}
