#include "base/array.h"
#include "shikari/symbols/demangle.h"
#include "shikari/symbols/kallsyms.h"
#include "shikari/symbols/namer.h"
#include "shikari/symbols/perf_map.h"
#include "shikari/symbols/safe_open.h"
#include "shikari/symbols/source_path.h"
#include "shikari/symbols/spaces.h"
#include "tests/support/unit.h"
#include "tests/workloads/refuse_call.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Above the kernel's highest, so that no real process is touched. */
enum {
    NOBODY = 5000000
};

static const char *const mangled[][2] = {
    {"_ZN4demo4Ring4pushEi", "demo::Ring::push(int)"},
    {"_Z3maxIiET_S0_S0_.isra.0", "max<int>(int, int)"},
    {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
    {"_RNvCs1234_4demo4spin", "demo::spin"},
    {"parse.constprop.0.cold", "parse"},
    {"memcpy@@GLIBC_2.14", "memcpy"},
    {"main.coldStart", "main.coldStart"},
    {"parse.__part.12", "parse"},
    {"_Z5parsev.eh", "parse()"},
    {"_Z5fetchi.resume", "fetch(int)"},
    {"list.destroy", "list.destroy"},
    {"_Z7größev", "größe()"},
    {"_ZN4demo13gr$uf6$$udf$e17h0123456789abcdefE", "demo::größe"},
    {"_ZN48_$LT$demo..$u6570$$u20$as$u20$demo..$u10400$$GT$3run17h0123456789abcdefE",
     "<demo::数 as demo::𐐀>::run"},
    {"_ZN41_$LT$demo..cold..A$u20$as$u20$demo..B$GT$3run17h0123456789abcdefE",
     "<demo::cold::A as demo::B>::run"},
    {"_RNvCs1234_4demou9gre_6ka8i", "demo::größe"},
    {"_D4demo4Ring4pushMFiZv", "demo.Ring.push(int)"},
    {"_DYNAMIC", "_DYNAMIC"},
    {"_Znonsense", "_Znonsense"},
};

TEST_EACH(demangles, HPCI_COUNT_OF(mangled))
{
    struct hpci_buffer name = {0};
    demangle(&name, mangled[_i][0]);
    ck_assert_str_eq(name.data, mangled[_i][1]);
    hpci_buffer_free(&name);
}

TEST(leaves_an_exponential_name_mangled)
{
    struct hpci_buffer symbol = {0};
    struct hpci_buffer name = {0};
    hpci_buffer_text(&symbol, "_Z1f1AIiiE");
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *digit; digit++)
        hpci_buffer_printf(&symbol, "S_IS%c_S%c_E", *digit, *digit);
    demangle(&name, symbol.data);
    ck_assert_str_eq(name.data, symbol.data);
    hpci_buffer_free(&symbol);
    hpci_buffer_free(&name);
}

/* C++, and Rust's two schemes. */
static const char *const long_names[][3] = {
    {"_ZN4demo5000", "Ev", "()"},
    {"_ZN4demo5000", "17h0123456789abcdefE", ""},
    {"_RNvCs1234_4demo5000", "", ""},
};

TEST_EACH(demangles_long_symbols, HPCI_COUNT_OF(long_names))
{
    struct hpci_buffer symbol = {0}, expected = {0}, name = {0};
    hpci_buffer_text(&symbol, long_names[_i][0]);
    hpci_buffer_repeat(&symbol, "x", 5000);
    hpci_buffer_text(&symbol, long_names[_i][1]);
    hpci_buffer_text(&expected, "demo::");
    hpci_buffer_repeat(&expected, "x", 5000);
    hpci_buffer_text(&expected, long_names[_i][2]);
    demangle(&name, symbol.data);
    ck_assert(strcmp(name.data, expected.data) == 0);
    hpci_buffer_free(&symbol);
    hpci_buffer_free(&expected);
    hpci_buffer_free(&name);
}

/* Each takes the demangler's stack in another way: by depth, by length, and by copies of scopes. */
static const char *const greedy_parts[] = {"P", "1AI", "PF", "1AIiERT_"};

