/* Names of generated code for people. A recording has them as the runtime spelled them, all in the
 * library "[jit]", and formats for programs keep that.
 *
 *     int java.util.HashMap.hash(java.lang.Object)    the same, in the library java.util
 *     JS:*fib /src/app.js:1:13, JS:~fib ...           JS:fib:1:13, in app.js
 *     py::fib:/src/app.py                             py::fib, in app.py
 */
#ifndef SHIKARI_READ_ANALYZE_JIT_NAMES_H
#define SHIKARI_READ_ANALYZE_JIT_NAMES_H

#include "shikari/store/catalog.h"

/* Replaces the functions that have such names. The recorded names go on matching them. */
void jit_names_apply(struct catalog *catalog);

/* Where the function's own name begins in one of Node's, after its tier; or NULL. */
const char *jit_names_after_tier(const char *name);

#endif
