/* Reading and writing the big-endian numbers of a class file, and the names of its attributes. */
#ifndef SHIKARI_RECORD_JAVA_AGENT_CLASS_BYTES_H
#define SHIKARI_RECORD_JAVA_AGENT_CLASS_BYTES_H

#include <stdint.h>
#include <string.h>

#include "base/buffer.h"

/* Past its end an input gives zeros, and remembers that it did. */
struct class_input {
    const uint8_t *at;
    size_t left;
    bool failed;
};

/* The contents of each entry of a constant pool, without its tag or a text's length. */
struct constant_pool {
    struct class_input *items;
    uint32_t count;
};

static inline struct class_input take_bytes(struct class_input *in, size_t size)
{
    const struct class_input part = {in->at, size, false};

    if (size > in->left) {
        *in = (struct class_input){.at = in->at, .failed = true};
        return *in;
    }
    in->at += size;
    in->left -= size;
    return part;
}

static inline uint32_t take_number(struct class_input *in, size_t width)
{
    const struct class_input bytes = take_bytes(in, width);
    uint32_t value = 0;

    for (size_t i = 0; i < bytes.left; i++)
        value = value << 8 | bytes.at[i];
    return value;
}

static inline void put_bytes(struct hpci_buffer *out, struct class_input bytes)
{
    hpci_buffer_add(out, bytes.at, bytes.left);
}

/* Overwrites a number that was put at `offset`. */
static inline void set_number(struct hpci_buffer *out, size_t offset, size_t width, size_t value)
{
    for (size_t i = width; i-- && !out->failed; value >>= 8)
        out->data[offset + i] = (char)value;
}

/* Returns its offset. */
static inline size_t put_number(struct hpci_buffer *out, size_t width, size_t value)
{
    const size_t offset = out->size;

    hpci_buffer_add(out, &(uint32_t){0}, width);
    set_number(out, offset, width, value);
    return offset;
}

static inline uint32_t copy_number(struct hpci_buffer *out, struct class_input *in, size_t width)
{
    const uint32_t value = take_number(in, width);

    put_number(out, width, value);
    return value;
}

/* Fills in the four bytes at `offset` with the size of all that was put after them. */
static inline void set_size(struct hpci_buffer *out, size_t offset)
{
    set_number(out, offset, 4, out->size - offset - 4);
}

static inline bool constant_is(const struct constant_pool *pool, uint32_t index, const char *text)
{
    return index < pool->count && pool->items[index].left == strlen(text) &&
           memcmp(pool->items[index].at, text, strlen(text)) == 0;
}

#endif
