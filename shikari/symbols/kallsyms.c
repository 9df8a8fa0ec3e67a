#include "shikari/symbols/kallsyms.h"

#include "base/file.h"
#include "base/text.h"

#include <string.h>

enum {
    /* The file gives no sizes. A function ends at the next symbol, or at the latest here. */
    MAX_FUNCTION_BYTES = 128 << 10,
    MAX_FILE_BYTES = 256 << 20,
};

/* strtoull would take a third of the time that the whole file does. */
static uint64_t take_address(char **text)
{
    uint64_t address = 0;
    char *at = *text;
    for (; *at >= '0'; at++)
        address = address << 4 | (uint64_t)((*at & 15) + (*at > '9' ? 9 : 0));
    *text = at;
    return address;
}

/* "ADDRESS TYPE NAME", and then a tab and "[MODULE]" outside the kernel proper. Other symbols than
 * functions are added with no name, because they too end the function before them. */
static void parse_line(char *line, struct symbol_table *table)
{
    char *rest = line;
    uint64_t address = take_address(&rest);
    if (!address || rest[0] != ' ' || !rest[1] || rest[2] != ' ')
        return;
    struct symbol symbol = {.start = address};
    char *name = rest + 3;
    char *tab = strchr(name, '\t');
    if (tab) {
        *tab = '\0';
        symbol.module = tab + 1;
    }
    /* Each function's padding has a symbol, which would double the table. */
    if (hpci_starts_with(name, "__pfx_"))
        return;
    if (strchr("tTwW", rest[1]) && strcmp(name, "_etext") != 0 && strcmp(name, "_einittext") != 0) {
        symbol.name = name;
        symbol.rank = 1 + symbol_rank(name, rest[1] == 'T');
    }
    symbol_table_add(table, symbol);
}

static bool is_ascending(const struct symbol_table *table)
{
    for (uint32_t i = 1; i < table->symbols.count; i++)
        if (table->symbols.items[i].start < table->symbols.items[i - 1].start)
            return false;
    return true;
}

void kallsyms_parse(char *text, struct symbol_table *table)
{
    table->text = text;
    for (char *line; (line = strsep(&text, "\n"));)
        parse_line(line, table);
    if (!is_ascending(table))
        symbol_table_sort(table);
    uint64_t next = UINT64_MAX;
    for (uint32_t i = table->symbols.count; i-- > 0;) {
        struct symbol *symbol = &table->symbols.items[i];
        if (i + 1 < table->symbols.count && symbol[1].start != symbol->start)
            next = symbol[1].start;
        uint64_t size = next - symbol->start;
        symbol->reach = symbol->start + (size < MAX_FUNCTION_BYTES ? size : MAX_FUNCTION_BYTES);
        symbol->end = symbol->name ? symbol->reach : symbol->start;
    }
}

void kallsyms_read(struct symbol_table *table)
{
    struct hpci_buffer text = {0};
    hpci_read_file("/proc/kallsyms", MAX_FILE_BYTES, &text);
    kallsyms_parse(text.data, table);
}
