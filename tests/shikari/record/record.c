/* The parts of shikari record that need no kernel. */
#include "shikari/record/events.h"
#include "shikari/record/presets.h"
#include "shikari/record/stacks.h"
#include "shikari/record/threads.h"
#include "shikari/record/unwind/unwind.h"
#include "shikari/record/waits/waits.h"
#include "shikari/record/window.h"
#include "tests/support/unit.h"

#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

static const struct source *const sources[] = {&events_source, &waits_source, &wall_source, NULL};

static int parse(struct presets *presets, const char *text)
{
    ASSERT_OK(presets_init(presets, sources));
    return presets_parse(presets, "mine", text, strlen(text));
}

TEST(presets_take_a_file_as_people_type_it)
{
    struct presets presets;

    ASSERT_OK(parse(&presets, "\xef\xbb\xbfVersion 1\r\n# mine\r\n\r\n"
                              "Fast=TIME # comment\r\n\tFrequency = 10 kHz\r\n"
                              "description: \"issue #4: a = b\"\r\n"
                              "page-faults = cpu/event=0x1/ | faults:u\r\n period: 1k"));
    const struct preset *fast = presets_find(&presets, "fast");
    ck_assert_ptr_null(fast->events);
    ck_assert_uint_eq(fast->frequency, 10000);
    ck_assert_str_eq(fast->description, "issue #4: a = b");
    const struct preset *replaced = presets_find(&presets, "page-faults");
    ck_assert_str_eq(replaced->events, "cpu/event=0x1/ | faults:u");
    ck_assert_uint_eq(replaced->period, 1000);
    ck_assert_ptr_eq(presets_find(&presets, "wall")->source, &wall_source);
    ck_assert_ptr_null(presets_find(&presets, "stals"));
    ASSERT_CONTAINS(hpc_last_error(), "stalls");
    presets_free(&presets);
}

static const char *const bad_presets[][2] = {
    {"period: 10", "mine:1: 'period' belongs to no preset"},
    {"a = b\nperiod: soon", "mine:2: 'soon' is no period"},
    {"a = b\nfrequency: 0", "no frequency"},
    {"a = b\nperiod: 1\nfrequency: 1", "mine:3: a has a rate already"},
    {"a = b\ncolour: red", "has no 'colour'"},
    {"a =", "samples nothing"},
    {"a b = c", "cannot name a preset"},
    {"[a]", "expected"},
    {"version 2", "newer"},
};

TEST_EACH(presets_refuse_with_file_and_line, HPCI_COUNT_OF(bad_presets))
{
    struct presets presets;

    ck_assert_int_lt(parse(&presets, bad_presets[_i][0]), 0);
    ASSERT_CONTAINS(hpc_last_error(), bad_presets[_i][1]);
    presets_free(&presets);
}

TEST(presets_stop_at_their_limit)
{
    static char text[2 * PRESETS_MAX_COUNT * 16];
    struct presets presets;

    for (int i = 0, at = 0; i < 2 * PRESETS_MAX_COUNT; i++)
        at += sprintf(text + at, "p%d = x\n", i);
    ck_assert_int_lt(parse(&presets, text), 0);
    ASSERT_CONTAINS(hpc_last_error(), "more than 1000");
    presets_free(&presets);
}

static void add_up(void *totals, struct entry *entry)
{
    for (size_t i = 0; i < 2; i++)
        ((uint64_t *)totals)[i] += entry->weights[i];
}

TEST(window_keeps_the_end_in_bounded_memory_and_cuts_a_long_wait)
{
    struct window window = {.length = 1000, .timed_weights = 1U << 1};
    uint64_t totals[2] = {0};

    for (uint64_t time = 1; time <= 1000000; time++)
        window_add(&window, &(struct entry){.time = time, .weights = {1, 0}});
    window_add(&window, &(struct entry){.time = 990000, .length = 9400, .weights = {7, 9400}});
    ck_assert_uint_le(window.entries.capacity, 8192);
    window_close(&window, 1000000, add_up, totals);
    ck_assert_uint_eq(totals[0], 1000 + 7);
    ck_assert_uint_eq(totals[1], 400);
    window_free(&window);
}

