/* The steps that change stacks, or choose samples by them. */
#include "base/text.h"
#include "shikari/read/analyze/forest.h"
#include "shikari/read/analyze/match.h"
#include "shikari/read/analyze/share.h"
#include "shikari/read/analyze/steps.h"
#include "shikari/read/analyze/tree.h"
#include "shikari/store/memory.h"

#include <stdlib.h>
#include <string.h>

/* What a step does with the nodes that its argument flags. It may change the flags. */
typedef void action_fn(struct mined *mined, bool *flagged);

/* Takes over `functions`, a result of analyze/match.h. */
static int act_on(struct mined *mined, bool *functions, action_fn *action)
{
    if (!functions)
        return -ENOENT;
    bool *flagged = NEW_ARRAY(bool, mined->node_count);
    for (uint32_t i = 1; i < mined->node_count; i++)
        flagged[i] = functions[mined_site(mined, i)->function];
    action(mined, flagged);
    free(flagged);
    free(functions);
    return 0;
}

static void charge(struct mined *mined, bool *flagged)
{
    forest_remove(mined, flagged);
}

static uint32_t binary_of(const struct mined *mined, uint32_t node)
{
    return mined->catalog->functions.items[mined_site(mined, node)->function].binary;
}

static void flatten(struct mined *mined, bool *flagged)
{
    for (uint32_t i = mined->node_count - 1; i > 0; i--) {
        uint32_t caller = mined->nodes[i].caller;
        flagged[i] =
            flagged[i] && flagged[caller] && binary_of(mined, i) == binary_of(mined, caller);
    }
    forest_remove(mined, flagged);
}

static void spread_to_callees(const struct mined *mined, bool *flagged)
{
    for (uint32_t i = 1; i < mined->node_count; i++)
        flagged[i] |= flagged[mined->nodes[i].caller];
}

static void drop(struct mined *mined, bool *flagged)
{
    spread_to_callees(mined, flagged);
    forest_drop(mined, flagged);
}

static void keep(struct mined *mined, bool *flagged)
{
    spread_to_callees(mined, flagged);
    for (uint32_t i = 0; i < mined->node_count; i++)
        flagged[i] = !flagged[i];
    forest_drop(mined, flagged);
}

static void focus(struct mined *mined, bool *flagged)
{
    keep(mined, flagged);
    forest_remove(mined, flagged); /* keep() left flags on all that lies outside */
}

int step_charge(struct mined *mined, const char *argument)
{
    return act_on(mined, match_functions(mined->catalog, argument), charge);
}

int step_charge_library(struct mined *mined, const char *argument)
{
    return act_on(mined, match_libraries(mined->catalog, argument), charge);
}

int step_flatten_library(struct mined *mined, const char *argument)
{
    return act_on(mined, match_libraries(mined->catalog, argument), flatten);
}

int step_focus(struct mined *mined, const char *argument)
{
    return act_on(mined, match_functions(mined->catalog, argument), focus);
}

int step_focus_library(struct mined *mined, const char *argument)
{
    return act_on(mined, match_libraries(mined->catalog, argument), focus);
}

int step_keep(struct mined *mined, const char *argument)
{
    return act_on(mined, match_functions(mined->catalog, argument), keep);
}

int step_drop(struct mined *mined, const char *argument)
{
    return act_on(mined, match_functions(mined->catalog, argument), drop);
}

static int charge_sites(struct mined *mined, bool (*is_charged)(const struct catalog *, uint32_t))
{
    bool *sites = NEW_ARRAY(bool, mined->catalog->sites.count);
    bool *flagged = NEW_ARRAY(bool, mined->node_count);
    for (uint32_t i = BUILT_IN_FRAMES; i < mined->catalog->sites.count; i++)
        sites[i] = is_charged(mined->catalog, i);
    for (uint32_t i = 1; i < mined->node_count; i++)
        flagged[i] = sites[mined->nodes[i].site];
    forest_remove(mined, flagged);
    free(flagged);
    free(sites);
    return 0;
}

bool is_system_binary(const struct catalog *catalog, uint32_t id)
{
    const struct image *binary = &catalog->binaries.items[id];
    const char *path = catalog_text(catalog, binary->path);
    if (binary->kind == IMAGE_KERNEL || binary->kind == IMAGE_VDSO)
        return true;
    /* Programs live under /usr/lib too: the compiler's cc1, for one. */
    return (hpci_starts_with(path, "/lib") || hpci_starts_with(path, "/usr/lib")) &&
           strstr(hpci_base_name(path), ".so");
}

static bool is_system_code(const struct catalog *catalog, uint32_t site)
{
    return is_system_binary(catalog,
                            catalog->functions.items[catalog->sites.items[site].function].binary);
}

static bool lacks_debug_information(const struct catalog *catalog, uint32_t site)
{
    return !catalog->sites.items[site].file &&
           !catalog->functions.items[catalog->sites.items[site].function].file;
}

static bool is_native_code(const struct catalog *catalog, uint32_t site)
{
    const uint32_t binary = catalog->functions.items[catalog->sites.items[site].function].binary;
    return catalog->binaries.items[binary].kind != IMAGE_JIT;
}

int step_charge_system(struct mined *mined, const char *argument)
{
    (void)argument;
    return charge_sites(mined, is_system_code);
}

int step_charge_no_debug(struct mined *mined, const char *argument)
{
    (void)argument;
    return charge_sites(mined, lacks_debug_information);
}

int step_charge_inlined(struct mined *mined, const char *argument)
{
    (void)argument;
    return charge_sites(mined, catalog_site_is_inlined);
}

int step_charge_native(struct mined *mined, const char *argument)
{
    (void)argument;
    HPCI_EACH(binary, &mined->catalog->binaries)
        if (binary->kind == IMAGE_JIT)
            return charge_sites(mined, is_native_code);
    return hpci_fail(ENOENT, "the recording has no generated code; record Java, Node, or Python "
                             "3.12 or later with --jit");
}

/* Removes the nodes that the top-down tree shows to be noise. */
static int remove_noise(struct mined *mined, double percent,
                        bool (*is_noise)(const struct tree *, const struct tree_node *, uint64_t))
{
    struct tree tree;
    forest_tidy(mined);
    tree_top_down(mined, &tree);
    uint64_t least = share_of(mined->total, percent);
    bool *flagged = NEW_ARRAY(bool, mined->node_count);
    for (uint32_t i = 1; i < mined->node_count; i++)
        flagged[i] = is_noise(&tree, &tree.nodes.items[tree.node_of_mined[i]], least);
    tree_free(&tree);
    forest_remove(mined, flagged);
    free(flagged);
    return 0;
}

static bool is_light(const struct tree *tree, const struct tree_node *node, uint64_t least)
{
    (void)tree;
    return node->total < least;
}

static bool passes_through(const struct tree *tree, const struct tree_node *node, uint64_t least)
{
    (void)least;
    const struct weight_sum *own =
        row_sums_at(&tree->sums, (uint32_t)(node - tree->nodes.items)).self;
    for (uint32_t i = 0; i < tree->sums.weight_count; i++)
        if (own[i].weight)
            return false;
    return node->parent && !node->self && node->first_child &&
           !tree->nodes.items[node->first_child].next_sibling;
}

int step_trim(struct mined *mined, const char *argument)
{
    double percent;
    int error = share_parse(argument, &percent);
    return error ? error : remove_noise(mined, percent, is_light);
}

int step_fold_chains(struct mined *mined, const char *argument)
{
    (void)argument;
    return remove_noise(mined, 0, passes_through);
}
