#include "shikari/read/annotate/by_address.h"

#include "base/text.h"
#include "shikari/read/analyze/short_name.h"
#include "shikari/store/generation.h"
#include "shikari/store/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    COMMENT_COLUMN = 40
};

/* One listing on its way into rows. */
struct layout {
    struct draft *draft;
    const struct listing *listing;
    bool with_source;
    struct cost *costs; /* by instruction */
    uint32_t *rows;     /* by instruction; ANNOTATION_NONE for one that is left out */
    struct place place; /* of the source row above */
    uint32_t source_row;
    const struct line_row *commented; /* the inlined line that was last named */
};

static void spread_costs(struct layout *layout, bool *is_placed)
{
    const struct cost_list *list = &layout->draft->costs.by_address;
    for (uint32_t i = 0; i < list->costs.count; i++) {
        const struct cost *cost = &list->costs.items[i];
        uint32_t at = listing_find(layout->listing, cost->address);
        if (at == NO_INSTRUCTION || is_placed[i])
            continue;
        struct cost sum = layout->costs[at];
        if (cost->callee_weight >= sum.callee_weight)
            layout->costs[at] = *cost;
        layout->costs[at].self = sum.self + cost->self;
        layout->costs[at].calls = sum.calls + cost->calls;
        if (sum.sums && cost->sums)
            weight_sums_add(sum.sums, cost->sums, layout->draft->weight_count);
        layout->costs[at].sums = sum.sums ? sum.sums : cost->sums;
        is_placed[i] = true;
    }
}

static void add_heading(struct layout *layout)
{
    struct draft *draft = layout->draft;
    const struct code *code = layout->listing->code;
    struct hpci_buffer text = {0};
    hpci_buffer_text(&text, draft_owns(draft, layout->listing) ? "" : "inlined into ");
    short_name(&text, catalog_function_name(draft->catalog, code->function),
               draft_name_width(draft));
    hpci_buffer_printf(&text, " at 0x%" PRIx64 ", %u bytes", untagged(code->address), code->size);
    draft_add_row(draft, ANNOTATION_HEADING, &text);
}

static void start_line(struct layout *layout, struct place place, uint32_t loop_depth)
{
    struct draft *draft = layout->draft;
    if (!layout->with_source ||
        (place.file == layout->place.file && place.line == layout->place.line))
        return;
    layout->place = place;
    layout->source_row = draft->annotation->rows.count;
    layout->commented = NULL;
    draft_add_source_row(draft, place)->loop_depth = loop_depth;
}

static void comment_on_inlining(struct layout *layout, const struct line_row *line,
                                struct hpci_buffer *text)
{
    const struct catalog *catalog = layout->draft->catalog;
    bool is_new = line != layout->commented;
    layout->commented = line;
    if (!layout->with_source || !is_new || !line || !line->inlined ||
        line->inlined == layout->draft->function->name)
        return;
    hpci_buffer_repeat(text, " ", text->size < COMMENT_COLUMN ? COMMENT_COLUMN - text->size : 1);
    hpci_buffer_printf(text, "; %s:%u ", hpci_base_name(catalog_text(catalog, line->file)),
                       line->line);
    short_name(text, catalog_text(catalog, line->inlined), draft_name_width(layout->draft));
}

static void copy_findings(const struct instruction *instruction, struct annotation_row *row)
{
    row->marks = instruction->marks;
    row->head_of = instruction->head_of;
    row->path_of = instruction->path_of;
    row->is_counted_branch = instruction->runs && instruction->decoded.flow == FLOW_BRANCH;
    row->runs = instruction->runs;
    row->taken = instruction->taken;
}

static void add_instruction(struct layout *layout, uint32_t at, struct place place)
{
    struct draft *draft = layout->draft;
    const struct instruction *instruction = &layout->listing->instructions.items[at];
    const struct cost *cost = &layout->costs[at];
    start_line(layout, place, instruction->loop_depth);

    struct hpci_buffer text = {0};
    const char *callee = cost->calls ? catalog_function_name(draft->catalog, cost->callee) : NULL;
    listing_format(layout->listing, at, draft->catalog, callee, draft_name_width(draft), &text);
    comment_on_inlining(layout, instruction->line, &text);
    layout->rows[at] = draft->annotation->rows.count;
    struct annotation_row *row = draft_add_row(draft, ANNOTATION_INSTRUCTION, &text);
    row->address = instruction->address;
    row->file = catalog_text(draft->catalog, place.file);
    row->line = place.line;
    row->label = instruction->label;
    row->loop_depth = instruction->loop_depth;
    copy_findings(instruction, row);
    row_add_cost(draft, row, cost);
    if (layout->source_row != ANNOTATION_NONE)
        row_add_cost(draft, &draft->annotation->rows.items[layout->source_row], cost);
}

static void add_instructions(struct layout *layout)
{
    struct draft *draft = layout->draft;
    const struct listing *listing = layout->listing;
    for (uint32_t at = 0; at < listing->instructions.count; at++) {
        const struct cost *cost = &layout->costs[at];
        struct place place = draft_place(draft, listing, at);
        if (!place.line && cost->line)
            place = (struct place){cost->file, cost->line};
        layout->rows[at] = ANNOTATION_NONE;
        if (draft_owns(draft, listing) || place.line || cost->self || cost->calls || cost->sums)
            add_instruction(layout, at, place);
        else
            draft_add_gap(draft);
    }
    for (uint32_t at = 0; at < listing->instructions.count; at++) {
        uint32_t target = listing->instructions.items[at].goes_to;
        if (target != NO_INSTRUCTION && layout->rows[at] != ANNOTATION_NONE)
            draft->annotation->rows.items[layout->rows[at]].target_row = layout->rows[target];
    }
}

/* So that no weight goes unshown where the recording holds no code. */
static void add_bare_addresses(struct draft *draft, const bool *is_placed)
{
    struct hpci_buffer text = {0};
    bool has_heading = false;
    for (uint32_t i = 0; i < draft->costs.by_address.costs.count; i++) {
        const struct cost *cost = &draft->costs.by_address.costs.items[i];
        if (is_placed[i])
            continue;
        if (!has_heading) {
            hpci_buffer_text(&text, "sampled addresses");
            draft_add_row(draft, ANNOTATION_HEADING, &text);
            has_heading = true;
        }
        if (cost->calls) {
            hpci_buffer_text(&text, "-> ");
            short_name(&text, catalog_function_name(draft->catalog, cost->callee),
                       draft_name_width(draft));
        }
        struct annotation_row *row = draft_add_row(draft, ANNOTATION_INSTRUCTION, &text);
        row->address = cost->address;
        row->file = catalog_text(draft->catalog, cost->file);
        row->line = cost->line;
        row_add_cost(draft, row, cost);
    }
}

void add_rows_by_address(struct draft *draft, bool with_source)
{
    bool *is_placed = NEW_ARRAY(bool, draft->costs.by_address.costs.count);
    for (uint32_t i = 0; i < draft->listings.count; i++) {
        const struct listing *listing = &draft->listings.items[i];
        struct layout layout = {.draft = draft,
                                .listing = listing,
                                .with_source = with_source,
                                .costs = NEW_ARRAY(struct cost, listing->instructions.count),
                                .rows = NEW_ARRAY(uint32_t, listing->instructions.count),
                                .source_row = ANNOTATION_NONE};
        spread_costs(&layout, is_placed);
        add_heading(&layout);
        add_instructions(&layout);
        free(layout.costs);
        free(layout.rows);
    }
    add_bare_addresses(draft, is_placed);
    free(is_placed);
}
