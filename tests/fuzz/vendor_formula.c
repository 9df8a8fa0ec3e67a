/* A vendor's formula. Whatever converts must be a formula that the library can read. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "formula/parser.h"
#include "monster/import/expression.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int write_name(void *context, const char *name, struct hpci_buffer *out)
{
    (void)context;
    if (*name == 'x' || *name == 'y')
        return hpci_fail(*name == 'x' ? ENOENT : EXPRESSION_UNMEASURED, "there is no %s", name);
    hpci_buffer_text(out, *name == '#' ? "1" : "{event}");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *const text = strndup((const char *)data, size);
    struct hpci_buffer formula = {0};

    if (text &&
        expression_convert(text, &(struct expression_names){write_name, NULL}, &formula) == 0 &&
        hpci_check_formula(hpci_buffer_string(&formula), 0) == -EINVAL)
        abort();
    hpci_buffer_free(&formula);
    free(text);
    return 0;
}
