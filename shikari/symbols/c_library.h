/* Recognising the C library by the name of its file. */
#ifndef SHIKARI_SYMBOLS_C_LIBRARY_H
#define SHIKARI_SYMBOLS_C_LIBRARY_H

#include "base/text.h"

/* Before 2.34, glibc's files have its version in their names, and threads start in libpthread. */
static inline bool is_c_library(const char *path)
{
    const char *name = hpci_base_name(path);

    return hpci_starts_with(name, "libc.so") || hpci_starts_with(name, "libc-2.") ||
           hpci_starts_with(name, "libpthread") || hpci_starts_with(name, "ld-musl");
}

#endif
