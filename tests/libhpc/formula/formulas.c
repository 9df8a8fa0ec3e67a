/* The formula language, through <hpc/formula.h>. */
#include "base/buffer.h"
#include "tests/support/unit.h"

#include <hpc/formula.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const names[] = {"a",    "b",   "page-faults", "task-clock",   "msr/tsc/",
                                    "gone", "}\\", "cycles",      "instructions", "cache-misses"};
static const struct hpc_value inputs[] = {
    {6, 6, 1, 0},
    {3, 3, 0.5F, HPC_VALUE_ESTIMATED},
    {50, 50, 1, HPC_VALUE_USER_ONLY},
    {200, 200, 1, 0},
    {1000, 1000, 1, 0},
    {NAN, 0, 0, HPC_VALUE_NOT_COUNTED},
    {7, 7, 1, 0},
    {3000, 3000, 1, 0},
    {2000, 2000, 1, 0},
    {40, 40, 1, 0},
};

static hpc_formula *compile_for(const char *what, const char *machine_id)
{
    const struct hpc_formula_opts opts = {sizeof opts, names, sizeof names / sizeof *names,
                                          .machine_id = machine_id};

    setenv("XDG_CONFIG_HOME", "/nonexistent", 1);
    unsetenv("HPC_SHORTCUTS");
    return hpc_formula_compile(what, &opts);
}

static struct hpc_value first_value(hpc_formula *formula)
{
    struct hpc_value value;

    ck_assert_msg(formula, "%s", hpc_last_error());
    ck_assert_int_eq(hpc_formula_evaluate(formula, inputs, 2, &value, 1), 1);
    hpc_formula_free(formula);
    return value;
}

static struct hpc_value evaluate(const char *what)
{
    return first_value(compile_for(what, NULL));
}

/* clang-format off */
static const struct {
    const char *what;
    double value;
} values[] = {
    {"x=a+b*2", 12}, {"x=(a+b)*2", 18}, {"x=a - b - 1", 2}, {"x=a/b/2", 1}, {"x=-a*-b", 18},
    {"x=1-b", -2}, {"x=a- b", 3}, {"x=- -a", 6}, {"x=.5e1 + 0x10", 21},
    {"x=page-faults/task-clock", 0.25}, {"x={msr/tsc/}/seconds", 500}, {"x={\\}\\\\}", 7},
    {"x=FAULTS / Seconds", 25}, {"x=min(a,b)", 3}, {"x=MAX(a, b, 10) + min (1)", 11},
    {"x=a<b", 0}, {"x=a>=6", 1}, {"x=a==6", 1}, {"x=a!=6", 0}, {"x=b<=3", 1}, {"x=a>b+4", 0},
    {"x=a if a>b else b", 6}, {"x=1 if 0 else 2 if 0 else 3", 3}, {"x=1+1 if 0 else 2+2", 4},
    {"x=a/0 if 0 else 5", 5}, {"x=y*2,y=a+1", 14}, {"x=2*cpi", 3}, {"cpi", 1.5}, {"a", 6},
    {"x=cpi,cpi=9", 9}, {"cpi=cpi*10", 15}, {"a=a*2", 12}, {"x=cpi,cycles=1", 1.5},
    {"x=a/0", NAN}, {"x=0/0", NAN}, {"x=gone*0", NAN}, {"x=min(a,a/0)", NAN}, {"x=a/0>1", NAN},
    {"x=1 if a/0 else 2", NAN}, {"x=1 if 1 else gone", NAN}, {"x=1e300*1e300", NAN},
};

static const struct {
    const char *what;
    const char *message;
} mistakes[] = {
    {"x=a+*b", "column 5"}, {"x=", "column 3"}, {"x=(a", "column 5"}, {"x=a)", "closes nothing"},
    {"x=a b", "column 5"}, {"x={a", "never closed"}, {"x={}", "no event"}, {"x=2a", "not a number"},
    {"x=1e999", "not a number"}, {"x=a if b", "expected 'else'"}, {"x=sqrt(a)", "min and max"},
    {"x=a<b<1", "do not chain"}, {"x=a=b", "write =="}, {"x={é}+?", "column 7"},
    {"x=y,y=z,z=x", "x -> y -> z -> x"}, {"seconds=1", "word of the formula language"},
    {"x=topdown", "is a set"}, {"x=page-fault", "did you mean page-faults"}, {" , ", "empty"},
    {"branch-miss-ratio", "not measured"}, {"bandwidth", "not measured"},
    {"x=num-cpus", "not measured"},
};
/* clang-format on */

