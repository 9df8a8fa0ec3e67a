/* Named ranges of addresses, which may overlap. A zeroed table is empty. */
#ifndef SHIKARI_SYMBOLS_SYMBOL_TABLE_H
#define SHIKARI_SYMBOLS_SYMBOL_TABLE_H

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    RANK_SIZED = 1 << 20 /* in a binary: the symbol says where it ends */
};

struct symbol {
    uint64_t start, end;
    const char *name;   /* borrowed; NULL for a range that has none */
    const char *module; /* borrowed; for kernel symbols */
    uint32_t rank;      /* of two that hold an address, the higher names it */
    bool is_indirect;   /* the code only picks the function that has this name */
    uint64_t reach;     /* set by sorting: the greatest end up to this entry */
};

struct symbol_table {
    HPCI_ARRAY32(struct symbol) symbols;
    char *text; /* freed with the table: what the names point into, or NULL */
};

void symbol_table_add(struct symbol_table *table, struct symbol symbol);
/* Call after adding or changing symbols, and before asking. */
void symbol_table_sort(struct symbol_table *table);
void symbol_table_free(struct symbol_table *table);

/* NULL if no range holds the address: a neighbour never lends its name. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

/* The indirect function whose resolver starts at the address, or NULL. */
const struct symbol *symbol_table_find_indirect(const struct symbol_table *table, uint64_t address);

/* The symbol that starts last at or below the address, wherever it ends; or NULL. */
const struct symbol *symbol_table_last_up_to(const struct symbol_table *table, uint64_t address);

/* The lowest start above the address, or UINT64_MAX. */
uint64_t symbol_table_next_start(const struct symbol_table *table, uint64_t address);

/* Ranks aliases so that the name that programmers write wins: malloc over __libc_malloc. */
uint32_t symbol_rank(const char *name, bool is_global);

#endif
