#include "shikari/read/analyze/pairing.h"

#include "base/intern.h"
#include "cli/exit.h"
#include "shikari/read/analyze/keys.h"
#include "shikari/store/memory.h"

#include <string.h>

enum {
    RUST_HASH_LENGTH = 16,
    MAX_TWINS_TRIED = 256,
    LEAST_TWIN_SIZE = 16, /* shorter functions all look alike */
};

#define RENAMED UINT32_MAX /* stands for every library that only one side has */
#define BY_OFFSET (UINT32_MAX - 1)

static size_t without_rust_hash(const char *name, size_t length)
{
    if (length <= RUST_HASH_LENGTH + 3)
        return length;
    const char *hash = name + length - RUST_HASH_LENGTH;
    bool is_hash =
        strncmp(hash - 3, "::h", 3) == 0 && strspn(hash, "0123456789abcdef") == RUST_HASH_LENGTH;
    return is_hash ? length - RUST_HASH_LENGTH - 3 : length;
}

/* Whether ".cold" or ".part.1" is next, and not a word of a Go or Java name, as in ".partition". */
static bool is_compiler_suffix(const char *text)
{
    static const char *const words[] = {".constprop.", ".isra.",       ".part.",      ".lto_priv.",
                                        ".llvm.",      ".__uniq.",     ".localalias", ".cold.",
                                        " [clone ",    ".specialized."};
    for (size_t i = 0; i < HPCI_COUNT_OF(words); i++)
        if (strncmp(text, words[i], strlen(words[i])) == 0)
            return true;
    return strcmp(text, ".cold") == 0;
}

size_t lasting_name_length(const char *name)
{
    size_t length = 0;
    while (name[length] &&
           !(length && strchr(". ", name[length]) && is_compiler_suffix(name + length)))
        length++;
    return without_rust_hash(name, length);
}

/* libz.so.1.2.13 and libblas-0.3.so lose their versions. */
static size_t lasting_library_length(const char *name)
{
    const char *so = strstr(name, ".so");
    if (!so || (so[3] && so[3] != '.'))
        return strlen(name);
    const char *version = so;
    while (version > name && strchr("0123456789.", version[-1]))
        version--;
    return version > name && version < so && version[-1] == '-' ? version - 1 - name : so - name;
}

struct work {
    const struct catalog *const *catalogs;
    struct hpci_intern texts;
    struct keys keys;
    uint32_t *libraries[SIDE_COUNT]; /* for each binary, its lasting name */
};

static uint32_t number_text(struct work *work, const char *text, size_t length)
{
    return (uint32_t)or_die(hpci_intern_bytes(&work->texts, text, length));
}

static void start(struct work *work, const struct catalog *const *catalogs, struct pairing *pairing)
{
    *work = (struct work){.catalogs = catalogs};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        pairing->numbers[side] = NEW_ARRAY(uint32_t, catalogs[side]->functions.count);
        work->libraries[side] = NEW_ARRAY(uint32_t, catalogs[side]->binaries.count);
        for (uint32_t i = 0; i < catalogs[side]->binaries.count; i++) {
            const char *name = catalog_library(catalogs[side], i);
            work->libraries[side][i] = number_text(work, name, lasting_library_length(name));
        }
    }
}

static void finish(struct work *work, struct pairing *pairing)
{
    pairing->count = work->keys.all.count;
    hpci_intern_free(&work->texts);
    keys_free(&work->keys);
    free(work->libraries[SIDE_OLD]);
    free(work->libraries[SIDE_NEW]);
}

static void mark_renamed_libraries(struct work *work)
{
    uint8_t *sides = NEW_ARRAY(uint8_t, work->texts.all.count);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < work->catalogs[side]->binaries.count; i++)
            sides[work->libraries[side][i]] |= (uint8_t)(1 << side);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < work->catalogs[side]->binaries.count; i++)
            if (sides[work->libraries[side][i]] != (1 << SIDE_COUNT) - 1)
                work->libraries[side][i] = RENAMED;
    free(sides);
}

static uint32_t number_build(struct work *work, const struct catalog *catalog, uint32_t binary)
{
    const struct image *image = &catalog->binaries.items[binary];
    const char *build_id = catalog_text(catalog, image->build_id);
    const uint64_t stamp[] = {image->size, image->mtime_ns, image->pid};
    if (*build_id)
        return number_text(work, build_id, strlen(build_id));
    return number_text(work, (const char *)stamp, sizeof stamp);
}

static uint32_t number_function(struct work *work, enum side side, uint32_t id)
{
    const struct catalog *catalog = work->catalogs[side];
    const struct function *function = &catalog->functions.items[id];
    const char *name = catalog_function_name(catalog, id);
    if (!(function->flags & FUNCTION_UNNAMED))
        return keys_add(&work->keys, work->libraries[side][function->binary],
                        number_text(work, name, lasting_name_length(name)), 0);
    const char *offset = strrchr(name, '+') ? strrchr(name, '+') : name;
    return keys_add(&work->keys, BY_OFFSET, number_text(work, offset, strlen(offset)),
                    number_build(work, catalog, function->binary));
}

