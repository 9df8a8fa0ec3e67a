/* Names for data: variables by their symbols, and heap blocks by the code that allocated them. */
#ifndef SHIKARI_SYMBOLS_DATA_NAMES_H
#define SHIKARI_SYMBOLS_DATA_NAMES_H

#include "base/buffer.h"
#include "shikari/symbols/binary.h"

/* Appends the variable's name or, where no symbol covers the address, the binary's path. */
void name_variable(struct hpci_buffer *out, struct code_address where);

/* Whether the binary is a language's own library, which allocates on behalf of its callers. */
bool is_runtime_library(const struct binary *binary);
bool is_runtime_path(const char *path);

/* Whether a function that is compiled into the program comes from such a library. */
bool is_runtime_function(const char *function, const char *file);

/* Appends the innermost function of the calls that is of neither kind, if it has a name. */
void name_own_caller(struct hpci_buffer *out, const struct code_address *calls, size_t count);

/* Appends "FUNCTION (FILE:LINE)" for the innermost of the calls that is the program's own. A
 * function that looks like a wrapper of malloc gives "WRAPPER from FUNCTION (FILE:LINE)". */
void name_allocating_caller(struct hpci_buffer *out, const struct code_address *calls,
                            size_t count);

#endif
