/* Tells a Python interpreter by the symbols that it exports. */
#ifndef SHIKARI_SYMBOLS_PYTHON_H
#define SHIKARI_SYMBOLS_PYTHON_H

#include "shikari/store/catalog.h"
#include "shikari/symbols/binary.h"

enum python_kind {
    PYTHON_NONE = 1,
    PYTHON_WITHOUT_TRAMPOLINE,
    PYTHON_WITH_TRAMPOLINE, /* it can run each function through a few instructions of its own */
};

/* The name of each such trampoline begins with this. */
#define PYTHON_PREFIX "py::"

enum python_kind python_kind_of(struct binary *binary);

/* After naming: says why an interpreter that ran did not name its functions. */
void python_warn(const struct binaries *set, const struct catalog *catalog,
                 void (*warn)(void *context, const char *sentence), void *context);

#endif