/* A rebuild moves a function and changes its displacements, but leaves most of its bytes. */
static bool is_alike(const struct code *a, const struct code *b)
{
    uint32_t same = 0;
    for (uint32_t i = 0; i < a->size; i++)
        same += a->bytes[i] == b->bytes[i];
    return same >= a->size - a->size / 4;
}

static bool is_unnamed(const struct catalog *catalog, const struct code *code)
{
    return code->size >= LEAST_TWIN_SIZE &&
           (catalog->functions.items[code->function].flags & FUNCTION_UNNAMED);
}

/* The unnamed code of one side, in lists by library and size. */
struct buckets {
    struct hpci_map first; /* a code's index plus one */
    uint32_t *next;
};

static uint64_t bucket_of(const struct work *work, enum side side, const struct code *code)
{
    uint32_t binary = work->catalogs[side]->functions.items[code->function].binary;
    return (uint64_t)work->libraries[side][binary] << 32 | code->size;
}

static struct buckets fill_buckets(const struct work *work, enum side side)
{
    const struct catalog *catalog = work->catalogs[side];
    struct buckets buckets = {.next = NEW_ARRAY(uint32_t, catalog->codes.count)};
    for (uint32_t i = 0; i < catalog->codes.count; i++) {
        if (!is_unnamed(catalog, &catalog->codes.items[i]))
            continue;
        uint64_t *first =
            must(hpci_map_slot(&buckets.first, bucket_of(work, side, &catalog->codes.items[i])));
        buckets.next[i] = (uint32_t)*first;
        *first = i + 1;
    }
    return buckets;
}

/* The only code on the other side that is like this one, or NULL. */
static const struct code *find_counterpart(const struct work *work, const struct buckets *buckets,
                                           enum side side, const struct code *code)
{
    const uint64_t *first = hpci_map_find(&buckets[!side].first, bucket_of(work, side, code));
    const struct code *counterpart = NULL;
    uint32_t tried = 0;
    for (uint64_t at = first ? *first : 0; at; at = buckets[!side].next[at - 1]) {
        const struct code *other = &work->catalogs[!side]->codes.items[at - 1];
        bool alike = is_alike(code, other);
        if (++tried > MAX_TWINS_TRIED || (alike && counterpart))
            return NULL;
        counterpart = alike ? other : counterpart;
    }
    return counterpart;
}

static uint32_t build_of(struct work *work, enum side side, const struct code *code)
{
    const struct catalog *catalog = work->catalogs[side];
    return number_build(work, catalog, catalog->functions.items[code->function].binary);
}

static void pair_twins(struct work *work, struct pairing *pairing)
{
    struct buckets buckets[SIDE_COUNT] = {fill_buckets(work, SIDE_OLD),
                                          fill_buckets(work, SIDE_NEW)};
    const struct catalog *catalog = work->catalogs[SIDE_NEW];
    for (uint32_t i = 0; i < catalog->codes.count; i++) {
        const struct code *code = &catalog->codes.items[i];
        const struct code *counterpart =
            is_unnamed(catalog, code) ? find_counterpart(work, buckets, SIDE_NEW, code) : NULL;
        if (counterpart &&
            build_of(work, SIDE_OLD, counterpart) != build_of(work, SIDE_NEW, code) &&
            find_counterpart(work, buckets, SIDE_OLD, counterpart) == code)
            pairing->numbers[SIDE_NEW][code->function] =
                pairing->numbers[SIDE_OLD][counterpart->function];
    }
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        hpci_map_free(&buckets[side].first);
        free(buckets[side].next);
    }
}

void pair_functions(const struct catalog *const catalogs[SIDE_COUNT], struct pairing *pairing)
{
    struct work work;
    start(&work, catalogs, pairing);
    mark_renamed_libraries(&work);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < catalogs[side]->functions.count; i++)
            pairing->numbers[side][i] = number_function(&work, side, i);
    pair_twins(&work, pairing);
    finish(&work, pairing);
}

void pair_libraries(const struct catalog *const catalogs[SIDE_COUNT], struct pairing *pairing)
{
    struct work work;
    start(&work, catalogs, pairing);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < catalogs[side]->functions.count; i++)
            pairing->numbers[side][i] = keys_add(
                &work.keys, work.libraries[side][catalogs[side]->functions.items[i].binary],
                i < BUILT_IN_FRAMES ? i + 1 : 0, 0);
    finish(&work, pairing);
}

void pairing_free(struct pairing *pairing)
{
    free(pairing->numbers[SIDE_OLD]);
    free(pairing->numbers[SIDE_NEW]);
    *pairing = (struct pairing){0};
}
