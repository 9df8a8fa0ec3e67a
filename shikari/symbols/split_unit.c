#include "shikari/symbols/split_unit.h"

#include "base/file.h"
#include "base/text.h"
#include "shikari/symbols/attribute.h"

#include <dwarf.h>
#include <stdio.h>

/* Whether a plain open() of the path would neither wait nor touch a device. */
HPCI_PRINTF(1, 2) static bool is_harmless(const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    int fd = open_in_root(ANY_ROOT, path, true);
    bool is_special = fd == -EINVAL;
    hpci_close(&fd);
    return !is_special;
}

/* libdw tries a package beside the file, then the name from the file's folder, then the name from
 * the compiler's folder. It knows no folder for a file in memory. */
static bool has_harmless_paths(const struct elf_file *file, const char *name, const char *compiled)
{
    char path[PATH_MAX] = "";
    if (!file->image && (!local_path_of(file->fd, path) || !is_harmless("%s.dwp", path)))
        return false;
    if (name[0] == '/')
        return is_harmless("%s", name);
    int folder = (int)(hpci_base_name(path) - path);
    return is_harmless("%.*s%s", folder, path, name) &&
           (!compiled ||
            is_harmless("%.*s%s/%s", compiled[0] == '/' ? 0 : folder, path, compiled, name));
}

/* Only libdw can join the two, and it opens the file without care. So it is led only by this user's
 * own builds, where nobody else can swap a path after the check. */
Dwarf_Die split_unit_or_own(const struct elf_file *file, Dwarf_Die *unit)
{
    const char *name = attribute_text(unit, DW_AT_dwo_name);
    if (!name)
        name = attribute_text(unit, DW_AT_GNU_dwo_name);
    Dwarf_Die split = {0};
    if (name && file->is_own &&
        has_harmless_paths(file, name, attribute_text(unit, DW_AT_comp_dir)))
        dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    return split.addr ? split : *unit;
}
