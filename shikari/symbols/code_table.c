#include "shikari/symbols/code_table.h"

#include "base/clock.h"
#include "cli/exit.h"
#include "shikari/store/memory.h"

enum {
    BLOCK_SHIFT = 9,
    MAX_SEARCHED = 256, /* pieces of a block, for a twin */
    LATE_NS = 10 * HPCI_MILLISECOND,
    MAX_LINKS = 16 << 20,
    MAX_LINE_BYTES = 1 << 30,
};

void code_table_free(struct code_table *table)
{
    HPCI_EACH(piece, &table->pieces) {
        free((void *)(*piece)->rows);
        free((*piece)->bytes);
        free(*piece);
    }
    HPCI_ARRAY_FREE(&table->pieces);
    HPCI_ARRAY_FREE(&table->links);
    hpci_map_free(&table->newest);
    hpci_intern_free(&table->texts);
    *table = (struct code_table){0};
}

const char *code_table_keep(struct code_table *table, const char *text, size_t length)
{
    if (length > CODE_TABLE_MAX_NAME) {
        length = CODE_TABLE_MAX_NAME;
        for (int back = 0; back < 3 && (text[length] & 0xc0) == 0x80; back++)
            length--;
    }
    int64_t number = hpci_intern_bytes(&table->texts, text, length);
    if (number < 0)
        die_out_of_memory();
    return hpci_intern_get(&table->texts, (size_t)number);
}

static const struct piece_link *link_at(const struct code_table *table, uint64_t number)
{
    return number ? &table->links.items[number - 1] : NULL;
}

static const struct piece_link *newest_link(const struct code_table *table, uint64_t address)
{
    const uint64_t *number = hpci_map_find(&table->newest, address >> BLOCK_SHIFT);
    return link_at(table, number ? *number : 0);
}

/* One more than that of any piece that overlaps `start` to `end`, which lie in one block. */
static uint32_t free_generation(struct code_table *table, const struct code_piece *piece,
                                uint64_t start, uint64_t end)
{
    uint32_t generation = 0;
    for (const struct piece_link *link = newest_link(table, start); link;
         link = link_at(table, link->older)) {
        const struct code_piece *old = table->pieces.items[link->piece];
        if (old->start >= end || old->start + old->size <= start)
            continue;
        if (old->generation >= generation)
            generation = old->generation + 1U;
        table->was_late |= piece->sources == PIECE_IN_DUMP && old->name != piece->name &&
                           old->pid == piece->pid && old->last_sampled > piece->time + LATE_NS;
        /* What this one hides has a lower generation. */
        if (old->start <= start && old->start + old->size >= end)
            break;
    }
    return generation;
}

static void link_blocks(struct code_table *table, struct code_piece *piece)
{
    const uint64_t end = piece->start + piece->size;
    for (uint64_t at = piece->start, next; at < end; at = next) {
        next = ((at >> BLOCK_SHIFT) + 1) << BLOCK_SHIFT;
        uint32_t generation = free_generation(table, piece, at, next < end ? next : end);
        if (generation > piece->generation)
            piece->generation = generation < MAX_GENERATION ? (uint16_t)generation : MAX_GENERATION;
        uint64_t *newest = must(hpci_map_slot(&table->newest, at >> BLOCK_SHIFT));
        or_die(HPCI_PUSH(&table->links,
                         (struct piece_link){table->pieces.count - 1, (uint32_t)*newest}));
        *newest = table->links.count;
    }
}

/* The oldest piece that is the same code, as the other source alone has described it; or NULL. */
static struct code_piece *find_twin(const struct code_table *table, const struct code_piece *piece)
{
    struct code_piece *twin = NULL;
    const struct piece_link *link = newest_link(table, piece->start);
    for (int seen = 0; link && seen < MAX_SEARCHED; link = link_at(table, link->older), seen++) {
        struct code_piece *old = table->pieces.items[link->piece];
        if (old->start == piece->start && old->size == piece->size && old->name == piece->name &&
            old->sources && !(old->sources & piece->sources))
            twin = old;
    }
    return twin;
}

/* Keeps what the table has noted of `kept`, which has no lines yet. */
static void describe(struct code_table *table, struct code_piece *kept,
                     const struct code_piece *piece)
{
    const struct code_piece before = *kept;
    *kept = *piece;
    kept->rows =
        piece->row_count ? new_copy(piece->rows, piece->row_count, sizeof *piece->rows) : NULL;
    kept->is_sampled = before.is_sampled;
    kept->generation = before.generation;
    kept->last_sampled = before.last_sampled;
    kept->bytes = NULL;
    table->line_bytes += piece->row_count * sizeof *piece->rows;
}

struct code_piece *code_table_add(struct code_table *table, const struct code_piece *piece)
{
    if (!piece->size || piece->size > CODE_TABLE_MAX_PIECE_BYTES ||
        (piece->start | (piece->start + piece->size)) >> GENERATION_SHIFT)
        return NULL;
    if (table->pieces.count == CODE_TABLE_MAX_PIECES || table->links.count > MAX_LINKS ||
        table->line_bytes > MAX_LINE_BYTES) {
        table->is_full = true;
        return NULL;
    }
    struct code_piece *kept = piece->sources ? find_twin(table, piece) : NULL;
    if (kept) {
        if (kept->sources == PIECE_IN_MAP)
            describe(table, kept, piece);
        kept->sources = PIECE_IN_DUMP | PIECE_IN_MAP;
        return kept;
    }
    kept = NEW_ARRAY(struct code_piece, 1);
    describe(table, kept, piece);
    or_die(HPCI_PUSH(&table->pieces, kept));
    link_blocks(table, kept);
    return kept;
}

struct code_piece *code_table_at_time(const struct code_table *table, uint64_t address,
                                      uint64_t time, uint32_t pid)
{
    struct code_piece *next = NULL;
    for (const struct piece_link *link = newest_link(table, address); link;
         link = link_at(table, link->older)) {
        struct code_piece *piece = table->pieces.items[link->piece];
        if (address - piece->start >= piece->size || piece->pid != pid)
            continue;
        if (piece->time <= time)
            return piece;
        if (!next || piece->time < next->time)
            next = piece;
    }
    return next;
}

struct code_piece *code_table_find(const struct code_table *table, uint64_t tagged)
{
    const uint64_t address = untagged(tagged);
    const uint64_t generation = tagged >> GENERATION_SHIFT;
    for (const struct piece_link *link = newest_link(table, address); link;
         link = link_at(table, link->older)) {
        struct code_piece *piece = table->pieces.items[link->piece];
        if (address - piece->start < piece->size && piece->generation == generation)
            return piece;
    }
    return NULL;
}

static uint32_t rows_up_to(const struct code_piece *piece, uint64_t offset)
{
    uint32_t low = 0;
    uint32_t high = piece->row_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (piece->rows[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct piece_row piece_row_at(const struct code_piece *piece, uint64_t offset)
{
    const uint32_t rows = rows_up_to(piece, offset);
    if (rows)
        return piece->rows[rows - 1];
    /* What comes before the first row makes the function's frame. */
    return piece->row_count ? (struct piece_row){0, piece->line, piece->file}
                            : (struct piece_row){0};
}

uint64_t piece_next_change(const struct code_piece *piece, uint64_t offset)
{
    const uint32_t rows = rows_up_to(piece, offset);
    return rows < piece->row_count ? piece->rows[rows].offset : piece->size;
}
