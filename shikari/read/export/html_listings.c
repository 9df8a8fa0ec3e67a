/* The page computes the figures of a listing itself, so here a row only names its sites. */
#include "base/json.h"
#include "cli/exit.h"
#include "shikari/read/analyze/flat.h"
#include "shikari/read/analyze/steps.h"
#include "shikari/read/export/html_parts.h"
#include "shikari/store/generation.h"
#include "shikari/store/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MOST_LISTINGS = 300,
    MOST_ROWS_IN_ALL = 40000,
    MOST_ROWS = 400, /* a longer listing keeps only what is near a cost */
    CONTEXT_ROWS = 3,
    LONGEST_INSTRUCTION = 15,
};

#define LEAST_SHARE 0.0005

struct candidate {
    uint32_t function;
    double share;
};

struct lister {
    struct packer *packer;
    const struct mined *mined;
    HPCI_ARRAY32(uint32_t) sites; /* the page's numbers for those of the function at hand */
    uint32_t rows;                /* written so far */
};

/* The program's own functions count for what they call too, though less than for their own work. */
static void raise_shares(const struct mined *mined, struct candidate *candidates)
{
    struct flat flat;

    flat_build(mined, GROUP_FUNCTION, &flat);
    HPCI_EACH(row, &flat.rows) {
        uint32_t id = mined->function_of_site[row->example];
        const struct function *function = &mined->catalog->functions.items[id];
        const char *file = catalog_text(mined->catalog, function->file);
        bool is_own = *file && !strstr(file, "/usr/include/") &&
                      !is_system_binary(mined->catalog, function->binary);
        double weight = (double)row->self + (double)row->total / (is_own ? 2 : 100);

        if (id >= BUILT_IN_FRAMES)
            candidates[id] =
                (struct candidate){id, MAX(candidates[id].share, weight / (double)mined->total)};
    }
    flat_free(&flat);
}

static int by_share(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    int order = HPCI_COMPARE(b->share, a->share);

    return order ? order : HPCI_COMPARE(a->function, b->function);
}

/* One for each function, by its greatest share of any weight. */
static struct candidate *rank_functions(const struct mined *mined)
{
    struct candidate *candidates = NEW_ARRAY(struct candidate, mined->catalog->functions.count);
    struct mined weighed = *mined;

    weighed.sums = NULL;
    for (weighed.weight = 0; weighed.weight < mined->recording->weight_count; weighed.weight++) {
        weighed.self = NEW_ARRAY(uint64_t, mined->node_count);
        weighed.total = 0;
        for (uint32_t i = 0; i < mined->sample_count; i++) {
            weighed.self[mined_node_of(mined, mined->samples[i])] +=
                mined_weight_of(&weighed, mined->samples[i]);
            weighed.total += mined_weight_of(&weighed, mined->samples[i]);
        }
        raise_shares(&weighed, candidates);
        free(weighed.self);
    }
    hpci_sort(candidates, mined->catalog->functions.count, sizeof *candidates, by_share);
    return candidates;
}

static const struct site *site_of(const struct lister *lister, uint32_t number)
{
    return &lister->mined->catalog->sites.items[lister->packer->sites.ids.items[number]];
}

static void gather_sites(struct lister *lister, uint32_t function)
{
    lister->sites.count = 0;
    for (uint32_t i = 0; i < lister->packer->sites.ids.count; i++)
        if (site_of(lister, i)->function == function)
            or_die(HPCI_PUSH(&lister->sites, i));
}

/* Annotates a profile with one unit at each site, so that every site has a row under any weight. */
static void annotate_sites(const struct lister *lister, uint32_t function,
                           enum annotation_mode mode, struct annotation *annotation)
{
    struct annotation_options options = lister->packer->report->annotation_options;
    struct mined sites = {.recording = lister->mined->recording,
                          .catalog = lister->mined->catalog,
                          .weight = lister->mined->weight,
                          .weight_name = lister->mined->weight_name,
                          .weight_unit = lister->mined->weight_unit,
                          .function_of_site = lister->mined->function_of_site,
                          .nodes = NEW_ARRAY(struct mined_node, lister->sites.count + 1),
                          .self = NEW_ARRAY(uint64_t, lister->sites.count + 1),
                          .node_count = 1};

    HPCI_EACH(number, &lister->sites) {
        sites.nodes[sites.node_count].site = (uint32_t)lister->packer->sites.ids.items[*number];
        sites.total += sites.self[sites.node_count++] = 1;
    }
    options.mode = mode;
    options.shortens_names = true;
    annotation_build(&sites, function, &options, annotation);
    free(sites.nodes);
    free(sites.self);
}

/* A call's site lies inside its instruction. */
static uint32_t find_row(const struct lister *lister, const struct annotation *annotation,
                         const struct site *site)
{
    const struct catalog *catalog = lister->mined->catalog;
    uint64_t address = catalog->frames.items[site->frame].address, nearest = LONGEST_INSTRUCTION;
    uint32_t found = ANNOTATION_NONE;

    for (uint32_t i = 0; i < annotation->rows.count; i++) {
        const struct annotation_row *row = &annotation->rows.items[i];

        if (annotation->mode == ANNOTATE_SOURCE && row->kind == ANNOTATION_SOURCE &&
            row->line == site->line &&
            (!site->line || strcmp(row->file, catalog_text(catalog, site->file)) == 0))
            return i;
        if (row->kind == ANNOTATION_INSTRUCTION && address - row->address < nearest) {
            nearest = address - row->address;
            found = i;
        }
    }
    return found;
}

