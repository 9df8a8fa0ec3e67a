/* The fields of a chunk's records. Each function writes its field or reads it, as the codec says,
 * so one description of a record serves both directions and they cannot drift apart. */
#ifndef SHIKARI_STORE_CODEC_H
#define SHIKARI_STORE_CODEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Writing grows `data`, which the caller frees. After a bad field, reading gives zeros. */
struct codec {
    bool writing;
    bool bad;
    const char *excess; /* if a limit made it bad: what there is too much of */
    uint8_t *data;
    size_t size; /* of the payload when reading, of the room when writing */
    size_t at;
    uint64_t previous[2]; /* for codec_delta; zero at the start of a chunk */
};

void codec_u64(struct codec *codec, uint64_t *value);
void codec_u32(struct codec *codec, uint32_t *value);

/* A number that must be below `limit`. */
void codec_id(struct codec *codec, uint32_t *id, uint32_t limit);

/* A count of at most `most`; see codec_limit. */
void codec_count(struct codec *codec, uint32_t *count, uint32_t most, const char *excess);

/* A number stored as its signed difference from *previous, which it then replaces. */
void codec_delta(struct codec *codec, uint64_t *value, uint64_t *previous);

/* Reading gives pointers into the payload. */
void codec_string(struct codec *codec, const char **text);
void codec_bytes(struct codec *codec, const uint8_t **bytes, size_t size);

/* Marks the chunk as bad unless the condition holds. */
static inline void codec_expect(struct codec *codec, bool condition)
{
    codec->bad |= !condition;
}

/* The same for a limit of the format. `excess` completes "the file has". */
static inline void codec_limit(struct codec *codec, bool is_within, const char *excess)
{
    if (!is_within && !codec->bad)
        codec->excess = excess;
    codec_expect(codec, is_within);
}

/* Whether a sound record has just been read. */
static inline bool codec_has_read(const struct codec *codec)
{
    return !codec->writing && !codec->bad;
}

#endif
