/* The Callgrind format, version 1, of Valgrind's manual: self cost by address, and calls. */
#include "shikari/read/export/formats.h"

#include "base/array.h"
#include "cli/exit.h"
#include "shikari/read/analyze/tree.h"
#include "shikari/read/export/numbering.h"
#include "shikari/read/views/output.h"
#include "shikari/store/caveats.h"
#include "shikari/store/generation.h"
#include "shikari/store/memory.h"

#include <ctype.h>
#include <inttypes.h>

#define NO_CALLEE UINT32_MAX

/* What one site spent in itself, or in one callee. */
struct cost {
    uint32_t function, site, callee;
    uint32_t number; /* of its row in callgrind.amounts */
};

struct callgrind {
    const struct mined *mined;
    const struct catalog *catalog;
    FILE *out;
    struct hpci_buffer scratch;
    struct numbering objects, files, functions; /* the names given so far, by text */
    struct numbering keys;
    HPCI_ARRAY32(struct cost) costs;
    uint32_t weights[RECORDING_MAX_WEIGHTS], weight_count; /* the file's events */
    HPCI_ARRAY(uint64_t) amounts;                          /* a row for each cost */
};

/* Returns its row of amounts, which is valid until the next call. */
static uint64_t *find_cost(struct callgrind *file, uint32_t site, uint32_t callee)
{
    uint32_t number = numbering_of(&file->keys, id_pair(site, callee));

    if (number >= file->costs.count) {
        or_die(HPCI_PUSH(&file->costs,
                         (struct cost){file->mined->function_of_site[site], site, callee, number}));
        or_die(HPCI_RESIZE(&file->amounts, (size_t)file->costs.count * file->weight_count));
    }
    return file->amounts.items + (size_t)number * file->weight_count;
}

/* For each node, whether its function is also further up the stack. */
static bool *find_recursion(const struct tree *tree, uint32_t function_count)
{
    bool *recursive = NEW_ARRAY(bool, tree->nodes.count);
    uint32_t *on_path = NEW_ARRAY(uint32_t, function_count);

    for (uint32_t last = 0, at = tree_next(tree, 0, true); at;
         last = at, at = tree_next(tree, at, true)) {
        for (; last != tree->nodes.items[at].parent; last = tree->nodes.items[last].parent)
            on_path[tree->nodes.items[last].function]--;
        recursive[at] = on_path[tree->nodes.items[at].function]++ > 0;
    }
    free(on_path);
    return recursive;
}

/* Readers take the calls to a function for its total, so a recursive call must weigh nothing. */
static void gather_event(struct callgrind *file, const struct tree *tree, const bool *recursive,
                         uint32_t event)
{
    const struct mined *mined = file->mined;
    uint64_t *totals = NEW_ARRAY(uint64_t, mined->node_count);

    for (uint32_t at = mined->node_count - 1; at > 0; at--) {
        const struct mined_node *node = &mined->nodes[at];
        uint64_t self =
            event ? mined_sums(mined, at)[file->weights[event]].weight : mined->self[at];

        totals[at] += self;
        totals[node->caller] += totals[at];
        if (self)
            find_cost(file, node->site, NO_CALLEE)[event] += self;
        if (node->caller)
            find_cost(file, mined->nodes[node->caller].site, mined_function(mined, at))[event] +=
                recursive[tree->node_of_mined[at]] ? 0 : totals[at];
    }
    free(totals);
}

static void gather_costs(struct callgrind *file, const struct tree *tree)
{
    bool *recursive = find_recursion(tree, file->catalog->functions.count);

    for (uint32_t event = 0; event < file->weight_count; event++)
        gather_event(file, tree, recursive, event);
    free(recursive);
}

/* Ends a line with the main weight, and the others from `sums`. */
static void write_weights(struct callgrind *file, uint64_t main, const struct weight_sum *sums)
{
    for (uint32_t i = 0; i < file->weight_count; i++)
        fprintf(file->out, " %" PRIu64, i ? sums[file->weights[i]].weight : main);
    fputc('\n', file->out);
}

static void write_whole(struct callgrind *file, const char *key)
{
    fprintf(file->out, "\n%s:", key);
    write_weights(file, file->mined->total, file->mined->sums);
}

static int by_function_and_site(const void *left, const void *right)
{
    const struct cost *a = left, *b = right;

    if (a->function != b->function)
        return HPCI_COMPARE(a->function, b->function);
    return HPCI_COMPARE(id_pair(a->site, a->callee), id_pair(b->site, b->callee));
}

/* "fn=(7) name" the first time, and "fn=(7)" after that. */
static void write_name(struct callgrind *file, const char *key, struct numbering *given,
                       uint32_t text)
{
    uint32_t count = given->ids.count;
    uint32_t number = numbering_of(given, text);
    const char *name = text == TEXT_EMPTY ? "???" : catalog_text(file->catalog, text);

    fprintf(file->out, "%s=(%" PRIu32 ")", key, number + 1);
    if (number == count)
        fprintf(file->out, " %s", output_printable(&file->scratch, name));
    fputc('\n', file->out);
}