static void assert_names(struct threads *threads, int32_t pid, int32_t tid, const char *process,
                         const char *name)
{
    struct catalog catalog;

    catalog_init(&catalog);
    threads_forget_ids(threads);
    uint32_t id = threads_id(threads, &catalog, pid, tid);
    ck_assert_str_eq(catalog_text(&catalog, catalog.threads.items[id].process), process);
    ck_assert_str_eq(catalog_text(&catalog, catalog.threads.items[id].name), name);
    catalog_free(&catalog);
}

TEST(threads_keep_their_names_through_fork_exec_and_exit)
{
    struct threads threads = {0};

    threads_exec(&threads, 10, "make");
    threads_name(&threads, 10, 10, "main");
    threads_fork(&threads, 10, 11, 10, 10);
    assert_names(&threads, 10, 11, "make", "main");
    threads_fork(&threads, 12, 12, 10, 11);
    threads_exec(&threads, 12, "cc");
    threads_exit(&threads, 12);
    assert_names(&threads, 12, 12, "cc", "cc");
    for (int32_t pid = 100; pid < 100000; pid++) {
        threads_fork(&threads, pid, pid, 10, 10);
        threads_exit(&threads, pid);
    }
    ck_assert_uint_le(threads.by_tid.count, THREADS_REMEMBERED + 2);
    assert_names(&threads, 10, 10, "make", "main");
    threads_free(&threads);
}

/* Precise sampling reports the event's address, while the stack is that of the interrupt, which may
 * have landed in other code, or in the kernel. Here a sample at the entry point, which is a root,
 * stands for the interrupt. */
TEST(a_precise_sample_keeps_its_own_leaf_on_the_interrupt_s_stack)
{
    struct binaries *binaries = binaries_new(NULL);
    struct spaces *spaces = spaces_new(binaries);
    struct stacks *stacks = stacks_new(binaries, spaces);
    const uint64_t event = (uintptr_t)add_up, interrupt = getauxval(AT_ENTRY) + 8, kernel = -4096;
    const uint64_t registers[UNWIND_REGISTERS] = {[UNWIND_PC] = event, [UNWIND_FP] = 8};
    struct hpc_sample sample = {event,
                                .flags = HPC_SAMPLE_EXACT,
                                .kernel_chain = &kernel,
                                .kernel_depth = 1,
                                .user_chain = &interrupt,
                                .user_depth = 1,
                                .registers = registers,
                                .register_count = UNWIND_REGISTERS};
    struct catalog catalog;
    bool truncated = true;

    catalog_init(&catalog);
    stacks_use_catalog(stacks, &catalog);
    ASSERT_OK(spaces_read_process(spaces, (uint32_t)getpid()));
    uint32_t stack = stacks_from_sample(stacks, getpid(), &sample, &truncated);
    ck_assert(!truncated);
    ck_assert_uint_eq(
        stack, stacks_from_addresses(stacks, getpid(), &event, 1, RECORDER_STACK_EXACT_LEAF));

    /* Nor does a guest's address get the name of the host's code that lies there. */
    sample.flags = HPC_SAMPLE_GUEST;
    stack = stacks_from_sample(stacks, getpid(), &sample, &truncated);
    uint32_t guest = stacks_from_name(stacks, "[guest]");
    ck_assert_uint_eq(catalog.stacks.items[stack].frame, catalog.stacks.items[guest].frame);
    ck_assert_uint_ne(catalog.stacks.items[stack].caller, STACK_EMPTY);
    stacks_free(stacks);
    spaces_free(spaces);
    binaries_free(binaries);
    catalog_free(&catalog);
}
