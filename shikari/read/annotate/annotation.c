#include "shikari/read/annotate/annotation.h"

#include "base/array.h"
#include "base/map.h"
#include "cli/exit.h"
#include "shikari/read/annotate/by_address.h"
#include "shikari/read/annotate/by_line.h"
#include "shikari/read/annotate/findings.h"
#include "shikari/read/decode/mix.h"
#include "shikari/symbols/jit.h"

#include <elf.h>
#include <math.h>

enum {
    MAX_PIECES = 64 /* the costliest; a small function may be inlined in thousands of places */
};

struct piece {
    const struct code *code;
    uint64_t weight;
};

static int by_weight(const void *left, const void *right)
{
    const struct piece *a = left;
    const struct piece *b = right;
    return a->weight != b->weight ? HPCI_COMPARE(b->weight, a->weight)
                                  : HPCI_COMPARE(a->code->address, b->code->address);
}

static uint64_t weight_in(const struct cost_list *list, const struct code *code)
{
    uint64_t weight = 0;
    for (uint32_t i = 0; i < list->costs.count; i++)
        if (list->costs.items[i].address - code->address < code->size)
            weight += list->costs.items[i].self + list->costs.items[i].calls;
    return weight;
}

/* The function's own pieces, and those that it was sampled in as inlined code; costliest first. */
static struct piece *find_pieces(const struct draft *draft, uint32_t *count)
{
    const struct cost_list *list = &draft->costs.by_address;
    struct hpci_map machine_functions = {0};
    for (uint32_t i = 0; i < list->costs.count; i++)
        hpci_map_put(&machine_functions, list->costs.items[i].machine_function, 0);
    HPCI_ARRAY32(struct piece) pieces = {0};
    for (uint32_t i = 0; i < draft->catalog->codes.count; i++) {
        const struct code *code = &draft->catalog->codes.items[i];
        uint64_t weight =
            hpci_map_find(&machine_functions, code->function) ? weight_in(list, code) : 0;
        if (weight || code->function == draft->annotation->function)
            or_die(HPCI_PUSH(&pieces, (struct piece){code, weight}));
    }
    hpci_map_free(&machine_functions);
    hpci_sort(pieces.items, pieces.count, sizeof *pieces.items, by_weight);
    *count = pieces.count;
    return pieces.items;
}

static bool is_java(const struct draft *draft)
{
    const struct cost_list *list = &draft->costs.by_address;
    return draft->catalog->binaries.items[draft->function->binary].kind == IMAGE_JIT &&
           list->costs.count && (list->costs.items[0].address & POSITION_BIT);
}

static void warn_of_no_code(struct draft *draft, bool has_code)
{
    const struct image *binary = &draft->catalog->binaries.items[draft->function->binary];
    if (is_java(draft))
        draft_warn(draft, "a recording holds the lines of Java methods, but no instructions");
    else if (has_code && binary->machine == EM_AARCH64)
        draft_warn(draft, "this build cannot disassemble arm64; rebuild with libcapstone-dev");
    else if (has_code && (binary->machine == EM_X86_64 || binary->machine == EM_386))
        draft_warn(draft, "this build cannot disassemble x86; rebuild with libzydis-dev");
    else if (has_code)
        draft_warn(draft, "only x86 and arm64 code can be disassembled");
    else if (binary->kind == IMAGE_KERNEL || binary->kind == IMAGE_JIT)
        draft_warn(
            draft,
            "a recording holds no instructions of the kernel, nor of JIT code without a jitdump");
    else
        draft_warn(draft, "the recording holds no instructions of this function: its binary could "
                          "not be read, or does not say where the function ends");
}

static void make_listings(struct draft *draft)
{
    uint32_t count = 0;
    struct piece *pieces = find_pieces(draft, &count);
    uint32_t machine = draft->catalog->binaries.items[draft->function->binary].machine;
    struct decoder *decoder = count ? decoder_new(machine) : NULL;
    uint32_t labels = 0;
    for (uint32_t i = 0; decoder && i < count && i < MAX_PIECES; i++) {
        struct listing listing;
        listing_build(decoder, pieces[i].code, &labels, &listing);
        or_die(HPCI_PUSH(&draft->listings, listing));
    }
    bool wants_code = is_java(draft) ? draft->options->mode == ANNOTATE_ASSEMBLY
                                     : draft->options->mode != ANNOTATE_SOURCE;
    if (!decoder && (wants_code || draft->options->asks_pipeline_model))
        warn_of_no_code(draft, count > 0);
    decoder_free(decoder);
    free(pieces);
}