static void write_function(struct callgrind *file, uint32_t id, bool as_callee)
{
    const struct function *function = &file->catalog->functions.items[id];

    write_name(file, as_callee ? "cob" : "ob", &file->objects,
               file->catalog->binaries.items[function->binary].path);
    write_name(file, as_callee ? "cfi" : "fl", &file->files, function->file);
    write_name(file, as_callee ? "cfn" : "fn", &file->functions, function->name);
}

/* Stacks do not say how often a call was made, and readers take a count of 0 for no call. */
static void write_call(struct callgrind *file, uint32_t callee)
{
    write_function(file, callee, true);
    fprintf(file->out, "calls=1 0 %" PRIu32 "\n", file->catalog->functions.items[callee].line);
}

static void write_costs(struct callgrind *file)
{
    uint32_t current_file = TEXT_EMPTY;

    for (uint32_t i = 0; i < file->costs.count; i++) {
        const struct cost *cost = &file->costs.items[i];
        const struct site *site = &file->catalog->sites.items[cost->site];

        if (i == 0 || cost->function != cost[-1].function) {
            fputc('\n', file->out);
            write_function(file, cost->function, false);
            current_file = file->catalog->functions.items[cost->function].file;
        }
        if (site->file != current_file && site->file != TEXT_EMPTY) {
            current_file = site->file;
            write_name(file, "fi", &file->files, current_file);
        }
        if (cost->callee != NO_CALLEE)
            write_call(file, cost->callee);
        fprintf(file->out, "0x%" PRIx64 " %" PRIu32,
                untagged(file->catalog->frames.items[site->frame].address), site->line);
        for (size_t k = 0; k < file->weight_count; k++)
            fprintf(file->out, " %" PRIu64,
                    file->amounts.items[(size_t)cost->number * file->weight_count + k]);
        fputc('\n', file->out);
    }
}

/* Without a caller, a function that starts some stacks and is called in others gets a short
 * total. */
static void write_root(struct callgrind *file, const struct tree *tree)
{
    fputs("\nob=???\nfl=???\nfn=[all]\n", file->out);
    for (uint32_t at = tree->nodes.items[0].first_child; at;
         at = tree->nodes.items[at].next_sibling) {
        write_call(file, tree->nodes.items[at].function);
        fputs("0 0", file->out);
        write_weights(file, tree->nodes.items[at].total, row_sums_at(&tree->sums, at).total);
    }
}

static void write_warning(void *context, const char *text)
{
    struct callgrind *file = context;

    fprintf(file->out, "desc: Warning: %s\n", output_printable(&file->scratch, text));
}

/* An event's name is a letter, then letters and digits. */
static void write_event_name(const char *weight, FILE *out)
{
    if (!isalpha((unsigned char)*weight))
        fputs("event", out);
    for (; *weight; weight++) {
        if (isalnum((unsigned char)*weight))
            fputc(*weight, out);
    }
}

static void describe_event(struct callgrind *file, uint32_t weight)
{
    const char *name = recording_weight_name(file->mined->recording, weight);
    const char *unit = recording_weight_unit(file->mined->recording, weight);

    fputs("event: ", file->out);
    write_event_name(name, file->out);
    fprintf(file->out, " : %s", output_printable(&file->scratch, name));
    if (*unit)
        fprintf(file->out, " (%s)", output_printable(&file->scratch, unit));
    fputc('\n', file->out);
}

static void write_heading(struct callgrind *file)
{
    const struct mined *mined = file->mined;
    FILE *out = file->out;

    fputs("# callgrind format\nversion: 1\ncreator: shikari " PACKAGE_VERSION "\n", out);
    fprintf(out, "cmd: %s\n",
            output_printable(&file->scratch, recording_fact(mined->recording, FACT_COMMAND)));
    fputs("desc: Calls: not counted; each is written as 1\n", out);
    caveats_each(mined->recording, write_warning, file);
    fputs("positions: instr line\n", out);
    for (uint32_t i = 0; i < file->weight_count; i++)
        describe_event(file, file->weights[i]);
    fputs("events:", out);
    for (uint32_t i = 0; i < file->weight_count; i++) {
        fputc(' ', out);
        write_event_name(recording_weight_name(mined->recording, file->weights[i]), out);
    }
    write_whole(file, "summary");
}

void callgrind_write(const struct mined *mined, FILE *out)
{
    struct callgrind file = {.mined = mined, .catalog = mined->catalog, .out = out};
    struct tree tree;

    file.weight_count = shown_weights(mined, file.weights);
    tree_top_down(mined, &tree);
    gather_costs(&file, &tree);
    hpci_sort(file.costs.items, file.costs.count, sizeof *file.costs.items, by_function_and_site);
    write_heading(&file);
    write_root(&file, &tree);
    write_costs(&file);
    write_whole(&file, "totals");

    tree_free(&tree);
    free(file.costs.items);
    HPCI_ARRAY_FREE(&file.amounts);
    numbering_free(&file.keys);
    numbering_free(&file.objects);
    numbering_free(&file.files);
    numbering_free(&file.functions);
    hpci_buffer_free(&file.scratch);
}
