#include <fcntl.h>
#include <math.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/file.h"
#include "base/json.h"
#include "base/lines.h"
#include "base/map.h"
#include "base/number.h"
#include "base/table.h"
#include "base/text.h"
#include "tests/support/unit.h"

#define ASSERT_NUMBER(call, wanted)                                                                \
    do {                                                                                           \
        const struct hpci_number number = call;                                                    \
        ck_assert_str_eq(number.text, wanted);                                                     \
    } while (0)

static void assert_and_free(struct hpci_buffer *buffer, const char *wanted)
{
    ck_assert_str_eq(hpci_buffer_string(buffer), wanted);
    hpci_buffer_free(buffer);
}

TEST(numbers_are_formatted)
{
    ASSERT_NUMBER(hpci_format_exact(0.1), "0.1");
    ASSERT_NUMBER(hpci_format_exact(1e17), "100000000000000000");
    ASSERT_NUMBER(hpci_format_exact(NAN), "");
    ASSERT_NUMBER(hpci_format_grouped(1234567), "1,234,567");
    ASSERT_NUMBER(hpci_format_human(9999), "9999");
    ASSERT_NUMBER(hpci_format_human(999999), "1.00M");
    ASSERT_NUMBER(hpci_format_human(0.5), "0.500");
    ASSERT_NUMBER(hpci_format_bytes(128e9), "128 GB");
    ASSERT_NUMBER(hpci_format_duration(45.6e6), "45.6 ms");
}

TEST(times_need_a_unit_and_counts_are_whole)
{
    uint64_t value;

    ck_assert(hpci_parse_duration(" 1.5 MS ", &value) == 0 && value == 1500000);
    ck_assert(hpci_parse_duration("0", &value) == 0 && value == 0);
    ck_assert(hpci_parse_count("2.5M", &value) == 0 && value == 2500000);
    ck_assert(hpci_parse_count("18446744073709551615", &value) == 0 && value == UINT64_MAX);
    ck_assert_int_lt(hpci_parse_duration("5", &value), 0);
    ck_assert_int_lt(hpci_parse_duration("-1s", &value), 0);
    ck_assert_int_lt(hpci_parse_duration("infs", &value), 0);
    ck_assert_int_lt(hpci_parse_count("1.5", &value), 0);
    ck_assert_int_lt(hpci_parse_u64("-1", &value), 0);
    ck_assert_int_eq(hpci_parse_u64("18446744073709551616", &value), -ERANGE);
}

static void escape_csv_for_file(struct hpci_buffer *out, const char *text)
{
    hpci_escape_csv(out, text, false);
}

static void escape_csv_for_terminal(struct hpci_buffer *out, const char *text)
{
    hpci_escape_csv(out, text, true);
}

static const struct {
    void (*escape)(struct hpci_buffer *, const char *);
    const char *text;
    const char *wanted;
} escapes[] = {
    {hpci_escape_terminal, "é\033[2J\n\xff\xc2\x9b", "é\\x1b[2J\\n\\xff\\u009b"},
    {escape_csv_for_file, "a,\"b\"\n", "\"a,\"\"b\"\"\n\""},
    {escape_csv_for_file, "=1+1", "'=1+1"},
    {escape_csv_for_file, "-1.5", "-1.5"},
    {escape_csv_for_file, "  =1+1", "\"'  =1+1\""},
    {escape_csv_for_file, "\n@a", "\"'\n@a\""},
    {escape_csv_for_file, "\xc2\xa0+a", "'\xc2\xa0+a"},
    {escape_csv_for_file, " -1.5", "\" -1.5\""},
    {escape_csv_for_file, " a=1", "\" a=1\""},
    {escape_csv_for_file, "a\033[2J\xc2\x9b", "a\033[2J\xc2\x9b"},
    {escape_csv_for_terminal, "a\033[2J\xc2\x9b\r\"", "\"a\\x1b[2J\\u009b\\r\"\"\""},
    {hpci_escape_json, "</a>\"\\\n\033\xff", "\"\\u003c/a>\\\"\\\\\\n\\u001b\\\\xff\""},
    {hpci_escape_xml, "<a b='c'>&\033", "&lt;a b=&#39;c&#39;&gt;&amp;\\x1b"},
};

TEST_EACH(text_stays_text, HPCI_COUNT_OF(escapes))
{
    struct hpci_buffer out = {0};

    escapes[_i].escape(&out, escapes[_i].text);
    assert_and_free(&out, escapes[_i].wanted);
}

TEST(json_places_its_commas)
{
    struct hpci_buffer out = {0};

    hpci_json_object(&out, NULL);
    hpci_json_array(&out, "a");
    hpci_json_string(&out, NULL, "x");
    hpci_json_number(&out, NULL, NAN);
    hpci_json_array_end(&out);
    hpci_json_bool(&out, "b", true);
    hpci_json_object_end(&out);
    assert_and_free(&out, "{\"a\":[\"x\",null],\"b\":true}");
}

