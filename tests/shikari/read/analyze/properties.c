/* What must hold for any profile, tried on seeded random ones. */
#include "base/array.h"
#include "shikari/read/analyze/flat.h"
#include "shikari/read/analyze/mining.h"
#include "shikari/read/analyze/tree.h"
#include "shikari/store/merge.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

enum {
    SEEDS = 25,
    FUNCTIONS = 24,
    MAX_FUNCTIONS = 256
};

struct costs {
    uint64_t self[MAX_FUNCTIONS], total[MAX_FUNCTIONS];
};

static void make(struct recording *recording, int seed)
{
    FILE *file;
    struct writer *writer = synthetic_open(&file);
    synthetic_write_random(writer, &(struct random_profile){seed, 1500, FUNCTIONS, 12, 2});
    synthetic_read_back(writer, file, recording);
    ck_assert_uint_le(recording->catalog.functions.count, MAX_FUNCTIONS);
}

/* The plain way: walk every sample's stack. */
static struct costs count_by_samples(const struct mined *mined)
{
    struct costs costs = {0};
    for (uint32_t i = 0; i < mined->sample_count; i++) {
        uint32_t node = mined_node_of(mined, mined->samples[i]);
        uint64_t weight = mined_weight_of(mined, mined->samples[i]);
        bool seen[MAX_FUNCTIONS] = {0};
        costs.self[mined_function(mined, node)] += weight;
        for (; node; node = mined->nodes[node].caller) {
            costs.total[mined_function(mined, node)] +=
                seen[mined_function(mined, node)] ? 0 : weight;
            seen[mined_function(mined, node)] = true;
        }
    }
    return costs;
}

static struct costs count_by_flat(const struct mined *mined)
{
    struct costs costs = {0};
    struct flat flat;
    flat_build(mined, GROUP_FUNCTION, &flat);
    for (uint32_t i = 0; i < flat.rows.count; i++) {
        uint32_t function = mined->function_of_site[flat.rows.items[i].example];
        costs.self[function] = flat.rows.items[i].self;
        costs.total[function] = flat.rows.items[i].total;
    }
    flat_free(&flat);
    return costs;
}

static bool repeats_an_ancestor(const struct tree *tree, uint32_t node)
{
    for (uint32_t i = tree->nodes.items[node].parent; i; i = tree->nodes.items[i].parent)
        if (tree->nodes.items[i].function == tree->nodes.items[node].function)
            return true;
    return false;
}

static bool is_sound(const struct tree *tree, const struct tree_node *node)
{
    uint64_t sum = node->self, last = UINT64_MAX;
    uint8_t seen[MAX_FUNCTIONS] = {0};
    for (uint32_t i = node->first_child; i; i = tree->nodes.items[i].next_sibling) {
        if (seen[tree->nodes.items[i].function]++ || tree->nodes.items[i].total > last ||
            tree->nodes.items[i].depth != node->depth + 1)
            return false;
        sum += last = tree->nodes.items[i].total;
    }
    return sum == node->total;
}

static struct costs count_by_tree(const struct mined *mined, bool is_heavy)
{
    struct costs costs = {0};
    struct tree tree;
    if (is_heavy)
        tree_heavy(mined, 0, &tree);
    else
        tree_top_down(mined, &tree);
    bool sound = is_sound(&tree, tree.nodes.items) && tree.nodes.items[0].total == mined->total;
    for (uint32_t i = tree_next(&tree, 0, true); i; i = tree_next(&tree, i, true)) {
        const struct tree_node *node = &tree.nodes.items[i];
        sound &= is_sound(&tree, node);
        costs.self[node->function] += !is_heavy ? node->self : node->parent ? 0 : node->total;
        costs.total[node->function] += repeats_an_ancestor(&tree, i) ? 0 : node->total;
    }
    ck_assert(sound);
    tree_free(&tree);
    return costs;
}

static void assert_views_agree(const struct mined *mined)
{
    const struct costs due = count_by_samples(mined);
    const struct costs views[] = {count_by_flat(mined), count_by_tree(mined, false),
                                  count_by_tree(mined, true)};
    for (size_t i = 0; i < HPCI_COUNT_OF(views); i++)
        ck_assert_msg(memcmp(&views[i], &due, sizeof due) == 0, "view %zu differs", i);
    for (enum group group = 0; group < GROUP_DETAIL; group++) {
        struct flat flat;
        uint64_t sum = 0;
        bool bounded = true;
        flat_build(mined, group, &flat);
        for (uint32_t i = 0; i < flat.rows.count; i++) {
            sum += flat.rows.items[i].self;
            bounded &= flat.rows.items[i].self <= flat.rows.items[i].total &&
                       flat.rows.items[i].total <= mined->total;
        }
        ck_assert(bounded && sum == mined->total);
        flat_free(&flat);
    }
}

static const char *some_function(const struct recording *recording, uint32_t choice)
{
    uint32_t count = recording->catalog.functions.count - BUILT_IN_FRAMES;
    return catalog_function_name(&recording->catalog, BUILT_IN_FRAMES + choice % count);
}