static bool has_lines(const struct draft *draft)
{
    for (uint32_t i = 0; i < draft->costs.by_line.costs.count; i++)
        if (draft->costs.by_line.costs.items[i].line)
            return true;
    return draft->function->line != 0;
}

static enum annotation_mode choose_mode(struct draft *draft)
{
    enum annotation_mode wanted = draft->options->mode;
    if (is_java(draft))
        return ANNOTATE_SOURCE;
    if (wanted == ANNOTATE_ASSEMBLY)
        return wanted;
    if (has_lines(draft))
        return draft->listings.count ? wanted : ANNOTATE_SOURCE;
    if (draft->catalog->binaries.items[draft->function->binary].kind <= IMAGE_UNREAD)
        draft_warn(draft,
                   "%s has no source lines here; build it with -g, or name its debug files with "
                   "--debug-dir or --debuginfod",
                   catalog_library(draft->catalog, draft->function->binary));
    return ANNOTATE_ASSEMBLY;
}

static bool has_hot_loop(const struct annotation *annotation)
{
    HPCI_EACH(loop, &annotation->loops)
        if (loop->is_hot)
            return true;
    return false;
}

static void finish_rows(struct annotation *annotation)
{
    for (uint32_t i = 0; i < annotation->rows.count; i++) {
        struct annotation_row *row = &annotation->rows.items[i];
        uint32_t before = i > 0 ? row[-1].loop_depth : 0;
        uint32_t after = i + 1 < annotation->rows.count ? row[1].loop_depth : 0;
        row->loops_begun = row->loop_depth > before ? row->loop_depth - before : 0;
        row->loops_ended = row->loop_depth > after ? row->loop_depth - after : 0;
        if (row->self + row->calls > annotation->hottest)
            annotation->hottest = row->self + row->calls;
    }
}

static void release(struct draft *draft)
{
    for (uint32_t i = 0; i < draft->listings.count; i++)
        listing_free(&draft->listings.items[i]);
    for (uint32_t i = 0; i < draft->files.count; i++)
        source_file_close(&draft->files.items[i].file);
    free(draft->listings.items);
    free(draft->files.items);
    costs_free(&draft->costs);
}

bool annotation_has_counts(const struct mined *mined)
{
    const struct recording *recording = mined->recording;
    return mix_is_counted(recording) &&
           mined->weight == recording_find_weight(recording, "instructions");
}

void annotation_build(const struct mined *mined, uint32_t function,
                      const struct annotation_options *options, struct annotation *annotation)
{
    static const struct annotation_options defaults;
    struct draft draft = {.catalog = mined->catalog,
                          .weight_count = mined->recording->weight_count,
                          .options = options ? options : &defaults,
                          .annotation = annotation,
                          .function = &mined->catalog->functions.items[function]};
    costs_build(mined, function, &draft.costs);
    *annotation = (struct annotation){.function = function,
                                      .has_counts = annotation_has_counts(mined),
                                      .self = draft.costs.self,
                                      .total = draft.costs.total};
    if (annotation->self && !*recording_fact(mined->recording, FACT_PRECISION) &&
        !annotation->has_counts && mined->weight != recording_exact_weight(mined->recording))
        draft_warn(&draft, "samples may have skidded: the cost shown at an instruction often "
                           "belongs to one shortly before it");
    make_listings(&draft);
    find_loops_and_marks(&draft, mined);
    annotation->mode = choose_mode(&draft);
    if (annotation->mode == ANNOTATE_SOURCE)
        add_rows_by_line(&draft);
    else
        add_rows_by_address(&draft, annotation->mode == ANNOTATE_BOTH);
    if (draft.options->asks_pipeline_model && draft.listings.count && !has_hot_loop(annotation))
        draft_warn(&draft, "no loop has a twentieth of this function's own weight, so none was "
                           "modelled; the loop may be in a caller");
    finish_rows(annotation);
    release(&draft);
}

void annotation_free(struct annotation *annotation)
{
    for (uint32_t i = 0; i < annotation->rows.count; i++) {
        free(annotation->rows.items[i].text);
        free(annotation->rows.items[i].sums);
    }
    HPCI_EACH(loop, &annotation->loops)
        free(loop->problem);
    free(annotation->loops.items);
    for (uint32_t i = 0; i < annotation->warning_count; i++)
        free(annotation->warnings[i]);
    free(annotation->rows.items);
    *annotation = (struct annotation){0};
}

/* The root keeps a row with a tenth of the hottest's weight clearly warm. */
double annotation_heat(const struct annotation *annotation, const struct annotation_row *row)
{
    uint64_t weight = row->self + row->calls;
    return weight ? sqrt((double)weight / (double)annotation->hottest) : 0;
}
