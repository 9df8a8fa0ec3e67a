/* The argument of --global-key. */
#include "cli/key_name.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct cli_key key;
    if (text && cli_key_parse(text, &key) == 0 && !key.keysym && key.modifiers)
        abort();
    free(text);
    return 0;
}