static bool is_worth_keeping(const struct annotation *annotation, uint32_t at)
{
    if (annotation->rows.count <= MOST_ROWS ||
        annotation->rows.items[at].kind == ANNOTATION_HEADING)
        return true;
    for (uint32_t i = at - MIN(at, CONTEXT_ROWS);
         i <= at + CONTEXT_ROWS && i < annotation->rows.count; i++)
        if (annotation->rows.items[i].self)
            return true;
    return false;
}

/* Takes the row's sites from the packer's column. */
static void add_row(struct lister *lister, const struct annotation_row *row)
{
    struct packer *packer = lister->packer;
    char place[24] = "";

    hpci_json_object(&packer->json, NULL);
    if (row->kind == ANNOTATION_INSTRUCTION)
        snprintf(place, sizeof place, "%" PRIx64, untagged(row->address));
    else if (row->kind == ANNOTATION_SOURCE && row->line)
        snprintf(place, sizeof place, "%" PRIu32, row->line);
    packer_string(packer, "kind",
                  row->kind == ANNOTATION_INSTRUCTION ? "instruction"
                  : row->kind == ANNOTATION_SOURCE    ? "source"
                  : row->kind == ANNOTATION_GAP       ? "gap"
                                                      : "heading");
    packer_string(packer, "place", place);
    packer_string(packer, "text", row->text);
    if (row->loop_depth)
        hpci_json_unsigned(&packer->json, "loops", row->loop_depth);
    if (row->label)
        hpci_json_unsigned(&packer->json, "label", row->label);
    if (packer->column.count)
        packer_write_column(packer, "sites");
    hpci_json_object_end(&packer->json);
    lister->rows++;
}

static void add_rows(struct lister *lister, const char *key, const struct annotation *annotation)
{
    char nothing[] = "";
    const struct annotation_row gap = {.kind = ANNOTATION_GAP, .text = nothing};
    uint32_t *rows = NEW_ARRAY(uint32_t, lister->sites.count);
    bool in_gap = false;

    for (uint32_t i = 0; i < lister->sites.count; i++)
        rows[i] = find_row(lister, annotation, site_of(lister, lister->sites.items[i]));
    hpci_json_array(&lister->packer->json, key);
    for (uint32_t at = 0; at < annotation->rows.count; at++) {
        bool kept = is_worth_keeping(annotation, at);

        for (uint32_t i = 0; kept && i < lister->sites.count; i++)
            if (rows[i] == at)
                packer_push(lister->packer, lister->sites.items[i]);
        if (kept || !in_gap)
            add_row(lister, kept ? &annotation->rows.items[at] : &gap);
        in_gap = !kept;
    }
    hpci_json_array_end(&lister->packer->json);
    free(rows);
}

static bool has_source_text(const struct annotation *annotation)
{
    HPCI_EACH(row, &annotation->rows)
        if (row->kind == ANNOTATION_SOURCE && row->self && *row->text)
            return true;
    return false;
}

static void add_listing(struct lister *lister, uint32_t function)
{
    struct packer *packer = lister->packer;
    struct annotation both, source;

    annotate_sites(lister, function, ANNOTATE_BOTH, &both);
    annotate_sites(lister, function, ANNOTATE_SOURCE, &source);
    hpci_json_object(&packer->json, NULL);
    hpci_json_unsigned(&packer->json, "site", lister->sites.items[0]);
    if (both.mode != ANNOTATE_SOURCE)
        add_rows(lister, "instructions", &both);
    if (both.mode == ANNOTATE_SOURCE || has_source_text(&source))
        add_rows(lister, "source", &source);
    hpci_json_array(&packer->json, "warnings");
    for (uint32_t i = 0; i < both.warning_count; i++)
        packer_string(packer, NULL, both.warnings[i]);
    hpci_json_array_end(&packer->json);
    hpci_json_object_end(&packer->json);
    annotation_free(&source);
    annotation_free(&both);
}

static void add_listings(struct lister *lister)
{
    struct candidate *candidates = rank_functions(lister->mined);

    for (uint32_t i = 0; i < MIN(lister->mined->catalog->functions.count, MOST_LISTINGS) &&
                         candidates[i].share >= LEAST_SHARE && lister->rows < MOST_ROWS_IN_ALL;
         i++) {
        gather_sites(lister, candidates[i].function);
        if (lister->sites.count)
            add_listing(lister, candidates[i].function);
    }
    HPCI_ARRAY_FREE(&lister->sites);
    free(candidates);
}

void pack_listings(struct packer *packer)
{
    hpci_json_array(&packer->json, "listings");
    if (packer->report->side_count == 1)
        add_listings(&(struct lister){.packer = packer, .mined = packer->report->sides[0]});
    hpci_json_array_end(&packer->json);
}
