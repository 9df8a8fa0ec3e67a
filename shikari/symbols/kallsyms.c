#include "shikari/symbols/kallsyms.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* The file gives no sizes. A function ends at the next symbol, or at the latest here. */
    MAX_FUNCTION_BYTES = 128 << 10
};

/* "ADDRESS TYPE NAME", and then a tab and "[MODULE]" outside the kernel proper. Other symbols than
 * functions are added with no name, because they too end the function before them. */
static void parse_line(char *line, struct symbol_table *table)
{
    char *rest;
    uint64_t address = strtoull(line, &rest, 16);
    if (!address || rest[0] != ' ' || !rest[1] || rest[2] != ' ')
        return;
    struct symbol symbol = {.start = address};
    char *name = rest + 3;
    char *tab = strchr(name, '\t');
    if (tab) {
        *tab = '\0';
        symbol.module = tab + 1;
    }
    if (strchr("tTwW", rest[1]) && strcmp(name, "_etext") != 0 && strcmp(name, "_einittext") != 0) {
        symbol.name = name;
        symbol.rank = 1 + symbol_rank(name, rest[1] == 'T');
    }
    symbol_table_add(table, symbol);
}

void kallsyms_parse(char *text, struct symbol_table *table)
{
    table->text = text;
    for (char *line; (line = strsep(&text, "\n"));)
        parse_line(line, table);
    symbol_table_sort(table);
    uint64_t next = UINT64_MAX;
    for (uint32_t i = table->count; i-- > 0;) {
        struct symbol *symbol = &table->symbols[i];
        if (i + 1 < table->count && symbol[1].start != symbol->start)
            next = symbol[1].start;
        uint64_t size = next - symbol->start;
        symbol->reach = symbol->start + (size < MAX_FUNCTION_BYTES ? size : MAX_FUNCTION_BYTES);
        symbol->end = symbol->name ? symbol->reach : symbol->start;
    }
}
