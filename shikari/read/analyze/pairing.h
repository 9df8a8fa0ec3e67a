/* Decides which functions and libraries of two recordings are the same, across a rebuild. */
#ifndef SHIKARI_READ_ANALYZE_PAIRING_H
#define SHIKARI_READ_ANALYZE_PAIRING_H

#include "shikari/store/catalog.h"

enum side {
    SIDE_OLD,
    SIDE_NEW,
    SIDE_COUNT
};

/* For each side and each of its functions, a number below `count`; equal numbers are a pair. */
struct pairing {
    uint32_t *numbers[SIDE_COUNT];
    uint32_t count;
};

/* Functions pair by name and library. The compiler's suffixes (.constprop.0, .cold, Rust's hash) do
 * not count, nor do a library's version and the name of a binary that only one side has. Functions
 * with no symbol pair by offset in the same build, and otherwise by the likeness of their code. */
void pair_functions(const struct catalog *const catalogs[SIDE_COUNT], struct pairing *pairing);

/* Numbers the functions by their libraries. */
void pair_libraries(const struct catalog *const catalogs[SIDE_COUNT], struct pairing *pairing);

void pairing_free(struct pairing *pairing);

/* The length of a function's name without the compiler's suffixes. */
size_t lasting_name_length(const char *name);

#endif
