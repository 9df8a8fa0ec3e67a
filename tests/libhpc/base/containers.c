#include "base/array.h"
#include "base/buffer.h"
#include "base/intern.h"
#include "base/map.h"
#include "base/opts.h"
#include "tests/support/unit.h"

TEST(array_keeps_what_was_pushed)
{
    HPCI_ARRAY(uint32_t) numbers = {0};
    uint32_t sum = 0;

    for (uint32_t i = 1; i <= 1000; i++)
        ASSERT_OK(HPCI_PUSH(&numbers, i));
    ASSERT_OK(HPCI_RESIZE(&numbers, 5000));
    HPCI_EACH(number, &numbers)
        sum += *number;
    ck_assert_uint_eq(sum, 500500);
    HPCI_ARRAY_FREE(&numbers);
}

TEST(map_agrees_with_a_plain_array)
{
    uint64_t truth[500] = {0};
    struct hpci_map map = {0};
    size_t cursor = 0;
    size_t seen = 0;

    for (uint64_t step = 1; step < 20000; step++) {
        const uint64_t key = hpci_hash_u64(step) % HPCI_COUNT_OF(truth);
        const uint64_t *const found = hpci_map_find(&map, key);
        ck_assert_uint_eq(found ? *found : 0, truth[key]);
        truth[key] = step % 3 ? step : 0;
        if (truth[key])
            ASSERT_OK(hpci_map_put(&map, key, step));
        else
            ck_assert(hpci_map_remove(&map, key) == (found != NULL));
    }
    for (const struct hpci_map_entry *entry; (entry = hpci_map_next(&map, &cursor)); seen++)
        ck_assert_uint_eq(entry->value, truth[entry->key]);
    ck_assert_uint_eq(seen, map.count);
    hpci_map_free(&map);
}

TEST(intern_numbers_strings_in_order)
{
    struct hpci_intern set = {0};

    ck_assert_int_eq(hpci_intern_text(&set, "main"), 0);
    ck_assert_int_eq(hpci_intern_text(&set, ""), 1);
    ck_assert_int_eq(hpci_intern_bytes(&set, "main\0", 5), 2);
    ck_assert_int_eq(hpci_intern_text(&set, "main"), 0);
    ck_assert_int_eq(hpci_intern_find(&set, "other", 5), -1);
    ck_assert_str_eq(hpci_intern_get(&set, 0), "main");
    hpci_intern_free(&set);
}

TEST(buffer_grows_for_a_long_format)
{
    struct hpci_buffer buffer = {0};

    hpci_buffer_printf(&buffer, "a%500sb", "");
    char *const text = hpci_buffer_take(&buffer);
    ck_assert_uint_eq(strlen(text), 502);
    ck_assert(text[501] == 'b');
    free(text);
}

TEST(options_may_be_older_or_newer)
{
    size_t ours[2];
    size_t theirs[3] = {sizeof(size_t), 7, 0};

    ASSERT_OK(hpci_opts_copy(ours, sizeof ours, theirs));
    ck_assert_uint_eq(ours[1], 0);
    theirs[0] = sizeof theirs;
    ASSERT_OK(hpci_opts_copy(ours, sizeof ours, theirs));
    ck_assert_uint_eq(ours[1], 7);
    theirs[2] = 1;
    ck_assert_int_eq(hpci_opts_copy(ours, sizeof ours, theirs), -E2BIG);
    theirs[0] = 0;
    ck_assert_int_eq(hpci_opts_copy(ours, sizeof ours, theirs), -EINVAL);
}

TEST(context_goes_before_the_cause)
{
    ck_assert_int_eq(hpci_fail_context(hpci_fail(ENOENT, "cause"), "line %d", 3), -ENOENT);
    ck_assert_str_eq(hpc_last_error(), "line 3: cause");
    ck_assert_int_eq(errno, ENOENT);
}
