/* Shortcut files. */
#include "formula/definitions.h"
#include "formula/load.h"
#include "formula/parser.h"
#include "formula/plan.h"
#include "tests/support/fake_kernel.h"
#include "tests/support/unit.h"

#include <limits.h>
#include <stdio.h>

static char path[PATH_MAX];

static void begin(const char *machine)
{
    snprintf(path, sizeof path, "%s/mine", fake_machine(machine));
}

static struct hpci_plan *plan_with(const char *file, const char *what)
{
    fake_file("/mine", file);
    return hpci_plan_new(what, &(struct hpci_plan_opts){.shortcut_file = path});
}

static void check_formula(const char *file, const char *what, const char *expected)
{
    struct hpci_plan *const plan = plan_with(file, what);

    ck_assert_msg(plan, "%s: %s", file, hpc_last_error());
    ck_assert_str_eq(plan->columns[0].formula, expected);
    hpci_plan_free(plan);
}

TEST(files_work_as_people_type_and_save_them)
{
    static const char *const files[] = {
        "version 1\nrate = faults / 2\n    unit: /s\n    description: Rate # of faults\n",
        "\xef\xbb\xbfVersion: 1\r\nRATE=faults/2\r\nUnit = /s\r\nDescription = Rate # of faults",
        "# mine\n\n\trate : faults /\n\n  2;  # half\nunit /s\ndescription: \"Rate # of faults\"\n",
        "[ANY]\rrate = faults\r  / 2\runit:/s\rdescription: Rate \\\r   # no\r  \\\r",
        "rate\xc2\xa0= faults / 2\nunit: /s  # per second\ndescription: Rate # of faults  # so\n",
    };

    begin("no-pmu");
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        struct hpci_plan *const plan = plan_with(files[i], "rate");
        ck_assert_msg(plan, "file %zu: %s", i, hpc_last_error());
        ck_assert_str_eq(plan->columns[0].formula, "{faults} / 2");
        ck_assert_str_eq(plan->columns[0].unit, "/s");
        ck_assert_str_eq(plan->columns[0].description, i == 3 ? "Rate" : "Rate # of faults");
        hpci_plan_free(plan);
    }
}

TEST(an_event_carries_its_precision_and_counters_for_each_core_type)
{
    begin("alder-lake");
    const char *const file =
        "version 2\nevent x = cpu_core/r20d1,precision=required,counters=0xf/ + cpu_atom/r80d1/\n"
        "event y = branch-misses/precision=optional/\nevent z = r1/precision=2/\n";
    struct hpci_plan *const plan = plan_with(file, "x:u,y");

    ck_assert_msg(plan, "%s", hpc_last_error());
    const struct hpci_encoding *const x = plan->events[plan->columns[0].event].encodings;
    const struct hpci_encoding *const y = plan->events[plan->columns[1].event].encodings;
    ck_assert(x[0].precision == HPCI_PRECISION_REQUIRED && x[0].counters == 0xf);
    ck_assert(x[0].attr.config == 0x20d1 && !x[0].attr.precise_ip);
    ck_assert(x[1].precision == HPCI_PRECISION_UNKNOWN && !x[1].counters);
    ck_assert(y[0].precision == HPCI_PRECISION_OPTIONAL && y[1].precision == y[0].precision);
    hpci_plan_free(plan);
    ck_assert(!plan_with(file, "z") && strstr(hpc_last_error(), "`optional` or `required`"));
}

