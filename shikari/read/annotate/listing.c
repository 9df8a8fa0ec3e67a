#include "shikari/read/annotate/listing.h"

#include "cli/exit.h"
#include "shikari/read/analyze/short_name.h"
#include "shikari/store/generation.h"
#include "shikari/store/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOOP_SEARCH_STEPS = 50000000, /* for one piece; loops past that go unmarked */
    MNEMONIC_WIDTH = 8,
};

static void decode_all(struct decoder *decoder, struct listing *listing)
{
    const struct code *code = listing->code;
    uint32_t rows_begun = 0;
    for (uint32_t offset = 0; offset < code->size;) {
        while (rows_begun < code->line_count && code->lines[rows_begun].offset <= offset)
            rows_begun++;
        struct instruction instruction = {.address = code->address + offset,
                                          .line = rows_begun ? &code->lines[rows_begun - 1] : NULL,
                                          .goes_to = NO_INSTRUCTION};
        decoder_next(decoder, code->bytes + offset, code->size - offset, instruction.address,
                     &instruction.decoded);
        or_die(HPCI_PUSH(&listing->instructions, instruction));
        offset += instruction.decoded.size;
    }
}

uint32_t listing_find(const struct listing *listing, uint64_t address)
{
    uint64_t start = listing->code->address;
    if (address - start >= listing->code->size)
        return NO_INSTRUCTION;
    uint32_t low = 0;
    for (uint32_t high = listing->instructions.count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        if (listing->instructions.items[middle].address - start <= address - start)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static void link_branches(struct listing *listing, uint32_t *label_count)
{
    struct instruction *all = listing->instructions.items;
    for (uint32_t i = 0; i < listing->instructions.count; i++) {
        const struct decoded *decoded = &all[i].decoded;
        uint32_t target = listing_find(listing, decoded->target);
        if ((decoded->flow == FLOW_BRANCH || decoded->flow == FLOW_JUMP) && decoded->target &&
            target != NO_INSTRUCTION && all[target].address == decoded->target) {
            all[i].goes_to = target;
            all[target].label = 1;
            all[target].is_jumped_back_to |= target <= i;
        }
    }
    for (uint32_t i = 0; i < listing->instructions.count; i++)
        if (all[i].label)
            all[i].label = ++*label_count;
}

/* Rare blocks follow one another, so one that calls abort() seems to run on into the next. */
static bool may_not_return(const struct listing *listing, uint32_t call, uint32_t last)
{
    const struct instruction *all = listing->instructions.items;
    uint32_t next = call + 1;
    while (next < last && !all[next].label && strstr(all[next].decoded.text, "nop"))
        next++;
    /* Only loops and blocks that nothing runs on into are aligned by padding. */
    bool is_apart = next > call + 1 && !all[next].is_jumped_back_to;
    return all[next].label && (is_apart || all[last].decoded.flow == FLOW_JUMP);
}

/* A jump back closes a loop only if its target leads to it again: compilers also move rare blocks
 * to the end of a function, and jump back from there. */
static bool leads_to(const struct listing *listing, uint32_t first, uint32_t last, bool *reached)
{
    memset(reached + first, 0, last - first + 1);
    reached[first] = true;
    for (uint32_t i = first; i < last; i++) {
        const struct instruction *instruction = &listing->instructions.items[i];
        enum flow flow = instruction->decoded.flow;
        if (!reached[i])
            continue;
        if (flow == FLOW_JUMP && !instruction->decoded.target)
            return true;
        if (flow == FLOW_ON || flow == FLOW_BRANCH ||
            (flow == FLOW_CALL && !may_not_return(listing, i, last)))
            reached[i + 1] = true;
        if (instruction->goes_to > i && instruction->goes_to <= last)
            reached[instruction->goes_to] = true;
    }
    return reached[last];
}

/* Going backwards meets the longest loop of each head first; the others are its `continue`s. */
static void mark_loops(struct listing *listing)
{
    bool *reached = NEW_ARRAY(bool, listing->instructions.count);
    bool *is_head = NEW_ARRAY(bool, listing->instructions.count);
    uint64_t steps = 0;
    for (uint32_t last = listing->instructions.count; last-- > 0 && steps < LOOP_SEARCH_STEPS;) {
        uint32_t first = listing->instructions.items[last].goes_to;
        if (first > last || is_head[first])
            continue;
        steps += last - first;
        is_head[first] = leads_to(listing, first, last, reached);
        for (uint32_t i = first; is_head[first] && i <= last; i++)
            listing->instructions.items[i].loop_depth++;
    }
    free(reached);
    free(is_head);
}

void listing_build(struct decoder *decoder, const struct code *code, uint32_t *label_count,
                   struct listing *listing)
{
    *listing = (struct listing){.code = code};
    decode_all(decoder, listing);
    link_branches(listing, label_count);
    mark_loops(listing);
}

void listing_free(struct listing *listing)
{
    free(listing->instructions.items);
    *listing = (struct listing){0};
}

static int compare_reference(const void *address, const void *reference)
{
    uint64_t wanted = *(const uint64_t *)address;
    uint64_t found = ((const struct reference *)reference)->address;
    return (wanted > found) - (wanted < found);
}

static const char *reference_name(const struct code *code, const struct catalog *catalog,
                                  uint64_t address)
{
    if (!code->reference_count)
        return NULL;
    const struct reference *reference = bsearch(&address, code->references, code->reference_count,
                                                sizeof *reference, compare_reference);
    return reference ? catalog_text(catalog, reference->name) : NULL;
}

/* The address is the last operand that is spelt so. */
static const char *find_last(const char *text, const char *needle)
{
    const char *last = NULL;
    while ((text = strstr(text, needle)))
        last = text++;
    return last;
}

void listing_format(const struct listing *listing, uint32_t index, const struct catalog *catalog,
                    const char *fallback, size_t name_width, struct hpci_buffer *out)
{
    const struct instruction *instruction = &listing->instructions.items[index];
    const char *text = instruction->decoded.text;
    int mnemonic = (int)strcspn(text, " ");
    const char *operands = text + mnemonic + (text[mnemonic] == ' ');
    hpci_buffer_printf(out, "%-*.*s", *operands ? MNEMONIC_WIDTH - 1 : 0, mnemonic, text);
    hpci_buffer_text(out, *operands ? " " : "");

    char hex[24];
    char label[16];
    uint64_t target = instruction->decoded.target;
    int length = snprintf(hex, sizeof hex, "0x%" PRIx64, target);
    const char *name = target ? reference_name(listing->code, catalog, target) : NULL;
    if (instruction->goes_to != NO_INSTRUCTION) {
        snprintf(label, sizeof label, "L%u",
                 listing->instructions.items[instruction->goes_to].label);
        name = label;
    }
    const char *at = name ? find_last(operands, hex) : NULL;
    if (at) {
        hpci_buffer_add(out, operands, (size_t)(at - operands) - (at > operands && at[-1] == '#'));
        short_name(out, name, name_width);
        hpci_buffer_text(out, at + length);
        return;
    }
    if (target != untagged(target) && (at = find_last(operands, hex)))
        hpci_buffer_printf(out, "%.*s0x%" PRIx64 "%s", (int)(at - operands), operands,
                           untagged(target), at + length);
    else
        hpci_buffer_text(out, operands);
    if (fallback) {
        bool is_call = instruction->decoded.flow == FLOW_CALL;
        hpci_buffer_text(out, is_call ? "  -> " : "  (entered ");
        short_name(out, fallback, name_width);
        hpci_buffer_text(out, is_call ? "" : ")");
    }
}
