/* A formula. One that compiles must give the same value when its own text is compiled. */
#include "base/buffer.h"

#include <hpc/formula.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *const names[] = {"a", "b", "cycles", "instructions", "msr/tsc/"};
static const struct hpc_value inputs[] = {
    {.value = 2}, {.value = 0}, {.value = 30}, {.value = 7}, {.value = 1e9}};

static hpc_formula *run(const char *text, size_t size, struct hpc_value *value)
{
    const struct hpc_formula_opts opts = {.size = sizeof opts, .inputs = names, .input_count = 5};
    struct hpci_buffer what = {0};

    hpci_buffer_text(&what, "x=");
    hpci_buffer_add(&what, text, size);
    hpc_formula *const formula = hpc_formula_compile(hpci_buffer_string(&what), &opts);
    if (formula)
        hpc_formula_evaluate(formula, inputs, 3, value, 1);
    hpci_buffer_free(&what);
    return formula;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct hpc_value first = {0};
    struct hpc_value second = {0};
    hpc_formula *const formula = run((const char *)data, size, &first);

    if (!formula)
        return 0;
    const char *const text = hpc_formula_text(formula, 0);
    hpc_formula *const again = run(text, strlen(text), &second);
    if (!again || (first.value != second.value && !(isnan(first.value) && isnan(second.value))))
        abort();
    hpc_formula_free(again);
    hpc_formula_free(formula);
    return 0;
}
