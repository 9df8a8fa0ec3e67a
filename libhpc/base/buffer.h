/* Bytes or text built up in memory. A zeroed buffer is empty. A failed allocation is remembered,
 * so a writer appends freely and asks hpci_buffer_status() once. */
#ifndef HPC_BASE_BUFFER_H
#define HPC_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

struct hpci_buffer {
    char *data; /* NULL, or `size` bytes and a NUL */
    size_t size;
    size_t capacity;
    bool failed;
};

void hpci_buffer_add(struct hpci_buffer *buffer, const void *bytes, size_t size);
void hpci_buffer_text(struct hpci_buffer *buffer, const char *text);
void hpci_buffer_char(struct hpci_buffer *buffer, char character);
void hpci_buffer_repeat(struct hpci_buffer *buffer, const char *text, size_t times);

/* Formats in the C locale, whatever the program's is. */
void hpci_buffer_printf(struct hpci_buffer *buffer, const char *format, ...) HPCI_PRINTF(2, 3);
void hpci_buffer_vprintf(struct hpci_buffer *buffer, const char *format, va_list arguments)
    HPCI_PRINTF(2, 0);

/* Never NULL. */
const char *hpci_buffer_string(const struct hpci_buffer *buffer);

/* 0 or -ENOMEM. */
int hpci_buffer_status(const struct hpci_buffer *buffer);

/* Hands the text to the caller to free, and empties the buffer. NULL when out of memory. */
char *hpci_buffer_take(struct hpci_buffer *buffer);

/* Keeps the first `size` bytes, and the memory. */
void hpci_buffer_truncate(struct hpci_buffer *buffer, size_t size);
void hpci_buffer_free(struct hpci_buffer *buffer);

#endif
