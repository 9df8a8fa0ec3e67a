/* A hash index over an array whose entries begin with their keys. It holds ids alone, so it costs
 * about 8 bytes an entry: a profile has millions of stacks. */
#ifndef SHIKARI_STORE_INDEX_H
#define SHIKARI_STORE_INDEX_H

#include <stddef.h>
#include <stdint.h>

/* As key_size: the entry begins with a pointer to a string, which is the key. */
enum {
    INDEX_STRING_KEY = 0
};

/* Set the two sizes and leave the rest zero. A key holds no padding. */
struct index {
    size_t entry_size, key_size;
    uint32_t *slots; /* an id plus one, or 0 */
    size_t slot_count;
    uint32_t indexed;
};

/* The id of the first entry with the key of `wanted`, or `count` if there is none. Entries that
 * were appended since the last call are indexed first. */
uint32_t index_find(struct index *index, const void *entries, uint32_t count, const void *wanted);

void index_free(struct index *index);

#endif
