/* Allocation for tables that a profile cannot do without. None of these returns NULL: out of
 * memory, they say so and end the program with the status of a failed tool. What a recorder has
 * flushed by then stays readable. */
#ifndef SHIKARI_STORE_MEMORY_H
#define SHIKARI_STORE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

void *new_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *new_copy(const void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* Makes room for one more item after `count`. The capacity follows from the count, so the array
 * must have been grown by this function alone, from NULL. */
void *with_room(void *items, uint32_t count, size_t size) __attribute__((returns_nonnull));

#define NEW_ARRAY(type, count) ((type *)new_zeroed((count), sizeof(type)))

/* Appends the value that follows `count`. */
#define APPEND(items, count, ...)                                                                  \
    ((items) = with_room((items), (count), sizeof *(items)), (items)[count] = (__VA_ARGS__),       \
     (count)++)

#endif
