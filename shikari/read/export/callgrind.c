/* The Callgrind format, version 1, of Valgrind's manual: self cost by address, and calls. */
#include "shikari/read/export/formats.h"

#include "base/array.h"
#include "cli/exit.h"
#include "shikari/read/analyze/tree.h"
#include "shikari/read/export/numbering.h"
#include "shikari/read/views/output.h"
#include "shikari/store/caveats.h"
#include "shikari/store/memory.h"

#include <ctype.h>
#include <inttypes.h>

#define NO_CALLEE UINT32_MAX

/* What one site spent in itself, or in one callee. */
struct cost {
    uint32_t function, site, callee;
    uint64_t weight;
};

struct callgrind {
    const struct mined *mined;
    const struct catalog *catalog;
    FILE *out;
    struct hpci_buffer scratch;
    struct numbering objects, files, functions; /* the names given so far, by text */
    struct numbering keys;
    HPCI_ARRAY32(struct cost) costs;
};

static void add_cost(struct callgrind *file, uint32_t site, uint32_t callee, uint64_t weight)
{
    uint32_t number = numbering_of(&file->keys, id_pair(site, callee));

    if (number >= file->costs.count)
        or_die(HPCI_PUSH(&file->costs,
                         (struct cost){file->mined->function_of_site[site], site, callee, 0}));
    file->costs.items[number].weight += weight;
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
static void gather_costs(struct callgrind *file, const struct tree *tree)
{
    const struct mined *mined = file->mined;
    bool *recursive = find_recursion(tree, file->catalog->functions.count);
    uint64_t *totals = new_copy(mined->self, mined->node_count, sizeof *totals);

    for (uint32_t at = mined->node_count - 1; at > 0; at--) {
        const struct mined_node *node = &mined->nodes[at];

        totals[node->caller] += totals[at];
        if (mined->self[at])
            add_cost(file, node->site, NO_CALLEE, mined->self[at]);
        if (node->caller)
            add_cost(file, mined->nodes[node->caller].site, mined_function(mined, at),
                     recursive[tree->node_of_mined[at]] ? 0 : totals[at]);
    }
    free(totals);
    free(recursive);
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
        fprintf(file->out, "0x%" PRIx64 " %" PRIu32 " %" PRIu64 "\n",
                file->catalog->frames.items[site->frame].address, site->line, cost->weight);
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
        fprintf(file->out, "0 0 %" PRIu64 "\n", tree->nodes.items[at].total);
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

static void write_heading(struct callgrind *file)
{
    const struct mined *mined = file->mined;
    FILE *out = file->out;

    fputs("# callgrind format\nversion: 1\ncreator: shikari " PACKAGE_VERSION "\n", out);
    fprintf(out, "cmd: %s\n",
            output_printable(&file->scratch, recording_fact(mined->recording, FACT_COMMAND)));
    fputs("desc: Calls: not counted; each is written as 1\n", out);
    caveats_each(mined->recording, write_warning, file);
    fputs("positions: instr line\nevent: ", out);
    write_event_name(mined->weight_name, out);
    fprintf(out, " : %s", output_printable(&file->scratch, mined->weight_name));
    if (*mined->weight_unit)
        fprintf(out, " (%s)", output_printable(&file->scratch, mined->weight_unit));
    fputs("\nevents: ", out);
    write_event_name(mined->weight_name, out);
    fprintf(out, "\nsummary: %" PRIu64 "\n", mined->total);
}

void callgrind_write(const struct mined *mined, FILE *out)
{
    struct callgrind file = {.mined = mined, .catalog = mined->catalog, .out = out};
    struct tree tree;

    tree_top_down(mined, &tree);
    gather_costs(&file, &tree);
    hpci_sort(file.costs.items, file.costs.count, sizeof *file.costs.items, by_function_and_site);
    write_heading(&file);
    write_root(&file, &tree);
    write_costs(&file);
    fprintf(out, "\ntotals: %" PRIu64 "\n", mined->total);

    tree_free(&tree);
    free(file.costs.items);
    numbering_free(&file.keys);
    numbering_free(&file.objects);
    numbering_free(&file.files);
    numbering_free(&file.functions);
    hpci_buffer_free(&file.scratch);
}
