/* Allocation for tables that a profile cannot do without. None of these returns NULL: out of
 * memory, they say so and end the program with the status of a failed tool. What a recorder has
 * flushed by then stays readable. */
#ifndef SHIKARI_STORE_MEMORY_H
#define SHIKARI_STORE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

void *new_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *new_copy(const void *items, size_t count, size_t size) __attribute__((returns_nonnull));

#define NEW_ARRAY(type, count) ((type *)new_zeroed((count), sizeof(type)))

#endif
