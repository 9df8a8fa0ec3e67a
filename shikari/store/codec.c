#include "shikari/store/codec.h"

#include "base/leb128.h"
#include "cli/exit.h"

#include <stdlib.h>
#include <string.h>

static bool has_room(struct codec *codec, size_t size)
{
    if (size > codec->size - codec->at && codec->writing) {
        codec->size = 2 * (codec->at + size) + 64;
        codec->data = must(realloc(codec->data, codec->size));
    }
    codec_expect(codec, size <= codec->size - codec->at);
    return !codec->bad;
}

static void put_number(struct codec *codec, uint64_t value)
{
    if (has_room(codec, HPCI_LEB128_MAX_BYTES))
        codec->at += hpci_leb128_put(codec->data + codec->at, value);
}

static uint64_t get_number(struct codec *codec)
{
    uint64_t value = 0;
    if (!has_room(codec, 1))
        return 0;
    size_t used = hpci_leb128_get(codec->data + codec->at, codec->size - codec->at, &value);
    codec->at += used;
    codec_expect(codec, used > 0);
    return value;
}

void codec_u64(struct codec *codec, uint64_t *value)
{
    if (codec->writing)
        put_number(codec, *value);
    else
        *value = get_number(codec);
}

void codec_u32(struct codec *codec, uint32_t *value)
{
    uint64_t wide = *value;
    codec_u64(codec, &wide);
    codec_expect(codec, wide <= UINT32_MAX);
    *value = (uint32_t)wide;
}

void codec_id(struct codec *codec, uint32_t *id, uint32_t limit)
{
    codec_u32(codec, id);
    codec_expect(codec, *id < limit);
    if (codec->bad)
        *id = 0;
}

void codec_count(struct codec *codec, uint32_t *count, uint32_t most, const char *excess)
{
    codec_u32(codec, count);
    codec_limit(codec, *count <= most, excess);
    if (codec->bad)
        *count = 0;
}

void codec_delta(struct codec *codec, uint64_t *value, uint64_t *previous)
{
    uint64_t difference = *value - *previous;
    uint64_t zigzag = (difference << 1) ^ (0 - (difference >> 63));
    codec_u64(codec, &zigzag);
    *previous += (zigzag >> 1) ^ (0 - (zigzag & 1));
    *value = *previous;
}

void codec_bytes(struct codec *codec, const uint8_t **bytes, size_t size)
{
    if (!has_room(codec, size) || !size)
        return;
    if (codec->writing)
        memcpy(codec->data + codec->at, *bytes, size);
    else
        *bytes = codec->data + codec->at;
    codec->at += size;
}

void codec_string(struct codec *codec, const char **text)
{
    const uint8_t *bytes = (const uint8_t *)(codec->writing ? *text : "");
    size_t length = codec->writing
                        ? strlen(*text)
                        : strnlen((const char *)codec->data + codec->at, codec->size - codec->at);
    codec_bytes(codec, &bytes, length + 1);
    *text = (const char *)bytes;
}
