#include "base/maps_line.h"
#include "tests/support/unit.h"

TEST(a_maps_line_gives_every_field)
{
    struct hpci_maps_line line;

    ck_assert(hpci_maps_line_parse(
        "7f0000001000-7f0000004000 r-xp 0002a000 103:1f 4294967297   /my lib.so (deleted)", &line));
    ck_assert_uint_eq(line.mapping.start, 0x7f0000001000);
    ck_assert_uint_eq(line.mapping.length, 0x3000);
    ck_assert_uint_eq(line.mapping.offset, 0x2a000);
    ck_assert_uint_eq(line.mapping.device_major, 0x103);
    ck_assert_uint_eq(line.mapping.device_minor, 0x1f);
    ck_assert_uint_eq(line.mapping.inode, 4294967297);
    ck_assert_str_eq(line.mapping.path, "/my lib.so (deleted)");
    ck_assert(line.readable && !line.writable && line.executable && !line.shared);
}

TEST(a_maps_line_without_a_path_is_anonymous)
{
    struct hpci_maps_line line;

    ck_assert(hpci_maps_line_parse("1000-2000 -w-s 00000000 00:00 0 ", &line));
    ck_assert_str_eq(line.mapping.path, "//anon");
    ck_assert(!line.readable && line.writable && !line.executable && line.shared);
}

TEST(a_cut_or_backward_maps_line_is_refused)
{
    struct hpci_maps_line line;

    ck_assert(!hpci_maps_line_parse("", &line));
    ck_assert(!hpci_maps_line_parse("1000-2000 r-", &line));
    ck_assert(!hpci_maps_line_parse("1000-2000 r-xp 00000000 00:00", &line));
    ck_assert(!hpci_maps_line_parse("2000-1000 r-xp 00000000 00:00 0", &line));
}
