/* Files from the servers in DEBUGINFOD_URLS. The client library is loaded only on request: it
 * brings in an HTTP stack, which would slow every start. */
#ifndef SHIKARI_SYMBOLS_DEBUGINFOD_H
#define SHIKARI_SYMBOLS_DEBUGINFOD_H

#include <stddef.h>
#include <stdint.h>

enum fetched {
    FETCH_DEBUG_FILE,
    FETCH_BINARY,
};

/* Fails if there is no server to ask, or no library to ask it with. */
int fetch_check(void);

/* Returns a descriptor, or a negative errno. */
int fetch_file(enum fetched what, const uint8_t *build_id, size_t size);

#endif
