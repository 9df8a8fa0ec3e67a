/* Perf map files, and the demangler on each name in them. */
#include "shikari/symbols/perf_map.h"
#include "shikari/symbols/demangle.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);
    if (!text)
        return 0;
    memcpy(text, data, size);
    struct symbol_table table = {0};
    perf_map_parse(text, size, &table);
    for (uint32_t i = 0; i < table.symbols.count; i++) {
        uint64_t address = table.symbols.items[i].start;
        const struct symbol *found = symbol_table_find(&table, address);
        if (!found || address < found->start || address >= found->end ||
            strlen(found->name) > PERF_MAP_MAX_NAME)
            abort();
        struct hpci_buffer name = {0};
        demangle(&name, table.symbols.items[i].name);
        hpci_buffer_free(&name);
    }
    symbol_table_free(&table);
    return 0;
}