TEST(table_aligns_and_fits)
{
    struct hpci_table table = {.width = 20};
    struct hpci_buffer out = {0};

    hpci_table_column(&table, "n", HPCI_RIGHT);
    hpci_table_column(&table, "name", HPCI_LEFT_CUT);
    hpci_table_cellf(&table, "%d", 1000);
    hpci_table_cell(&table, "a_name_that_is_far_too_long");
    hpci_table_cell(&table, "é");
    hpci_table_cell(&table, "");
    ASSERT_OK(hpci_table_render(&table, &out));
    assert_and_free(&out, "   n  name\n1000  a_name_that...\n   é\n");
    hpci_table_free(&table);
}

#define BYTES(text) text, sizeof(text) - 1

static const struct {
    const char *bytes;
    size_t size;
} saved_files[] = {
    {BYTES("é\n\nb")},
    {BYTES("\xef\xbb\xbf é \r\n\r\nb\r\n")},
    {BYTES("\xe9\r\r\xa0\x62\r")},
    {BYTES("\xff\xfe\xe9\0\n\0\n\0b\0")},
    {BYTES("\xfe\xff\0\xe9\0\n\0\n\0b")},
};

TEST_EACH(lines_read_the_same_however_saved, HPCI_COUNT_OF(saved_files))
{
    struct hpci_lines lines;

    ASSERT_OK(hpci_lines_open(&lines, saved_files[_i].bytes, saved_files[_i].size));
    ck_assert_str_eq(hpci_lines_next(&lines), "é");
    ck_assert_str_eq(hpci_lines_next(&lines), "");
    ck_assert_str_eq(hpci_lines_next(&lines), "b");
    ck_assert_ptr_null(hpci_lines_next(&lines));
    ck_assert_uint_eq(lines.number, 3);
    hpci_lines_close(&lines);
}

TEST(nearest_names_come_best_first)
{
    static const char *const names[] = {"ref-cylces", "branches", "cycles", "cycles"};
    struct hpci_nearest nearest = {.wanted = "Cylces"};

    ck_assert_str_eq(hpci_nearest_hint(&nearest), "");
    for (size_t i = 0; i < HPCI_COUNT_OF(names); i++)
        hpci_nearest_offer(&nearest, names[i]);
    ck_assert_str_eq(hpci_nearest_hint(&nearest), "; did you mean cycles or ref-cylces?");
}

/* With the whole table of edits. */
static size_t plain_distance(const char *a, const char *b)
{
    size_t cells[64][64] = {{0}};

    for (size_t i = 0; i <= strlen(a); i++) {
        for (size_t j = 0; j <= strlen(b); j++) {
            size_t cell = i && j ? cells[i - 1][j - 1] + (a[i - 1] != b[j - 1]) : i + j;
            if (i && j)
                cell = MIN(cell, MIN(cells[i - 1][j], cells[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cell = MIN(cell, cells[i - 2][j - 2] + 1);
            cells[i][j] = cell;
        }
    }
    return cells[strlen(a)][strlen(b)];
}

TEST(a_name_is_near_within_an_edit_for_four_letters_and_eight_at_most)
{
    for (uint64_t turn = 0, seed = 0; turn < 5000; turn++) {
        char names[2][64] = {{0}};
        for (size_t i = 0; i < 2; i++)
            for (size_t length = turn % 40 + hpci_hash_u64(++seed) % 6; length--;)
                names[i][length] = (char)('a' + hpci_hash_u64(++seed) % 2);
        struct hpci_nearest nearest = {.wanted = names[0]};
        const size_t due = plain_distance(names[0], names[1]);
        const size_t allowed = MIN(1 + strlen(names[0]) / 4, 8);

        hpci_nearest_offer(&nearest, names[1]);
        const size_t found = nearest.count ? nearest.best[0].distance : SIZE_MAX;
        if (MIN(found, allowed + 1) != MIN(due, allowed + 1))
            ck_abort_msg("%s is %zu edits from %s", names[0], due, names[1]);
    }
}

TEST(output_names_expand)
{
    setenv("SLURM_PROCID", "1", 1);
    setenv("OMPI_COMM_WORLD_RANK", "7", 1);
    char *const name = hpci_expand_name("a%r-%%r-5%.csv%");
    ck_assert_str_eq(name, "a7-%r-5%.csv%");
    free(name);
}

TEST(files_fail_with_their_cause)
{
    struct hpci_buffer out = {0};
    const int full = open("/dev/full", O_WRONLY);

    ck_assert_int_eq(hpci_write_all(full, "x", "a", 1), -ENOSPC);
    ASSERT_CONTAINS(hpc_last_error(), "the disk is full");
    ck_assert_int_eq(hpci_read_file("/dev/zero", 100, &out), -EFBIG);
    ck_assert_int_eq(hpci_open_regular("/dev/zero"), -EINVAL);
    hpci_buffer_free(&out);
    close(full);
}
