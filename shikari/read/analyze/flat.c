#include "shikari/read/analyze/flat.h"

#include "base/array.h"
#include "cli/exit.h"
#include "shikari/read/analyze/forest.h"
#include "shikari/read/analyze/keys.h"
#include "shikari/store/memory.h"
#include "shikari/store/progress.h"

#define NO_ROW UINT32_MAX

static int compare_examples(const struct flat_row *a, const struct flat_row *b)
{
    return HPCI_COMPARE(a->example, b->example);
}

static int compare_by_self(const void *left, const void *right)
{
    const struct flat_row *a = left, *b = right;
    if (a->self != b->self)
        return HPCI_COMPARE(b->self, a->self);
    return a->total != b->total ? HPCI_COMPARE(b->total, a->total) : compare_examples(a, b);
}

static int compare_by_total(const void *left, const void *right)
{
    const struct flat_row *a = left, *b = right;
    return a->total != b->total ? HPCI_COMPARE(b->total, a->total) : compare_by_self(a, b);
}

/* Drops the rows that no stack holds, and sorts. */
static void finish(struct flat *flat)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < flat->rows.count; i++)
        if (flat->rows.items[i].total)
            flat->rows.items[kept++] = flat->rows.items[i];
    flat->rows.count = kept;
    hpci_sort(flat->rows.items, flat->rows.count, sizeof *flat->rows.items, compare_by_self);
    progress_clear();
}

/* A depth-first walk. A row's total is all the weight that passes while one of its nodes is on the
 * path, so recursion counts once. */
struct walk {
    const struct mined *mined;
    const uint32_t *row_of_node;
    struct flat_row *rows;
    uint32_t *open; /* for each row, its nodes on the path */
    uint64_t passed;
};

static void enter(struct walk *walk, uint32_t node)
{
    uint32_t row = walk->row_of_node[node];
    if (row != NO_ROW) {
        if (!walk->open[row]++)
            walk->rows[row].total -= walk->passed;
        walk->rows[row].self += walk->mined->self[node];
    }
    walk->passed += walk->mined->self[node];
}

static void leave(struct walk *walk, uint32_t node)
{
    uint32_t row = walk->row_of_node[node];
    if (row != NO_ROW && !--walk->open[row])
        walk->rows[row].total += walk->passed;
}

/* Takes over `row_of_node`. */
static void sum_nodes(const struct mined *mined, uint32_t *row_of_node, struct flat *flat)
{
    struct walk walk = {mined, row_of_node, flat->rows.items, NEW_ARRAY(uint32_t, flat->rows.count),
                        0};
    uint32_t entered = 0;
    for (struct forest_walk at = forest_walk_begin(mined); forest_walk_next(&at);) {
        if (at.leaving) {
            leave(&walk, at.node);
        } else {
            progress_step("adding up", entered++, "calls");
            enter(&walk, at.node);
        }
    }
    free(walk.open);
    free(row_of_node);
    finish(flat);
}

static uint32_t key_of_site(const struct mined *mined, enum group group, uint32_t id,
                            const uint32_t *libraries, struct keys *keys)
{
    const struct site *site = &mined->catalog->sites.items[id];
    uint32_t library = libraries[mined->catalog->functions.items[site->function].binary];
    if (id < BUILT_IN_FRAMES)
        return keys_add(keys, NO_ROW, id, 0);
    switch (group) {
    case GROUP_LIBRARY:
        return keys_add(keys, library, 0, 0);
    case GROUP_FILE:
        return keys_add(keys, library, site->file, 0);
    case GROUP_LINE:
        return keys_add(keys, mined->function_of_site[id], site->file, site->line);
    case GROUP_ADDRESS:
        return keys_add(keys, site->frame, 0, 0);
    default:
        return keys_add(keys, mined->function_of_site[id], 0, 0);
    }
}

