/* Each mining step on stacks small enough to work out by eye. */
#include "shikari/read/analyze/mining.h"
#include "base/array.h"
#include "base/buffer.h"
#include "shikari/read/analyze/tree.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

static void add_path(const struct mined *mined, const struct tree *tree, uint32_t node,
                     struct hpci_buffer *out)
{
    if (tree->nodes.items[node].parent) {
        add_path(mined, tree, tree->nodes.items[node].parent, out);
        hpci_buffer_char(out, ';');
    }
    hpci_buffer_text(out, catalog_function_name(mined->catalog, tree->nodes.items[node].function));
}

/* The stacks with their samples, costliest branch first, each followed by a comma. */
static void fold(const struct mined *mined, const struct tree *tree, struct hpci_buffer *out)
{
    for (uint32_t node = tree_next(tree, 0, true); node; node = tree_next(tree, node, true))
        if (tree->nodes.items[node].self) {
            add_path(mined, tree, node, out);
            hpci_buffer_printf(out, " %lu,", (unsigned long)tree->nodes.items[node].self);
        }
}

static const char sorting[] = "main;sort;libc.so.6!qsort;libc.so.6!msort;cmp\t8\n"
                              "main;sort;libc.so.6!qsort;libc.so.6!msort;[kernel]!fault\t4\n"
                              "main;load+parse(int)\t2\n"
                              "libc.so.6!start\t1";
static const char recursive[] = "main;a;b;a;b;c\t4\n[truncated];b;a;a\t2\nmain\t1";
static const char tasks[] = "#detail\tpath\n#mark\twarm\t3000000\n#fact\thost\tn1\n#fact\trank\t3\n"
                            "a\t3\tpid=7\tprocess=a-very-long-nam\tcpu=0\tlabel=load\tpath=/etc/x\n"
                            "b\t2\tpid=8\ttid=9\tthread=worker\tcpu=2\tpath=/tmp/y\n-\t1\tcpu=3";

static const struct {
    const char *lines;
    struct step steps[2];
    const char *result; /* or a part of the message */
} cases[] = {
    {sorting,
     {{STEP_CHARGE, "msort"}},
     "main;sort;qsort;cmp 8,main;sort;qsort;fault 4,main;load;parse(int) 2,start 1,"},
    {sorting,
     {{STEP_CHARGE_LIBRARY, "libc"}},
     "main;sort;cmp 8,main;sort;fault 4,main;load;parse(int) 2,[other] 1,"},
    {sorting,
     {{STEP_CHARGE_SYSTEM, ""}},
     "main;sort 4,main;sort;cmp 8,main;load;parse(int) 2,[other] 1,"},
    {sorting,
     {{STEP_CHARGE_NO_DEBUG, ""}, {STEP_CHARGE_INLINED, ""}},
     "main;sort 4,main;sort;cmp 8,main;load 2,[other] 1,"},
    {sorting,
     {{STEP_FLATTEN_LIBRARY, "libc.so.6"}, {STEP_FOCUS, "sort"}},
     "sort;qsort;cmp 8,sort;qsort;fault 4,"},
    {sorting,
     {{STEP_FOCUS_LIBRARY, "/usr/lib/*"}},
     "qsort;msort;cmp 8,qsort;msort;fault 4,start 1,"},
    {sorting, {{STEP_FOCUS_LIBRARY, "kernel"}}, "fault 4,"},
    {sorting, {{STEP_KEEP, "parse"}}, "main;load;parse(int) 2,"},
    {sorting, {{STEP_DROP, "*sort"}}, "main;load;parse(int) 2,start 1,"},
    {sorting,
     {{STEP_TRIM, "30%"}},
     "main 2,main;sort;qsort;msort 4,main;sort;qsort;msort;cmp 8,[other] 1,"},
    {sorting,
     {{STEP_FOLD_CHAINS, ""}},
     "main;msort;cmp 8,main;msort;fault 4,main;parse(int) 2,start 1,"},
    {sorting, {{STEP_FOCUS, "qsort"}, {STEP_CHARGE, "qsort"}}, "msort;cmp 8,msort;fault 4,"},
    {sorting, {{STEP_CHARGE, "qsort"}, {STEP_FOCUS, "qsort"}}, ""},
    {recursive, {{STEP_FOCUS, "a"}}, "a;b;a;b;c 4,a;a 2,"},
    {recursive, {{STEP_COLLAPSE_RECURSION, ""}}, "main 1,main;a;b;c 4,[truncated];b;a 2,"},
    {recursive, {{STEP_DROP, "[truncated]"}}, "main 1,main;a;b;a;b;c 4,"},
    {"operator*\t2\noperator*=\t1", {{STEP_KEEP, "operator*"}}, "operator* 2,"},
    {"/usr/lib/gcc/cc1!a;libm.so.6!b\t1", {{STEP_CHARGE_SYSTEM, ""}}, "a 1,"},
    {tasks, {{STEP_PROCESS, "7,8"}}, "a 3,b 2,"},
    {tasks, {{STEP_PROCESS, "a-very-long-name-indeed"}}, "a 3,"},
    {tasks, {{STEP_THREAD, "work*"}}, "b 2,"},
    {tasks, {{STEP_THREAD, "9"}}, "b 2,"},
    {tasks, {{STEP_CPU, "2-3"}}, "b 2,[no stack] 1,"},
    {tasks, {{STEP_TIME, "2ms-4ms"}}, "a 1,b 1,"},
    {tasks, {{STEP_TIME, "5ms-"}}, "[no stack] 1,"},
    {tasks, {{STEP_TIME, "-1ms"}}, "a 1,"},
    {tasks, {{STEP_LABEL, "load"}}, "a 3,"},
    {tasks, {{STEP_SINCE, "warm"}}, "b 2,[no stack] 1,"},
    {tasks, {{STEP_UNTIL, "warm"}}, "a 3,"},
    {tasks, {{STEP_HOST, "n1"}, {STEP_RANK, "0-3"}}, "a 3,b 2,[no stack] 1,"},
    {tasks, {{STEP_WHERE, "path=/tmp/*"}}, "b 2,"},
    {sorting,
     {{STEP_FOCUS, "qsrot"}},
     "--focus: no function matches \"qsrot\"; did you mean qsort"},
    {sorting, {{STEP_CHARGE_LIBRARY, "libd.so.6"}}, "did you mean libc.so.6"},
    {sorting, {{STEP_TRIM, "lots"}}, "not a percentage"},
    {sorting, {{STEP_TRIM, "101"}}, "0 to 100"},
    {sorting, {{STEP_SINCE, "warm"}}, "the recording has none"},
    {tasks, {{STEP_PROCESS, "12345"}}, "the recording has a-very-long-nam, app"},
    {tasks, {{STEP_RANK, "4"}}, "no rank matches"},
    {tasks, {{STEP_CPU, "1"}}, "no sample is from CPU 1"},
    {tasks, {{STEP_CPU, "1,"}}, "not a list of CPUs"},
    {tasks, {{STEP_TIME, "2s"}}, "not a range of time"},
    {tasks, {{STEP_TIME, "2s-1s"}}, "earlier time first"},
    {tasks, {{STEP_WHERE, "paths=x"}}, "did you mean path"},
};

