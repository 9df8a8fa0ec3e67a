/* The file in which a JIT compiler lists its code: "START SIZE NAME" a line, in hexadecimal. */
#ifndef SHIKARI_SYMBOLS_PERF_MAP_H
#define SHIKARI_SYMBOLS_PERF_MAP_H

#include "shikari/symbols/symbol_table.h"

#include <stddef.h>

enum {
    PERF_MAP_MAX_BYTES = 256 << 20,
    PERF_MAP_MAX_ENTRIES = 4000000,
    PERF_MAP_MAX_NAME = 4096, /* longer names are cut */
};

/* Takes over `text`, from malloc, which has a NUL after its `size` bytes. Skips lines that make no
 * sense. Where code was replaced, the later line wins. Fails past PERF_MAP_MAX_ENTRIES. */
int perf_map_parse(char *text, size_t size, struct symbol_table *table);

/* Fails unless a process of the user `owner` may have written the file after `since_ns`. */
int jit_file_check(int fd, uint32_t owner, int64_t since_ns);

/* Reads from `fd`, if the file is one that the user `owner` wrote after `since_ns`. */
int perf_map_read(int fd, uint32_t owner, int64_t since_ns, struct symbol_table *table);

#endif
