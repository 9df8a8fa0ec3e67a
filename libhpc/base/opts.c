#include "base/opts.h"

#include <stdint.h>
#include <string.h>

#include "base/error.h"

enum {
    LARGEST_OPTIONS = 4096
};

int hpci_opts_copy(void *ours, size_t our_size, const void *theirs)
{
    const uint8_t *const bytes = theirs;
    size_t their_size;

    memset(ours, 0, our_size);
    if (!theirs)
        return 0;
    memcpy(&their_size, theirs, sizeof their_size);
    if (their_size < sizeof their_size || their_size > LARGEST_OPTIONS)
        return hpci_fail(EINVAL, "the options' size is %zu; set .size to sizeof the struct",
                         their_size);
    for (size_t i = our_size; i < their_size; i++)
        if (bytes[i])
            return hpci_fail(E2BIG, "an option is set that libhpc " PACKAGE_VERSION
                                    " does not know; upgrade the library");
    memcpy(ours, theirs, their_size < our_size ? their_size : our_size);
    return 0;
}