TEST_EACH(reshaping_conserves_weight_and_all_views_agree, SEEDS)
{
    struct recording recording;
    struct mining mining = {0};
    make(&recording, _i);
    const struct step steps[] = {
        {STEP_CHARGE, some_function(&recording, _i)},
        {STEP_FLATTEN_LIBRARY, "lib*"},
        {STEP_COLLAPSE_RECURSION, NULL},
        {STEP_CHARGE_LIBRARY, "libb"},
        {STEP_FOLD_CHAINS, NULL},
        {STEP_CHARGE_INLINED, NULL},
        {STEP_TRIM, "0.5"},
        {STEP_CHARGE_SYSTEM, NULL},
    };
    for (size_t i = 0; i < 5; i++) {
        struct mined mined;
        ASSERT_OK(mining_run(&recording, &mining, &mined));
        ck_assert_uint_eq(mined.total, recording_total(&recording, mined.weight));
        assert_views_agree(&mined);
        mined_free(&mined);
        const struct step *step = &steps[(_i + i * (1 + _i / 8 * 2)) % HPCI_COUNT_OF(steps)];
        ASSERT_OK(mining_add(&mining, step->kind, step->argument));
    }
    recording_free(&recording);
}

/* The plain way. Leaves the sites in `sites`, outermost first, and returns their count. */
static size_t stack_of(const struct mined *mined, uint32_t node, bool collapse, uint32_t *sites)
{
    if (!node)
        return 0;
    size_t depth = stack_of(mined, mined->nodes[node].caller, collapse, sites), at = 0;
    while (at < depth &&
           !(collapse && mined->function_of_site[sites[at]] == mined_function(mined, node)))
        at++;
    sites[at] = mined->nodes[node].site;
    return at + 1;
}

TEST_EACH(collapsing_agrees_with_the_plain_way, SEEDS)
{
    struct recording recording;
    struct mined before, after;
    struct mining mining = {0};
    make(&recording, _i);
    ASSERT_OK(mining_run(&recording, &mining, &before));
    ASSERT_OK(mining_add(&mining, STEP_COLLAPSE_RECURSION, NULL));
    ASSERT_OK(mining_run(&recording, &mining, &after));
    for (uint32_t i = 0; i < recording.samples.count; i++) {
        uint32_t due[64], found[64];
        size_t depth = stack_of(&before, mined_node_of(&before, i), true, due);
        if (stack_of(&after, mined_node_of(&after, i), false, found) != depth ||
            memcmp(due, found, depth * sizeof *due) != 0)
            ck_abort_msg("sample %u differs", i);
    }
    mined_free(&before);
    mined_free(&after);
    recording_free(&recording);
}

static struct costs costs_after(const struct recording *recording, enum step_kind kind,
                                const char *argument, uint64_t *total)
{
    struct mined mined;
    ASSERT_OK(mining_run(recording, &(struct mining){.steps = {{kind, argument}}, .step_count = 1},
                         &mined));
    struct costs costs = count_by_flat(&mined);
    *total = mined.total;
    mined_free(&mined);
    return costs;
}

TEST_EACH(steps_on_a_function_agree_with_its_total, SEEDS)
{
    struct recording recording;
    uint64_t all, kept, dropped, focused, charged;
    make(&recording, _i);
    uint32_t function = BUILT_IN_FRAMES + _i % 10;
    const char *name = catalog_function_name(&recording.catalog, function);
    struct costs before = costs_after(&recording, STEP_TRIM, "0", &all);
    costs_after(&recording, STEP_KEEP, name, &kept);
    costs_after(&recording, STEP_DROP, name, &dropped);
    costs_after(&recording, STEP_FOCUS, name, &focused);
    ck_assert(kept == before.total[function] && focused == kept && kept + dropped == all);

    struct costs after = costs_after(&recording, STEP_CHARGE, name, &charged);
    before.total[function] = 0;
    before.total[FRAME_OTHER] = after.total[FRAME_OTHER];
    ck_assert_mem_eq(after.total, before.total, sizeof after.total);
    recording_free(&recording);
}

static uint64_t total_named(const struct recording *recording, const char *name)
{
    struct mined mined;
    const struct mining keep = {.steps = {{STEP_KEEP, name}}, .step_count = 1, .tolerant = true};
    ASSERT_OK(mining_run(recording, &keep, &mined));
    uint64_t total = mined.total;
    mined_free(&mined);
    return total;
}

TEST_EACH(a_merge_is_the_sum_of_its_parts, 5)
{
    struct recording part, merged;
    FILE *file;
    struct merge merge = {.writer = synthetic_open(&file)};
    make(&part, _i);
    for (int i = 0; i < 3; i++)
        ASSERT_OK(merge_recording(&merge, &part, "part"));
    synthetic_read_back(merge.writer, file, &merged);
    ck_assert_uint_eq(merged.origins.count, 3);
    ck_assert_uint_le(merged.catalog.stacks.count, part.catalog.stacks.count);
    for (uint32_t i = 0; i < FUNCTIONS; i++)
        ck_assert_uint_eq(total_named(&merged, some_function(&part, i)),
                          3 * total_named(&part, some_function(&part, i)));
    recording_free(&part);
    recording_free(&merged);
}