/* Makes the empty rows, and returns the row of each node. */
static uint32_t *make_rows(const struct mined *mined, enum group group, struct flat *flat)
{
    const struct catalog *catalog = mined->catalog;
    uint32_t *libraries = first_binary_of_each_name(catalog);
    uint32_t *row_of_site = NEW_ARRAY(uint32_t, catalog->sites.count);
    struct keys keys = {0};
    for (uint32_t i = 0; i < catalog->sites.count; i++)
        row_of_site[i] = key_of_site(mined, group, i, libraries, &keys);
    *flat = (struct flat){.rows = {.items = NEW_ARRAY(struct flat_row, keys.all.count),
                                   .count = keys.all.count,
                                   .capacity = keys.all.count}};

    uint32_t *row_of_node = NEW_ARRAY(uint32_t, mined->node_count);
    row_of_node[0] = NO_ROW;
    for (uint32_t i = 1; i < mined->node_count; i++) {
        uint32_t site = mined->nodes[i].site, row = row_of_node[i] = row_of_site[site];
        /* Of an address's sites, the last is the innermost. */
        if (flat->rows.items[row].example < site)
            flat->rows.items[row].example = site;
    }
    keys_free(&keys);
    free(row_of_site);
    free(libraries);
    return row_of_node;
}

static uint32_t key_of_sample(const struct recording *recording, enum group group, uint32_t index,
                              struct keys *keys)
{
    const struct sample *sample = &recording->samples.items[index];
    const struct thread *thread = &recording->catalog.threads.items[sample->thread];
    const uint32_t *facts = recording->origins.items[thread->origin].facts;
    switch (group) {
    case GROUP_THREAD:
        return keys_add(keys, thread->origin, thread->tid, thread->name);
    case GROUP_PROCESS:
        return keys_add(keys, thread->origin, thread->pid, thread->process);
    case GROUP_CPU:
        return keys_add(keys, sample->cpu, 0, 0);
    case GROUP_LABEL:
        return keys_add(keys, sample->label, 0, 0);
    case GROUP_HOST:
        return keys_add(keys, facts[FACT_HOST], 0, 0);
    case GROUP_RANK:
        return keys_add(keys, facts[FACT_RANK], 0, 0);
    default:
        return keys_add(keys, recording_detail(recording, index, group - GROUP_DETAIL), 0, 0);
    }
}

static void sum_samples(const struct mined *mined, enum group group, struct flat *flat)
{
    struct keys keys = {0};
    *flat = (struct flat){0};
    for (uint32_t i = 0; i < mined->sample_count; i++) {
        uint32_t sample = mined->samples[i];
        uint32_t row = key_of_sample(mined->recording, group, sample, &keys);
        if (row == flat->rows.count)
            or_die(HPCI_PUSH(&flat->rows, (struct flat_row){.example = sample}));
        flat->rows.items[row].total = flat->rows.items[row].self += mined_weight_of(mined, sample);
    }
    keys_free(&keys);
    finish(flat);
}

void flat_build(const struct mined *mined, enum group group, struct flat *flat)
{
    if (group >= GROUP_THREAD)
        sum_samples(mined, group, flat);
    else
        sum_nodes(mined, make_rows(mined, group, flat), flat);
}

static bool is_flagged(const struct mined *mined, const bool *functions, uint32_t node)
{
    return node && functions[mined_site(mined, node)->function];
}

void flat_callers(const struct mined *mined, const bool *functions, struct flat *flat)
{
    uint32_t *rows = make_rows(mined, GROUP_FUNCTION, flat);
    for (uint32_t i = mined->node_count - 1; i > 0; i--)
        rows[i] = is_flagged(mined, functions, i) ? rows[mined->nodes[i].caller] : NO_ROW;
    sum_nodes(mined, rows, flat);
    flat_sort_by_total(flat);
}

void flat_callees(const struct mined *mined, const bool *functions, struct flat *flat)
{
    uint32_t *rows = make_rows(mined, GROUP_FUNCTION, flat);
    for (uint32_t i = 1; i < mined->node_count; i++)
        if (!is_flagged(mined, functions, mined->nodes[i].caller))
            rows[i] = NO_ROW;
    sum_nodes(mined, rows, flat);
    flat_sort_by_total(flat);
}

void flat_of_functions(const struct mined *mined, const bool *functions, struct flat *flat)
{
    uint32_t *rows = make_rows(mined, GROUP_FUNCTION, flat);
    for (uint32_t i = 1; i < mined->node_count; i++)
        if (!is_flagged(mined, functions, i))
            rows[i] = NO_ROW;
    sum_nodes(mined, rows, flat);
    flat_sort_by_total(flat);
}

void flat_sort_by_total(struct flat *flat)
{
    hpci_sort(flat->rows.items, flat->rows.count, sizeof *flat->rows.items, compare_by_total);
}

void flat_free(struct flat *flat)
{
    free(flat->rows.items);
    *flat = (struct flat){0};
}
