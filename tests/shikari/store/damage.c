/* Files that are cut, damaged, from the future, or past the limits. */
#include "base/buffer.h"
#include "base/file.h"
#include "shikari/read/analyze/profile.h"
#include "shikari/store/chunk.h"
#include "shikari/store/reader.h"
#include "shikari/store/tables.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    FLUSHES = 3,
    SAMPLES_A_FLUSH = 7
};

struct specimen {
    struct hpci_buffer bytes;
    size_t flushed[FLUSHES]; /* the file's size after each flush */
    struct recording whole;
};

static int read_bytes(struct recording *recording, char *bytes, size_t size)
{
    FILE *file = size ? fmemopen(bytes, size, "r") : fopen("/dev/null", "re");
    int error = recording_read(recording, file, "the file");
    fclose(file);
    return error;
}

static struct hpci_buffer finish(struct writer *writer, FILE *file)
{
    struct hpci_buffer bytes = {0};
    ASSERT_OK(writer_finish(writer));
    writer_free(writer);
    rewind(file);
    ASSERT_OK(hpci_read_fd(fileno(file), "memory", 1 << 20, &bytes));
    fclose(file);
    return bytes;
}

static void make(struct specimen *specimen)
{
    FILE *file;
    struct writer *writer = synthetic_open(&file);
    struct catalog *catalog = writer_catalog(writer);
    synthetic_write(writer, "#note\tbeware\n#mark\tstart\t5\nmain;a+b;libc.so!c\t0");
    for (uint64_t flush = 0, i = 0; flush < FLUSHES; flush++) {
        do {
            uint32_t frame = catalog_add_frame(catalog, 1, 100 + i);
            struct sample sample = {.time = i * 1000, .stack = catalog_add_call(catalog, 1, frame)};
            ASSERT_OK(writer_sample(writer, &sample, (uint64_t[]){1, i}, NULL));
        } while (++i % SAMPLES_A_FLUSH);
        ASSERT_OK(writer_flush(writer));
        specimen->flushed[flush] = writer_size(writer);
    }
    specimen->bytes = finish(writer, file);
    ASSERT_OK(read_bytes(&specimen->whole, specimen->bytes.data, specimen->bytes.size));
}

static void release(struct specimen *specimen)
{
    recording_free(&specimen->whole);
    hpci_buffer_free(&specimen->bytes);
}

static uint64_t address_of(const struct recording *recording, uint32_t sample)
{
    const struct catalog *catalog = &recording->catalog;
    return catalog->frames
        .items[catalog->stacks.items[recording->samples.items[sample].stack].frame]
        .address;
}

/* Says that it is damaged, has all that was flushed before `offset`, and has no wrong sample. */
static void assert_part(const struct specimen *specimen, struct recording *part, size_t offset)
{
    uint32_t due = 0;
    for (size_t i = 0; i < FLUSHES; i++)
        due += specimen->flushed[i] <= offset ? SAMPLES_A_FLUSH : 0;
    bool is_right = *part->damage && part->samples.count >= due;
    for (uint32_t i = 0; i < part->samples.count; i++) {
        uint64_t number = recording_weight(part, i, 1);
        is_right &=
            part->samples.items[i].time == number * 1000 && address_of(part, i) == 100 + number;
    }
    ck_assert_msg(is_right, "wrong with the damage at byte %zu", offset);
    recording_free(part);
}

TEST(a_cut_at_any_byte_keeps_what_was_flushed)
{
    struct specimen specimen;
    struct recording part;
    make(&specimen);
    for (size_t size = 0; size < specimen.bytes.size; size++) {
        int error = read_bytes(&part, specimen.bytes.data, size);
        ck_assert_int_eq(error < 0, size < FILE_HEADER_SIZE);
        if (!error)
            assert_part(&specimen, &part, size);
    }
    release(&specimen);
}

/* Each bit of each byte, and then all eight. */
TEST_EACH(a_flipped_byte_is_noticed_and_gives_no_wrong_sample, 9)
{
    struct specimen specimen;
    struct recording part;
    make(&specimen);
    uint8_t *bytes = (uint8_t *)specimen.bytes.data;
    for (size_t at = 0; at < specimen.bytes.size; at++) {
        uint8_t flip = _i == 8 ? 0xff : (uint8_t)(1 << _i);
        bytes[at] ^= flip;
        int error = read_bytes(&part, specimen.bytes.data, specimen.bytes.size);
        ck_assert_int_eq(error < 0, at < FILE_HEADER_SIZE);
        if (!error)
            assert_part(&specimen, &part, at);
        bytes[at] ^= flip;
    }
    release(&specimen);
}

TEST_EACH(reading_goes_on_behind_a_damaged_chunk_of_samples, 2)
{
    struct specimen specimen;
    struct recording part;
    make(&specimen);
    char *chunk = memmem(specimen.bytes.data, specimen.bytes.size, "SMPL", CHUNK_TAG_SIZE);
    chunk[_i ? CHUNK_HEADER_SIZE + 3 : 5] ^= 1;
    ASSERT_OK(read_bytes(&part, specimen.bytes.data, specimen.bytes.size));
    ck_assert_uint_eq(part.samples.count, (FLUSHES - 1) * SAMPLES_A_FLUSH);
    assert_part(&specimen, &part, 0);
    release(&specimen);
}

