/* Growing arrays of any type. A zeroed array is empty. */
#ifndef HPC_BASE_ARRAY_H
#define HPC_BASE_ARRAY_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define HPCI_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declared names. */
#define HPCI_ARRAY(type)                                                                           \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* The same, for a table whose indexes serve as 32-bit ids. HPCI_RESIZE does not take one. */
#define HPCI_ARRAY32(type)                                                                         \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count;                                                                            \
        size_t capacity;                                                                           \
    }

/* Declares `item`, a pointer to each item in turn. Do not grow the array in the loop. */
#define HPCI_EACH(item, array)                                                                     \
    for (__typeof__(*(array)->items) *item = (array)->items;                                       \
         item && item < (array)->items + (array)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* These take a pointer to the array, and evaluate it more than once. They give 0 or -ENOMEM. */
#define HPCI_RESERVE(array, wanted)                                                                \
    hpci_array_reserve(&(array)->items, &(array)->capacity, (wanted), sizeof *(array)->items)

/* Sets the count; items that this adds are zeroed. */
#define HPCI_RESIZE(array, wanted)                                                                 \
    hpci_array_resize(&(array)->items, &(array)->count, &(array)->capacity, (wanted),              \
                      sizeof *(array)->items)

/* Makes room for one more item. It fails before doubling could let the count wrap round. */
#define HPCI_GROW(array)                                                                           \
    HPCI_RESERVE((array), (array)->count < (__typeof__((array)->count))-1 / 2                      \
                              ? (size_t)(array)->count + 1                                         \
                              : SIZE_MAX)

/* Appends a value; a compound literal needs no parentheses. */
#define HPCI_PUSH(array, ...)                                                                      \
    __extension__({                                                                                \
        const int hpci_pushed = (array)->count < (array)->capacity ? 0 : HPCI_GROW(array);         \
        if (hpci_pushed == 0) {                                                                    \
            (array)->items[(array)->count] = (__VA_ARGS__);                                        \
            (array)->count++;                                                                      \
        }                                                                                          \
        hpci_pushed;                                                                               \
    })

#define HPCI_ARRAY_FREE(array)                                                                     \
    (free((void *)(array)->items), (array)->items = NULL, (array)->count = 0, (array)->capacity = 0)

/* `items_at` is the address of the array's pointer. */
int hpci_array_reserve(void *items_at, size_t *capacity, size_t wanted, size_t item_size);
int hpci_array_resize(void *items_at, size_t *count, size_t *capacity, size_t wanted,
                      size_t item_size);

/* qsort that accepts an empty array's NULL. */
void hpci_sort(void *items, size_t count, size_t item_size,
               int (*compare)(const void *, const void *));

/* -1, 0 or 1, for comparison functions. */
#define HPCI_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