static bool same(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

TEST(formulas_give_their_values_and_so_do_their_texts)
{
    char again[256];

    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        hpc_formula *const formula = compile_for(values[i].what, NULL);
        ck_assert_msg(formula, "%s: %s", values[i].what, hpc_last_error());
        const char *const text = hpc_formula_text(formula, 0);
        snprintf(again, sizeof again, "again=%s", text ? text : values[i].what);
        const struct hpc_value value = first_value(formula);
        ck_assert_msg(same(value.value, values[i].value), "%s is %g", values[i].what, value.value);
        ck_assert_int_eq(!!(value.flags & HPC_VALUE_NOT_COUNTED), !!isnan(value.value));
        ck_assert_msg(same(evaluate(again).value, value.value), "%s differs", again);
    }
}

TEST(mistakes_in_formulas_are_pointed_at)
{
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        ck_assert_msg(!compile_for(mistakes[i].what, NULL), "%s compiled", mistakes[i].what);
        ASSERT_CONTAINS(hpc_last_error(), mistakes[i].message);
    }
}

TEST(a_result_has_the_lowest_coverage_and_every_flag)
{
    const struct hpc_value value = evaluate("x=a+b+page-faults");

    ck_assert(value.coverage == 0.5F && value.raw == 0);
    ck_assert_uint_eq(value.flags, HPC_VALUE_ESTIMATED | HPC_VALUE_USER_ONLY);
    ck_assert(evaluate("x=a").coverage == 1);
}

TEST(a_saved_run_is_read_as_its_own_machine_would)
{
    ck_assert(first_value(compile_for("llc-mpki", "intel-6-55-4")).value == 20);
    /* There cache-misses counts the L2. */
    ck_assert_ptr_null(compile_for("llc-mpki", "amd-19-11-1"));
}

TEST(columns_keep_their_order_names_and_units)
{
    hpc_formula *const formula = compile_for("x=max(a,b), fault-rate ,a,,y={msr/tsc/},", NULL);

    ck_assert_uint_eq(hpc_formula_columns(formula), 4);
    ck_assert_str_eq(hpc_formula_name(formula, 0), "x");
    ck_assert_str_eq(hpc_formula_name(formula, 1), "fault-rate");
    ck_assert_str_eq(hpc_formula_unit(formula, 1), "/s");
    ck_assert_ptr_null(hpc_formula_text(formula, 2));
    ck_assert_str_eq(hpc_formula_name(formula, 3), "y");
    ck_assert_ptr_null(hpc_formula_name(formula, 4));
    hpc_formula_free(formula);
}

static void check_refusal(struct hpci_buffer *what, const char *message)
{
    ck_assert_ptr_null(compile_for(hpci_buffer_string(what), NULL));
    ASSERT_CONTAINS(hpc_last_error(), message);
    hpci_buffer_free(what);
}

static struct hpci_buffer repeated(const char *start, const char *unit, size_t times)
{
    struct hpci_buffer text = {0};

    hpci_buffer_text(&text, start);
    hpci_buffer_repeat(&text, unit, times);
    return text;
}

TEST(past_a_limit_comes_a_refusal)
{
    struct hpci_buffer text = repeated("x=", "(", 100000);

    check_refusal(&text, "more than 100 deep");
    text = repeated("x=", "1 if 0 else ", 1000);
    check_refusal(&text, "deep");
    text = repeated("x=a", "+a", 5000);
    check_refusal(&text, "more than 8192");
    text = repeated("a", ",a", 2000);
    check_refusal(&text, "at most 1024");
    text = repeated("a", " ", 2 << 20);
    check_refusal(&text, "at most 1048576");
    for (int i = 0; i < 60; i++)
        hpci_buffer_printf(&text, "f%d=f%d+f%d,", i, i + 1, i + 1);
    hpci_buffer_text(&text, "f60=1");
    check_refusal(&text, "more than 8192");

    text = repeated("x=a", "+a", 3999);
    ck_assert(evaluate(text.data).value == 24000);
    hpci_buffer_free(&text);
}
