#include "shikari/read/analyze/short_name.h"

#include "base/array.h"
#include "base/text.h"
#include "tests/support/unit.h"

#include <stdlib.h>

#define METHOD                                                                                     \
    "json::detail::writer<std::map<int, long>, char>::dump(std::vector<int>&, bool) const"
#define DROP "<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop"

static const struct {
    const char *name;
    size_t width;
    const char *shown, *plain;
} cases[] = {
    {METHOD, 100, METHOD, "json::detail::writer::dump"},
    {METHOD, 80, "json::detail::writer<std::map<...>, char>::dump(std::vector<int>&, bool) const",
     NULL},
    {METHOD, 70, "json::detail::writer<...>::dump(std::vector<...>&, bool) const", NULL},
    {METHOD, 50, "json::detail::writer<...>::dump(...) const", NULL},
    {METHOD, 32, "...writer<...>::dump(...) const", NULL},
    {METHOD, 20, "...writer::dump", NULL},
    {METHOD, 8, "...dump", NULL},
    {METHOD, 4, "dump", NULL},
    {DROP, 40, "<...Vec<...> as ...Drop>::drop", "alloc::vec::Vec::drop"},
    {"btree::search::<impl btree::node::NodeRef<K,V>>::find", 32, "...<impl ...NodeRef<...>>::find",
     "btree::search::btree::node::NodeRef::find"},
    {"core::cmp::impls::<impl core::cmp::Ord for u64>::cmp", 16, "...u64::cmp", NULL},
    {DROP, 20, "...Vec::drop", NULL},
    {"core::ptr::drop_in_place::<fn(u8) -> u8>", 32, "core::ptr::drop_in_place::<...>",
     "core::ptr::drop_in_place"},
    {"app::parser::parse::{{closure}}", 22, "...parse::{{closure}}", NULL},
    {"std::operator<< <std::char_traits<char> >(std::ostream&, char)", 28,
     "std::operator<< <...>(...)", "std::operator<<"},
    {"less<point>::operator()(point const&, point const&)", 28, "less<...>::operator()(...)",
     "less::operator()"},
    {"(anonymous namespace)::name[abi:cxx11](int)", 26, "...name", "(anonymous namespace)::name"},
    {"check<((1)>(2)), long>(int)", 16, "check<...>(int)", "check"},
    {"example.org/team/store.(*Table).Insert", 20, "...(*Table).Insert", NULL},
    {"void java.lang.Object.<init>(int)", 40, "void java.lang.Object.<init>(int)",
     "void java.lang.Object.<init>"},
    {"[.rela.dyn]", 9, "[.rela...", NULL},
    {"symbolize.rs", 9, "symbol...", NULL},
    {"py::<module>", 12, "py::<module>", "py::<module>"},
    {"py::f.<locals>.<lambda>", 30, "py::f.<locals>.<lambda>", "py::f.<locals>.<lambda>"},
    {"a_plain_name_that_is_long", 12, "a_plain_n...", "a_plain_name_that_is_long"},
};

TEST_EACH(a_name_keeps_its_tail, HPCI_COUNT_OF(cases))
{
    struct hpci_buffer text = {0};
    short_name(&text, cases[_i].name, cases[_i].width);
    ck_assert_str_eq(hpci_buffer_string(&text), cases[_i].shown);
    hpci_buffer_truncate(&text, 0);
    plain_name(&text, cases[_i].name);
    if (cases[_i].plain)
        ck_assert_str_eq(hpci_buffer_string(&text), cases[_i].plain);
    hpci_buffer_free(&text);
}

TEST(names_shown_together_keep_what_differs)
{
    static const char *const pairs[][2] = {
        {"table<std::less<void>, int, red>::find(key const&)", "table<...int...red>::find(...)"},
        {"table<std::less<void>, int, blue>::find(key const&)", "table<...int...blue>::find(...)"},
        {"table<std::less<void>, long, red>::find(key const&)", "table<...long...>::find(...)"},
        {"table<std::less<void>, long, red>::find(key const&)", "table<...long...>::find(...)"},
        {"table<std::less<void>, long, red>::erase(key const&)", "table<...>::erase(key const&)"},
        {"first_of_two::long_module::reader::next", "first_of_two...reader::next"},
        {"other_of_two::long_module::reader::next", "other_of_two...reader::next"},
    };
    struct name_to_shorten names[HPCI_COUNT_OF(pairs)];
    for (size_t i = 0; i < HPCI_COUNT_OF(pairs); i++)
        names[i] = (struct name_to_shorten){pairs[i][0], 32, NULL};
    short_names(names, HPCI_COUNT_OF(names));
    for (size_t i = 0; i < HPCI_COUNT_OF(pairs); i++) {
        ck_assert_str_eq(names[i].text, pairs[i][1]);
        free(names[i].text);
    }
}

TEST(any_text_fits_its_width)
{
    static const char *const pieces[] = {
        "<", ">", "(", ")", "::", "a", "é", " as ", "operator", "."};
    unsigned seed = 1;
    for (int round = 0; round < 2000; round++) {
        struct hpci_buffer texts[2] = {{0}};
        struct name_to_shorten names[2];
        for (size_t i = 0; i < 2; i++) {
            for (int count = rand_r(&seed) % 30; count > 0; count--)
                hpci_buffer_text(&texts[i], pieces[rand_r(&seed) % HPCI_COUNT_OF(pieces)]);
            names[i] = (struct name_to_shorten){hpci_buffer_string(&texts[i]), round % 20, NULL};
        }
        short_names(names, 2);
        for (size_t i = 0; i < 2; i++) {
            ck_assert_uint_le(hpci_text_width(names[i].text), names[i].width);
            free(names[i].text);
            hpci_buffer_free(&texts[i]);
        }
    }
}