TEST_EACH(survives_symbols_that_take_much_stack, HPCI_COUNT_OF(greedy_parts))
{
    for (size_t bytes = 1000; bytes <= 256000; bytes *= 2) {
        struct hpci_buffer symbol = {0}, name = {0};
        hpci_buffer_text(&symbol, "_Z1fIiEv");
        hpci_buffer_repeat(&symbol, greedy_parts[_i], bytes / strlen(greedy_parts[_i]));
        hpci_buffer_text(&symbol, "i");
        demangle(&name, symbol.data);
        ck_assert(strcmp(name.data, symbol.data) == 0 || strncmp(name.data, "f<int>(", 7) == 0);
        hpci_buffer_free(&symbol);
        hpci_buffer_free(&name);
    }
}

static const char *const paths[][3] = {
    {"/build/x", "../src/./a.c", "/build/src/a.c"},
    {"/build", "/usr/include/a.h", "/usr/include/a.h"},
    {"./malloc", "./malloc/malloc.c", "malloc/malloc.c"},
    {"./elf", "../../up.c", "../up.c"},
    {NULL, "a.c", "a.c"},
};

TEST_EACH(spells_source_paths_one_way, HPCI_COUNT_OF(paths))
{
    struct hpci_buffer path = {0};
    source_path_join(&path, paths[_i][0], paths[_i][1]);
    ck_assert_str_eq(path.data, paths[_i][2]);
    hpci_buffer_free(&path);
}

static const char *name_at(const struct symbol_table *table, uint64_t address)
{
    const struct symbol *symbol = symbol_table_find(table, address);
    return symbol ? symbol->name : "none";
}

TEST(reads_perf_maps_as_runtimes_write_them)
{
    static const char text[] = "\xef\xbb\xbf"
                               "1000 100 old code\r\n\n"
                               "0x0000000000002000 0x0000000000000010 long Main.spin(int)\n"
                               "nonsense\n-5 10 negative\nffffffffffffffff 2 wraps\n3000 0 empty\n"
                               "1040\t20  JS:*new <a>\n4000 1";
    struct symbol_table table = {0};
    ASSERT_OK(perf_map_parse(strdup(text), sizeof text - 1, &table));
    ck_assert_uint_eq(table.symbols.count, 3);
    ck_assert_str_eq(name_at(&table, 0x1000), "old code");
    ck_assert_str_eq(name_at(&table, 0x1040), "JS:*new <a>");
    ck_assert_str_eq(name_at(&table, 0x1060), "old code");
    ck_assert_str_eq(name_at(&table, 0x1100), "none");
    ck_assert_str_eq(name_at(&table, 0x200f), "long Main.spin(int)");
    symbol_table_free(&table);
}

TEST(refuses_a_perf_map_past_its_limit)
{
    struct hpci_buffer text = {0};
    hpci_buffer_repeat(&text, "1 1 a\n", PERF_MAP_MAX_ENTRIES + 1);
    struct symbol_table table = {0};
    ck_assert_int_eq(perf_map_parse(text.data, text.size, &table), -EFBIG);
    ASSERT_CONTAINS(hpc_last_error(), "more than 4000000");
}

TEST(ends_kernel_functions_at_the_next_symbol)
{
    struct symbol_table table = {0};
    kallsyms_parse(strdup("ffffffffc0000000 t ext4_read\t[ext4]\n"
                          "ffffffff81000000 T _stext\nffffffff81000000 T startup\n"
                          "ffffffff81000100 t second\nffffffff81000200 D data\n"),
                   &table);
    ck_assert_str_eq(name_at(&table, 0xffffffff810000ff), "startup");
    ck_assert_str_eq(name_at(&table, 0xffffffff81000100), "second");
    ck_assert_str_eq(name_at(&table, 0xffffffff81000200), "none");
    ck_assert_str_eq(symbol_table_find(&table, 0xffffffffc0000010)->module, "[ext4]");
    ck_assert_str_eq(name_at(&table, 0xffffffffc1000000), "none");
    symbol_table_free(&table);

    kallsyms_parse(strdup("0000000000000000 T hidden\n"), &table);
    ck_assert_uint_eq(table.symbols.count, 0);
    symbol_table_free(&table);
}

