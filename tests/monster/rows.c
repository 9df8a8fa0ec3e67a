#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "monster/data/reader.h"
#include "monster/output/csv.h"
#include "monster/output/jsonl.h"
#include "tests/support/unit.h"

enum {
    COLUMNS = 3,
    ROWS = 12,
    SECOND = 1000000000,
};

static void make_run(struct run *run, const char *split)
{
    run_init(run);
    run->split = split;
    run->interval_ns = SECOND;
    ASSERT_OK(run_add_column(run, &(struct column){.name = "a", .unit = ""}));
    ASSERT_OK(run_add_column(run, &(struct column){.name = "b,\"c\"", .unit = "ns"}));
    ASSERT_OK(run_add_column(run, &(struct column){.name = "rate",
                                                   .unit = "/s",
                                                   .formula = "a/seconds",
                                                   .kind = HPC_COLUMN_FORMULA}));
    run_index_columns(run);
}

static struct hpc_value exact(double value)
{
    return isnan(value) ? VALUE_ABSENT : (struct hpc_value){.value = value, .coverage = 1};
}

static void add_row(struct digest *digest, uint64_t second, const char *part, double a, double b)
{
    const struct hpc_value values[COLUMNS] = {exact(a), exact(b), exact(a)};

    digest_add(digest, &(struct row){second * SECOND, SECOND, "", part, values, 0, false});
}

TEST(a_count_missing_from_some_rows_is_scaled_and_marked)
{
    struct run run;

    make_run(&run, "");

    struct digest *digest = digest_new(&run);

    add_row(digest, 1, "", 30, NAN);
    add_row(digest, 2, "", NAN, NAN);
    digest_finish(digest, &(struct ending){0});
    ck_assert_double_eq(digest->totals[0].value, 60);
    ck_assert_float_eq(digest->totals[0].coverage, 0.5F);
    ck_assert_double_nan(digest->totals[1].value);
    ck_assert_double_eq(digest->totals[2].value, 30);
    ck_assert_uint_eq(digest->totals[2].flags, HPC_VALUE_ESTIMATED);
    digest_free(digest);
    run_free(&run);
}

TEST(parts_add_their_counts_but_not_their_time)
{
    struct run run;

    make_run(&run, "cpu");

    struct digest *digest = digest_new(&run);

    for (uint64_t second = 1; second <= 2; second++) {
        add_row(digest, second, "cpu0", 10, 7);
        add_row(digest, second, "cpu1", 30, NAN);
    }
    digest_finish(digest, &(struct ending){0});
    ck_assert_uint_eq(digest->rows, 2);
    ck_assert_double_eq(digest->totals[1].value, 14);
    ck_assert_uint_eq(digest->totals[1].flags, 0);
    ck_assert_double_eq(digest->totals[2].value, 40);
    ck_assert_double_eq(digest->columns[2].values.moments.minimum, 40);
    digest_free(digest);
    run_free(&run);
}

static struct hpc_value random_value(unsigned short seed[3])
{
    const double kind = erand48(seed), size = ldexp(erand48(seed), (int)(erand48(seed) * 70));

    if (kind < 0.2)
        return (struct hpc_value){-size, 0, (float)erand48(seed), HPC_VALUE_ESTIMATED};
    return exact(kind < 0.4 ? NAN : floor(size));
}

/* Writes one random run both as saved and as CSV. */
static void write_random(unsigned short number, struct hpci_buffer *saved, struct hpci_buffer *csv)
{
    static const char *const texts[] = {"", "a,\"b\"\n", "\033<\xc3\xa9>", "=1"};
    unsigned short seed[3] = {number, 7, 11};
    struct hpc_value values[COLUMNS];
    struct row row = {.values = values};
    struct run run;

    make_run(&run, "thread");
    jsonl_write_header(saved, &run);
    for (int i = 0; i < ROWS; i++) {
        row.length_ns = (uint64_t)nrand48(seed);
        row.time_ns += row.length_ns;
        row.label = texts[nrand48(seed) % 4];
        row.part = texts[nrand48(seed) % 4];
        for (size_t column = 0; column < COLUMNS; column++)
            values[column] = random_value(seed);
        jsonl_write_row(saved, &run, &row);
        csv_write_row(csv, &run, &row, false);
    }

    struct digest *digest = digest_new(&run);

    digest_finish(digest, &(struct ending){0});
    jsonl_write_end(saved, digest, &(struct ending){0}, 0);
    digest_free(digest);
    run_free(&run);
}

struct reading {
    int rows; /* -1 if it did not open */
    bool is_whole;
};

static struct reading read_back(const char *bytes, size_t size, struct hpci_buffer *csv)
{
    const int fd = memfd_create("run", MFD_CLOEXEC);

    if (hpci_write_all(fd, "the run", bytes, size) < 0 || lseek(fd, 0, SEEK_SET) < 0)
        ck_abort_msg("cannot write the run");

    struct reader *reader = reader_open(fd);
    struct reading reading = {.rows = reader ? 0 : -1};

    hpci_buffer_truncate(csv, 0);
    for (const struct row *row; reader && (row = reader_next(reader)); reading.rows++)
        csv_write_row(csv, reader_run(reader), row, false);
    reading.is_whole = reader && reader_status(reader) == 0;
    reader_close(reader);
    close(fd);
    return reading;
}

TEST_EACH(a_saved_run_reads_back_the_same, 20)
{
    struct hpci_buffer saved = {0}, written = {0}, read = {0};

    write_random((unsigned short)_i, &saved, &written);
    ck_assert(read_back(saved.data, saved.size, &read).is_whole);
    ck_assert_msg(strcmp(read.data, written.data) == 0, "%.1500s\n%.1500s", read.data,
                  written.data);
    hpci_buffer_free(&saved);
    hpci_buffer_free(&written);
    hpci_buffer_free(&read);
}

TEST(a_run_cut_at_any_byte_gives_its_whole_rows_and_a_flipped_byte_costs_two_at_most)
{
    struct hpci_buffer saved = {0}, written = {0}, read = {0};
    int lines = 0;

    write_random(1, &saved, &written);
    for (size_t size = 0; size + 1 < saved.size; size++) {
        lines += saved.data[size] == '\n';

        const struct reading cut = read_back(saved.data, size, &read);

        ck_assert(cut.rows == lines - 1 && !cut.is_whole);
        ck_assert(strncmp(hpci_buffer_string(&read), written.data, read.size) == 0);
        saved.data[size] ^= 0x10;
        ck_assert(read_back(saved.data, saved.size, &read).rows >= ROWS - 2 || cut.rows <= 0);
        saved.data[size] ^= 0x10;
    }
    hpci_buffer_free(&saved);
    hpci_buffer_free(&written);
    hpci_buffer_free(&read);
}

TEST(too_many_columns_are_refused)
{
    struct hpci_buffer saved = {0}, read = {0};

    hpci_buffer_text(&saved, "{\"format\":\"monster-run\",\"version\":1,\"columns\":[");
    for (int i = 0; i <= RUN_MAX_COLUMNS; i++)
        hpci_buffer_printf(&saved, "%s{\"name\":\"c%d\",\"kind\":\"count\"}", i ? "," : "", i);
    hpci_buffer_text(&saved, "]}\n");
    ck_assert_int_eq(read_back(saved.data, saved.size, &read).rows, -1);
    ASSERT_CONTAINS(hpc_last_error(), "at most 1024 columns");
    hpci_buffer_free(&saved);
    hpci_buffer_free(&read);
}
