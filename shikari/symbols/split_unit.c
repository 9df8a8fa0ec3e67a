#include "shikari/symbols/split_unit.h"

#include "base/file.h"
#include "base/text.h"
#include "shikari/symbols/attribute.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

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

/* libdw reads packages from version 0.191 on. */
static bool has_unreadable_package(const struct binary *binary)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.dwp", binary->identity.path);
    return strverscmp(dwfl_version(NULL), "0.191") < 0 && access(path, F_OK) == 0;
}

static void explain_missing(struct binary *binary, const struct elf_file *file, const char *name)
{
    const char *path = binary->identity.path;
    if (!file->is_own)
        binary_complain(binary,
                        "%s has no inlined frames, because split debug files (.dwo, .dwp) are read "
                        "only for your own binaries, outside containers; record as its owner, or "
                        "build without -gsplit-dwarf",
                        path);
    else if (has_unreadable_package(binary))
        binary_complain(binary,
                        "%s has no inlined frames, because libdw %s cannot read the package "
                        "%s.dwp; install libdw 0.191 or keep the .dwo files, and record again",
                        path, dwfl_version(NULL), hpci_base_name(path));
    else
        binary_complain(binary,
                        "%s has no inlined frames from the split debug file %s, which is missing, "
                        "from another build, or not readable by libdw %s; build and record again",
                        path, name, dwfl_version(NULL));
}

/* Only libdw can join the two, and it opens the file without care. So it is led only by this user's
 * own builds, where nobody else can swap a path after the check. */
Dwarf_Die split_unit_or_own(struct binary *binary, const struct elf_file *file, Dwarf_Die *unit)
{
    const char *name = attribute_text(unit, DW_AT_dwo_name);
    if (!name)
        name = attribute_text(unit, DW_AT_GNU_dwo_name);
    if (!name)
        return *unit;
    Dwarf_Die split = {0};
    if (file->is_own && has_harmless_paths(file, name, attribute_text(unit, DW_AT_comp_dir)))
        dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    if (!split.addr)
        explain_missing(binary, file, name);
    return split.addr ? split : *unit;
}