static void map(struct spaces *spaces, uint32_t pid, const char *path, uint64_t start, uint64_t end)
{
    struct map_event event = {.pid = pid, .start = start, .length = end - start, .path = path};
    ASSERT_OK(spaces_map(spaces, &event));
}

static void assert_at(struct spaces *spaces, uint32_t pid, uint64_t address, const char *path,
                      uint64_t offset)
{
    struct code_address where = spaces_locate(spaces, pid, address);
    ck_assert_str_eq(binary_identity(where.binary)->path, path);
    ck_assert_uint_eq(where.address, offset);
}

TEST(follows_mappings_through_fork_and_exec)
{
    struct binaries *binaries = binaries_new(NULL);
    struct spaces *spaces = spaces_new(binaries);
    map(spaces, NOBODY, "/nowhere/a (deleted)", 0x1000, 0x9000);
    spaces_fork(spaces, NOBODY, NOBODY + 1);
    map(spaces, NOBODY, "/nowhere/b", 0x3000, 0x4000);
    assert_at(spaces, NOBODY, 0x2fff, "/nowhere/a", 0x1fff);
    assert_at(spaces, NOBODY, 0x3000, "/nowhere/b", 0);
    assert_at(spaces, NOBODY, 0x4000, "/nowhere/a", 0x3000);
    assert_at(spaces, NOBODY, 0x9000, "[unknown]", 0x9000);
    assert_at(spaces, NOBODY + 1, 0x3000, "/nowhere/a", 0x2000);
    map(spaces, NOBODY, "//anon", 0x2000, 0xa000);
    assert_at(spaces, NOBODY, 0x3000, "[jit]", 0x3000);
    spaces_exec(spaces, NOBODY + 1);
    assert_at(spaces, NOBODY + 1, 0x3000, "[unknown]", 0x3000);
    spaces_free(spaces);
    binaries_free(binaries);
}

/* The process is gone, so only the order of the mappings tells the program from a library. */
TEST(keeps_the_program_under_a_copy_of_its_code)
{
    char program[1024] = "";
    ASSERT_OK(readlink("/proc/self/exe", program, sizeof program - 1));
    struct binaries *binaries = binaries_new(NULL);
    struct spaces *spaces = spaces_new(binaries);
    spaces_exec(spaces, NOBODY);
    map(spaces, NOBODY, program, 0x1000, 0x4000);
    map(spaces, NOBODY, program, 0x8000, 0x9000);
    struct code_address before = spaces_locate(spaces, NOBODY, 0x3000);
    map(spaces, NOBODY, "//anon", 0x2000, 0x9000);
    assert_at(spaces, NOBODY, 0x3000, program, before.address);
    assert_at(spaces, NOBODY, 0x4000, "[jit]", 0x4000);
    assert_at(spaces, NOBODY, 0x8000, "[jit]", 0x8000);
    spaces_free(spaces);
    binaries_free(binaries);
}

TEST(forgets_processes_some_time_after_their_exit)
{
    struct binaries *binaries = binaries_new(NULL);
    struct spaces *spaces = spaces_new(binaries);
    uint32_t self = (uint32_t)getpid();
    map(spaces, self, "/nowhere/a", 0x1000, 0x2000);
    spaces_exit(spaces, self);
    for (uint32_t child = NOBODY; child < NOBODY + 50000; child++) {
        spaces_fork(spaces, self, child);
        spaces_exit(spaces, child);
        ck_assert(child % 1000 || spaces_find(spaces, child));
    }
    ck_assert_ptr_null(spaces_find(spaces, NOBODY));
    ck_assert_ptr_nonnull(spaces_find(spaces, self));
    spaces_free(spaces);
    binaries_free(binaries);
}

static int count_descriptors(void)
{
    DIR *directory = opendir("/proc/self/fd");
    int count = 0;
    while (directory && readdir(directory))
        count++;
    if (directory)
        closedir(directory);
    return count;
}

