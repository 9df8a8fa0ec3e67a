#include "base/leb128.h"
#include "tests/support/unit.h"

TEST(leb128_has_the_bytes_that_dwarf_specifies)
{
    uint8_t bytes[HPCI_LEB128_MAX_BYTES];
    int64_t value;

    ck_assert_uint_eq(hpci_leb128_put(bytes, 12857), 2);
    ck_assert_mem_eq(bytes, "\xb9\x64", 2);
    ck_assert_uint_eq(hpci_leb128_get_signed((const uint8_t *)"\xff\x7e", 2, &value), 2);
    ck_assert_int_eq(value, -129);
    ck_assert_uint_eq(hpci_leb128_get_signed((const uint8_t *)"\xff\x00", 2, &value), 2);
    ck_assert_int_eq(value, 127);
}

TEST(leb128_reads_the_largest_number_only_when_it_is_whole)
{
    uint8_t bytes[HPCI_LEB128_MAX_BYTES];
    uint64_t value;
    const size_t size = hpci_leb128_put(bytes, UINT64_MAX);

    ck_assert_uint_eq(hpci_leb128_get(bytes, size, &value), HPCI_LEB128_MAX_BYTES);
    ck_assert_uint_eq(value, UINT64_MAX);
    ck_assert_uint_eq(hpci_leb128_get(bytes, size - 1, &value), 0);
}
