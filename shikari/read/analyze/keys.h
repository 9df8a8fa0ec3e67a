/* Numbers distinct triples 0, 1, 2... in order of arrival, to group things by them. */
#ifndef SHIKARI_READ_ANALYZE_KEYS_H
#define SHIKARI_READ_ANALYZE_KEYS_H

#include "base/array.h"
#include "shikari/store/catalog.h"
#include "shikari/store/index.h"

struct key {
    uint32_t field[3];
};

/* Zeroed, it is empty. */
struct keys {
    HPCI_ARRAY32(struct key) all;
    struct index index;
};

uint32_t keys_add(struct keys *keys, uint32_t a, uint32_t b, uint32_t c);
void keys_free(struct keys *keys);

/* For each binary, the first that has its library's name. The caller frees it. */
uint32_t *first_binary_of_each_name(const struct catalog *catalog);

/* For each site, the first function with the same library name, name and file as its own. */
uint32_t *first_function_of_each_site(const struct catalog *catalog);

#endif