/* Many paths to one file stand for the many programs of a build. */
TEST(holds_more_binaries_than_there_are_descriptors)
{
    ASSERT_OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}));
    char program[1024] = "";
    ASSERT_OK(readlink("/proc/self/exe", program, sizeof program - 1));
    struct binaries *binaries = binaries_new(NULL);
    struct spaces *spaces = spaces_new(binaries);
    struct hpci_buffer path = {0};
    for (uint32_t i = 0; i < 500; i++) {
        hpci_buffer_truncate(&path, 0);
        hpci_buffer_repeat(&path, "/.", i);
        hpci_buffer_text(&path, program);
        map(spaces, NOBODY + i, path.data, 0x1000, 0x2000);
    }
    for (uint32_t i = 0; i < 500; i += 50)
        ck_assert_int_eq(binary_identity(spaces_locate(spaces, NOBODY + i, 0x1000).binary)->kind,
                         BINARY_FILE);
    ck_assert_int_lt(count_descriptors(), 48);
    hpci_buffer_free(&path);
    spaces_free(spaces);
    binaries_free(binaries);
}

/* The sanitizer builds find the memory that would leak. */
TEST(leaks_nothing_over_many_cycles)
{
    int before = count_descriptors();
    char program[1024] = "";
    ASSERT_OK(readlink("/proc/self/exe", program, sizeof program - 1));
    for (int cycle = 0; cycle < 10000; cycle++) {
        struct binaries *binaries = binaries_new(&(struct binary_search){.sysroot = "/"});
        struct spaces *spaces = spaces_new(binaries);
        map(spaces, NOBODY, program, 0x1000, 0x2000);
        if (cycle % 5000 == 0) {
            struct address_name name;
            ASSERT_OK(spaces_read_process(spaces, (uint32_t)getpid()));
            name_address(spaces_locate(spaces, (uint32_t)getpid(), (uintptr_t)count_descriptors),
                         &name);
            ck_assert_str_eq(name.frames[name.depth - 1].function, "count_descriptors");
        }
        spaces_free(spaces);
        binaries_free(binaries);
    }
    ck_assert_int_eq(count_descriptors(), before);
}

TEST(names_the_option_whose_directory_is_missing)
{
    const char *const missing[] = {"/nowhere"};
    ck_assert_ptr_null(binaries_new(&(struct binary_search){missing, .debug_dir_count = 1}));
    ASSERT_CONTAINS(hpc_last_error(), "--debug-dir /nowhere");
}

enum {
    OPENAT2 = 437 /* on every architecture; older headers lack it */
};

/* As on a kernel before 5.6. Check runs each test in a process of its own. */
static void deny_openat2(void)
{
    ASSERT_OK(refuse_call(OPENAT2, ENOSYS));
}

static bool opens(int root, const char *path, bool follow_links)
{
    int fd = open_in_root(root, path, follow_links);
    return fd >= 0 && close(fd) == 0;
}

TEST_EACH(opens_no_link_and_no_way_out_of_a_root, 2)
{
    char top[] = "/tmp/libhpc-test.XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(top));
    ASSERT_OK(chdir(top));
    ASSERT_OK(mkdir("root", 0700) | mknod("root/in", S_IFREG | 0600, 0) |
              mknod("out", S_IFREG | 0600, 0) | mkfifo("root/fifo", 0600) |
              symlink("in", "root/link") | symlink(".", "root/here"));
    if (_i == 1)
        deny_openat2();
    int root = open("root", O_PATH);
    ck_assert(opens(root, "/in", false) && opens(ANY_ROOT, "root//in", false));
    ck_assert(opens(root, "/here/link", true));
    ck_assert(!opens(root, "/link", false) && !opens(root, "/here/in", false));
    ck_assert(!opens(root, "/../out", false));
    ck_assert_int_eq(open_in_root(root, "/fifo", true), -EINVAL);
    ck_assert_int_eq(open_in_root(ANY_ROOT, "/proc/self/status", true), -EINVAL);
    const char *const made[] = {"root/in", "root/fifo", "root/link", "root/here",
                                "root",    "out",       top};
    for (size_t i = 0; i < HPCI_COUNT_OF(made); i++)
        ASSERT_OK(remove(made[i]));
    close(root);
}
