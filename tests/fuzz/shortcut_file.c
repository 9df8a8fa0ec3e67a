/* A shortcut file, and then the first few things that it defines. */
#include "formula/shortcut_file.h"
#include "formula/column_list.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct hpci_scope scope = {.definitions.last_layer = 1};
    const int status =
        hpci_shortcut_file_parse(&scope.definitions, "fuzz", (const char *)data, size);

    for (size_t i = 0; status == 0 && i < scope.definitions.all.count && i < 4; i++) {
        struct hpci_column_list sheet = {.allow_absent = i % 2};
        hpci_column_list_compile(&sheet, &scope, scope.definitions.all.items[i].name);
        hpci_column_list_free(&sheet);
    }
    hpci_scope_free(&scope);
    return 0;
}
