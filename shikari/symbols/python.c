#include "shikari/symbols/python.h"

#include "base/buffer.h"
#include "base/text.h"
#include "shikari/symbols/binary_private.h"
#include "shikari/symbols/dynamic.h"

#include <string.h>

/* The dynamic symbols are few enough to be read while a ring buffer waits. */
static enum python_kind read_kind(const struct elf_file *file)
{
    const struct dynamic_tables tables = dynamic_tables_of(file);
    enum python_kind kind = PYTHON_NONE;
    GElf_Sym symbol;

    for (uint32_t i = 0; i < tables.symbol_count && gelf_getsym(tables.symbols, (int)i, &symbol);
         i++) {
        const char *const name = dynamic_name(&tables, &symbol);
        if (!name || symbol.st_shndx == SHN_UNDEF)
            continue;
        if (strcmp(name, "_Py_trampoline_func_start") == 0)
            return PYTHON_WITH_TRAMPOLINE;
        if (strcmp(name, "PyEval_EvalFrameEx") == 0)
            kind = PYTHON_WITHOUT_TRAMPOLINE;
    }
    return kind;
}

enum python_kind python_kind_of(struct binary *binary)
{
    if (!binary->python)
        binary->python = binary->identity.kind == BINARY_FILE && binary->file.elf
                             ? read_kind(&binary->file)
                             : PYTHON_NONE;
    return binary->python;
}

static bool has_python_function(const struct catalog *catalog)
{
    for (uint32_t i = 0; i < catalog->functions.count; i++)
        if (hpci_starts_with(catalog_function_name(catalog, i), PYTHON_PREFIX))
            return true;
    return false;
}

void python_warn(const struct binaries *set, const struct catalog *catalog,
                 void (*warn)(void *context, const char *sentence), void *context)
{
    const bool has_names = has_python_function(catalog);

    HPCI_EACH(each, &set->all) {
        const enum python_kind kind = (*each)->is_used ? python_kind_of(*each) : PYTHON_NONE;
        struct hpci_buffer text = {0};
        if (kind == PYTHON_NONE || (kind == PYTHON_WITH_TRAMPOLINE && has_names))
            continue;
        hpci_buffer_printf(&text, "%s %s", hpci_base_name((*each)->identity.path),
                           kind == PYTHON_WITH_TRAMPOLINE
                               ? "named no Python function. If it was already running, or has the "
                                 "option -E or -I, start it with -X perf."
                               : "cannot name its Python functions, so only the interpreter's own "
                                 "are shown. Python 3.12 and later can.");
        warn(context, hpci_buffer_string(&text));
        hpci_buffer_free(&text);
    }
}
