#include "base/buffer.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"

static bool make_room(struct hpci_buffer *buffer, size_t more)
{
    if (!buffer->failed &&
        hpci_array_reserve(&buffer->data, &buffer->capacity, buffer->size + more + 1, 1) < 0)
        buffer->failed = true;
    return !buffer->failed;
}

void hpci_buffer_add(struct hpci_buffer *buffer, const void *bytes, size_t size)
{
    if (!make_room(buffer, size))
        return;
    if (size)
        memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void hpci_buffer_text(struct hpci_buffer *buffer, const char *text)
{
    hpci_buffer_add(buffer, text, strlen(text));
}

void hpci_buffer_char(struct hpci_buffer *buffer, char character)
{
    hpci_buffer_add(buffer, &character, 1);
}

void hpci_buffer_repeat(struct hpci_buffer *buffer, const char *text, size_t times)
{
    while (times--)
        hpci_buffer_text(buffer, text);
}

void hpci_buffer_vprintf(struct hpci_buffer *buffer, const char *format, va_list arguments)
{
    for (size_t wanted = 64; make_room(buffer, wanted);) {
        const size_t room = buffer->capacity - buffer->size;
        va_list copy;

        va_copy(copy, arguments);
        const int length = hpci_vsnprintf(buffer->data + buffer->size, room, format, copy);
        va_end(copy);
        if (length >= 0 && (size_t)length < room) {
            buffer->size += (size_t)length;
            return;
        }
        buffer->data[buffer->size] = '\0';
        buffer->failed = length < 0;
        wanted = (size_t)length;
    }
}

void hpci_buffer_printf(struct hpci_buffer *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    hpci_buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

const char *hpci_buffer_string(const struct hpci_buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

int hpci_buffer_status(const struct hpci_buffer *buffer)
{
    return buffer->failed ? hpci_fail_memory() : 0;
}

char *hpci_buffer_take(struct hpci_buffer *buffer)
{
    hpci_buffer_add(buffer, "", 0);
    char *const text = buffer->failed ? NULL : buffer->data;
    if (text)
        buffer->data = NULL;
    else
        hpci_fail_memory();
    hpci_buffer_free(buffer);
    return text;
}

void hpci_buffer_truncate(struct hpci_buffer *buffer, size_t size)
{
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = '\0';
    }
}

void hpci_buffer_free(struct hpci_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct hpci_buffer){0};
}