TEST_EACH(a_step_gives_the_stacks_or_the_message_due, HPCI_COUNT_OF(cases))
{
    struct recording recording;
    struct mining mining = {.weight = "samples"};
    struct mined mined;
    const char *due = cases[_i].result;
    synthetic_recording(&recording, cases[_i].lines);
    for (size_t i = 0; i < 2 && cases[_i].steps[i].argument; i++)
        ASSERT_OK(mining_add(&mining, cases[_i].steps[i].kind, cases[_i].steps[i].argument));
    if (*due && due[strlen(due) - 1] != ',') {
        ck_assert_int_lt(mining_run(&recording, &mining, &mined), 0);
        ASSERT_CONTAINS(hpc_last_error(), due);
    } else {
        struct hpci_buffer folded = {0};
        struct tree tree;
        ASSERT_OK(mining_run(&recording, &mining, &mined));
        tree_top_down(&mined, &tree);
        fold(&mined, &tree, &folded);
        ck_assert_str_eq(hpci_buffer_string(&folded), due);
        hpci_buffer_free(&folded);
        tree_free(&tree);
        mined_free(&mined);
    }
    recording_free(&recording);
}

static const struct {
    const char *lines, *path;
} hot_paths[] = {
    {"main;a;work\t6\nmain;b\t3\nmain\t1", "main;a;work"},
    {"main;run;a\t10\nmain;run;b\t9", "main;run"},
    {"main;work\t6\nmain;work;helper\t5", "main;work"},
    {"m;a\t3\nm;b\t2\nm;c\t2\nm;d\t2\nm;e\t2\nm;f\t2", "m"},
    {"a\t32\na;b\t16\na;b;c\t8\na;b;c;d\t4\na;b;c;d;e\t2\na;b;c;d;e;f\t3", "a;b;c;d"},
    {"one;a\t5\ntwo;b\t5", "one;a"},
};

TEST_EACH(the_hot_path_ends_at_a_fork_or_at_the_work, HPCI_COUNT_OF(hot_paths))
{
    struct recording recording;
    struct mined mined;
    struct tree tree;
    struct hpci_buffer path = {0};
    synthetic_recording(&recording, hot_paths[_i].lines);
    ASSERT_OK(mining_run(&recording, &(struct mining){0}, &mined));
    tree_top_down(&mined, &tree);
    add_path(&mined, &tree, tree_hot_path(&tree, 0), &path);
    ck_assert_str_eq(path.data, hot_paths[_i].path);
    hpci_buffer_free(&path);
    tree_free(&tree);
    mined_free(&mined);
    recording_free(&recording);
}