/* Reads the specimen with one more chunk before its last. */
static int read_with(struct recording *recording, const char *tag, const void *payload, size_t size)
{
    struct specimen specimen;
    struct chunk_packer packer = {0};
    make(&specimen);
    hpci_buffer_truncate(&specimen.bytes, specimen.flushed[FLUSHES - 1]);
    size = chunk_pack(&packer, tag, payload, size);
    hpci_buffer_add(&specimen.bytes, packer.packed, size);
    size = chunk_pack(&packer, CHUNK_END, payload, 0);
    hpci_buffer_add(&specimen.bytes, packer.packed, size);
    int error = read_bytes(recording, specimen.bytes.data, specimen.bytes.size);
    chunk_packer_free(&packer);
    release(&specimen);
    return error;
}

#define PAYLOAD(text) text, sizeof(text) - 1

static const struct {
    const char *tag, *payload;
    size_t size;
    bool is_sound;
} additions[] = {
    {"NEW1", PAYLOAD("a kind of chunk from the future"), true},
    {"FIGR", PAYLOAD("\0temperature\0\x2a"), true},
    {"FACT", PAYLOAD("\0colour\0\x01"), true},
    {"FACT", PAYLOAD("\x05host\0\x01"), false},             /* origins come in order */
    {"DFLT", PAYLOAD("\x09"), false},                       /* no such weight */
    {"WGHT", PAYLOAD("\x02\x01\x01"), false},               /* a weight after the samples */
    {"SMPL", PAYLOAD("\x02\0\0\x7f\0\0\0\x01\x01"), false}, /* no such stack */
    {"SMPL", PAYLOAD("\x01\0\0\x01\0\0\0\x01"), false},     /* too few weights */
    {"NAME", PAYLOAD("\0\x01\0\0\0"), false},               /* renames [truncated] */
    {"CODE", PAYLOAD("\0\0\xff\xff\x3f"), false},           /* more bytes than there are */
    {"NOTE", PAYLOAD("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\0"), false},
};

TEST_EACH(unknown_things_are_skipped_and_bad_records_are_damage,
          sizeof additions / sizeof *additions)
{
    struct recording recording;
    ASSERT_OK(read_with(&recording, additions[_i].tag, additions[_i].payload, additions[_i].size));
    ck_assert_int_eq(!*recording.damage, additions[_i].is_sound);
    ck_assert_uint_eq(recording.samples.count, FLUSHES * SAMPLES_A_FLUSH);
    recording_free(&recording);
}

TEST(weights_that_would_overflow_are_refused)
{
    struct recording recording;
    ck_assert_int_eq(
        read_with(&recording, "SMPL",
                  PAYLOAD("\x02\0\0\x01\0\0\0\x01\xff\xff\xff\xff\xff\xff\xff\xff\x7f")),
        -EOVERFLOW);
}

TEST(a_stack_past_the_limit_is_refused)
{
    FILE *file;
    struct writer *writer = synthetic_open(&file);
    struct recording recording;
    for (uint32_t stack = 0; stack <= CATALOG_MAX_DEPTH;)
        stack = catalog_add_call(writer_catalog(writer), stack, FRAME_OTHER);
    struct hpci_buffer bytes = finish(writer, file);
    ck_assert_int_eq(read_bytes(&recording, bytes.data, bytes.size), -E2BIG);
    hpci_buffer_free(&bytes);
}

/* The table is reserved and not filled: it would take 16 GiB. */
TEST(a_table_takes_entries_up_to_its_limit)
{
    const size_t size = RECORDING_MAX_ENTRIES * sizeof(struct mark);
    uint8_t two_marks[] = {2, 0, 0, 2, 0, 0};
    struct codec codec = {.data = two_marks, .size = sizeof two_marks};
    struct recording recording;
    struct mark *marks = mmap(NULL, size, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (marks == MAP_FAILED)
        SKIP("cannot reserve 16 GiB of addresses");
    recording_init(&recording);
    recording.marks.items = marks;
    recording.marks.capacity = RECORDING_MAX_ENTRIES;
    recording.marks.count = RECORDING_MAX_ENTRIES - 1;
    table_read(TABLE_MARKS, &codec, &recording);
    ck_assert_uint_eq(recording.marks.count, RECORDING_MAX_ENTRIES);
    ck_assert_uint_eq(marks[RECORDING_MAX_ENTRIES - 1].time, 1);
    ck_assert_pstr_eq(codec.excess, "more than 2^30 entries in a table");
    munmap(marks, size);
    recording.marks.items = NULL;
    recording_free(&recording);
}

TEST(a_later_version_is_refused_by_name)
{
    struct recording recording;
    char header[] = "\x89SHIKARI\x02\0\0\0";
    ck_assert_int_eq(read_bytes(&recording, header, FILE_HEADER_SIZE), -ENOTSUP);
    ASSERT_CONTAINS(hpc_last_error(), "version 2");
}

TEST(frames_without_names_are_called_by_library_and_address)
{
    struct specimen specimen;
    make(&specimen);
    struct catalog *catalog = &specimen.whole.catalog;
    profile_name_the_rest(catalog);
    const struct frame *last = &catalog->frames.items[catalog->frames.count - 1];
    ck_assert_str_eq(
        catalog_function_name(catalog, catalog->sites.items[last->first_site].function),
        "app+0x78");
    release(&specimen);
}
