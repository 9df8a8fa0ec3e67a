/* Finds functions and libraries by the names and patterns that users type. */
#ifndef SHIKARI_ANALYZE_MATCH_H
#define SHIKARI_ANALYZE_MATCH_H

#include "shikari/store/catalog.h"

/* Each returns a flag for every function of the catalog, to be freed; or NULL, with the nearest
 * names in hpc_last_error(), if nothing matches.
 *
 * A function matches by its exact name or, if none has that name, by its name without the
 * parameter list or by a shell pattern. A library matches by file name or path, by a shell pattern
 * on either, or by its name up to a dot or dash: "libc" is libc.so.6. */
bool *match_functions(const struct catalog *catalog, const char *pattern);
bool *match_libraries(const struct catalog *catalog, const char *pattern);

#endif
