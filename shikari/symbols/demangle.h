/* From a linker's name for a function to the programmer's. */
#ifndef SHIKARI_SYMBOLS_DEMANGLE_H
#define SHIKARI_SYMBOLS_DEMANGLE_H

#include "base/buffer.h"

/* Whether the symbol begins as those of C++, Rust and D do. */
bool is_mangled(const char *symbol);

/* Appends the name, demangled if it is mangled. Symbol versions are dropped, and so are the
 * suffixes of a compiler's copies and parts (.cold, .isra.0), which belong to their function. */
void demangle(struct hpci_buffer *out, const char *symbol);

#endif
