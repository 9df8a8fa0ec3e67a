#include "shikari/symbols/symbol_table.h"

#include "base/array.h"
#include "cli/exit.h"

#include <string.h>

enum {
    /* Entries examined in one search, so that a hostile table cannot make each one linear. */
    MAX_OVERLAPS = 4096
};

void symbol_table_add(struct symbol_table *table, struct symbol symbol)
{
    or_die(HPCI_PUSH(&table->symbols, symbol));
}

static int by_start(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;
    if (a->start != b->start)
        return HPCI_COMPARE(a->start, b->start);
    if (a->rank != b->rank || !a->name || !b->name)
        return HPCI_COMPARE(a->rank, b->rank);
    return strcmp(b->name, a->name);
}

void symbol_table_sort(struct symbol_table *table)
{
    hpci_sort(table->symbols.items, table->symbols.count, sizeof *table->symbols.items, by_start);
    uint64_t reach = 0;
    for (uint32_t i = 0; i < table->symbols.count; i++) {
        if (table->symbols.items[i].end > reach)
            reach = table->symbols.items[i].end;
        table->symbols.items[i].reach = reach;
    }
}

void symbol_table_free(struct symbol_table *table)
{
    free(table->symbols.items);
    free(table->text);
    *table = (struct symbol_table){0};
}

static uint32_t count_up_to(const struct symbol_table *table, uint64_t address)
{
    uint32_t low = 0;
    uint32_t high = table->symbols.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (table->symbols.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
    const struct symbol *best = NULL;
    uint32_t left = count_up_to(table, address);
    for (uint32_t seen = 0; left > 0 && seen < MAX_OVERLAPS; seen++) {
        const struct symbol *symbol = &table->symbols.items[--left];
        if (symbol->reach <= address)
            break;
        if (symbol->end > address && (!best || symbol->rank > best->rank))
            best = symbol;
    }
    return best;
}

const struct symbol *symbol_table_find_indirect(const struct symbol_table *table, uint64_t address)
{
    uint32_t left = count_up_to(table, address);
    for (uint32_t seen = 0; left > 0 && seen < MAX_OVERLAPS; seen++) {
        const struct symbol *symbol = &table->symbols.items[--left];
        if (symbol->start != address)
            break;
        if (symbol->is_indirect)
            return symbol;
    }
    return NULL;
}

const struct symbol *symbol_table_last_up_to(const struct symbol_table *table, uint64_t address)
{
    uint32_t count = count_up_to(table, address);
    return count ? &table->symbols.items[count - 1] : NULL;
}

uint64_t symbol_table_next_start(const struct symbol_table *table, uint64_t address)
{
    uint32_t next = count_up_to(table, address);
    return next < table->symbols.count ? table->symbols.items[next].start : UINT64_MAX;
}

uint32_t symbol_rank(const char *name, bool is_global)
{
    const char *version = strchr(name, '@');
    bool is_current = !version || version[1] == '@';
    size_t underscores = strspn(name, "_");
    size_t length = version ? (size_t)(version - name) : strlen(name);
    return (uint32_t)(underscores < 3 ? 3 - underscores : 0) << 12 | (uint32_t)is_current << 11 |
           (uint32_t)is_global << 10 | (uint32_t)(length < 1023 ? 1023 - length : 0);
}