TEST(errors_give_the_file_and_the_line)
{
    static const char *const cases[][2] = {
        {"# note\n\nx = 1 +* 2\n", "mine:3: syntax error at column 8"},
        {"x = 1\nno equals sign\n", "mine:2: expected NAME = FORMULA"},
        {"x = 1\ny = 2 +\nz = 3\n", "mine:2: syntax error"},
        {"unit: B\n", "mine:1: a unit or description goes below"},
        {"version 3\n", "mine:1: this libhpc reads versions 1 to 2"},
        {"[gpu x]\n", "mine:1: a section is"},
        {"[cpu intel\n", "mine:1: a section's heading ends"},
        {"x = 1,5\n", "decimal point"},
        {"x = y\ny = cylces\n", "mine:2: unknown event or shortcut 'cylces'; did you mean cycles"},
        {"x = y\ny = z\nz = 1 + y\n", "mine:2: y is defined in terms of itself (y -> z -> y)"},
        {"set x = x\n", "mine:1: the set of x holds itself"},
        {"event x = cycles + instructions\n", "mine:1: `+` in an event joins one event of each"},
        {"[cpu amd]\nx = 1\n", "only for other machines, and this CPU is intel-6-55-1"},
        {"unavailable x, y: buy one\n", "x: buy one"},
        {"seconds = 1\n", "mine:1: 'seconds' is a word"},
    };

    begin("skylake-sp");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ck_assert_msg(!plan_with(cases[i][0], "x"), "\"%s\" was taken", cases[i][0]);
        ASSERT_CONTAINS(hpc_last_error(), cases[i][1]);
    }
    ck_assert_ptr_null(hpci_plan_new(
        "cs", &(struct hpci_plan_opts){.shortcut_file = "/nonexistent", .allow_absent = true}));
    ASSERT_CONTAINS(hpc_last_error(), "/nonexistent");
}

TEST(later_files_shadow_earlier_ones)
{
    char named[PATH_MAX + 8];

    begin("skylake-sp");
    fake_file("/libhpc/shortcuts", "cpi = 1\nipc = 1\nghz = 1\n");
    fake_file("/mine.env", "ipc = 2\nghz = 2\n");
    snprintf(named, sizeof named, "%s.env", path);
    setenv("HPC_SHORTCUTS", named, 1);
    check_formula("ghz = 3\n", "x=cpi+ipc+ghz", "(1) + (2) + (3)");
    check_formula("ipc = 10 * ipc\n", "ipc", "10 * (2)");
    check_formula("page-faults = 4\n", "page-faults", "4");
    check_formula("[cpu amd]\ncpi = 5\n", "cpi", "1");
}

TEST(a_new_chip_needs_only_data)
{
    static const char file[] = "[cpu NewSilicon-42-9?, pmu cpu]\n"
                               "event l2-misses = cpu/no-such-event/\n"
                               "event l2-misses = r21\n"
                               "event l2-accesses = cpu/event=0x20/\n"
                               "memory-read-bytes = 32 * {ddr/config=1/}\n";

    begin("future");
    fake_file("/sys/bus/event_source/devices/ddr_0/type", "30");
    fake_file("/sys/bus/event_source/devices/ddr_0/cpumask", "0");
    struct hpci_plan *const plan = plan_with(file, "l2-miss-ratio,read-bandwidth");
    ck_assert_msg(plan, "%s", hpc_last_error());
    ck_assert(plan->events[0].encodings->attr.config == 0x21);
    ck_assert(plan->events[1].encodings->attr.config == 0x20);
    ck_assert_str_eq(plan->columns[1].formula, "(32 * {ddr/config=1/}) / seconds");
    ck_assert_str_eq(plan->columns[1].unit, "B/s");
    hpci_plan_free(plan);
}

TEST(alternatives_that_multiply_are_stopped)
{
    struct hpci_buffer file = {0};

    begin("no-pmu");
    for (int i = 0; i < 80; i++)
        hpci_buffer_printf(&file, "f%d = f%d\n", i / 2, i / 2 + 1);
    hpci_buffer_text(&file, "unavailable f40: never\n");
    ck_assert_ptr_null(plan_with(file.data, "f0"));
    ASSERT_CONTAINS(hpc_last_error(), "more than 50000 names");
    hpci_buffer_repeat(&file, "a = 1\n", 17000);
    ck_assert_ptr_null(plan_with(file.data, "a"));
    ASSERT_CONTAINS(hpc_last_error(), "at most 16384 definitions");
    hpci_buffer_free(&file);
}

TEST(every_built_in_formula_is_well_formed)
{
    struct hpci_definitions definitions = {0};

    begin("no-pmu");
    ASSERT_OK(hpci_definitions_load(&definitions, NULL));
    ck_assert_uint_gt(definitions.all.count, 100);
    HPCI_EACH(definition, &definitions.all)
        if (definition->kind == HPCI_DEFINES_FORMULA)
            ASSERT_OK(hpci_check_formula(definition->body, 0));
    hpci_definitions_free(&definitions);
}
