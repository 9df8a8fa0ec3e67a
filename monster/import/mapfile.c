#include "monster/import/mapfile.h"

#include <regex.h>
#include <string.h>

#include "base/text.h"
#include "cli/exit.h"
#include "monster/import/files.h"

enum column {
    PATTERN,
    PATH = 2,
    TYPE,
    ROLE = 6,
    COLUMNS
};

/* The hexadecimal number after the prefix, or -1. */
static long take_number(const char **at, const char *prefix)
{
    char *end = NULL;

    if (!hpci_starts_with(*at, prefix) || !strspn(*at + strlen(prefix), "0123456789abcdef"))
        return -1;
    const long number = strtol(*at + strlen(prefix), &end, 16);
    *at = end;
    return number & 0xffff;
}

bool mapfile_arm_id(const char *cpu, struct arm_id *id)
{
    const long implementer = take_number(&cpu, "arm-");
    const long part = take_number(&cpu, "-");
    const long major = take_number(&cpu, "-r");
    const long minor = take_number(&cpu, "p");

    *id = (struct arm_id){(unsigned)implementer, (unsigned)part,
                          major < 0 || minor < 0 ? -1 : (int)(16 * major + minor)};
    return implementer >= 0 && part >= 0;
}

struct arm_id mapfile_arm_register(const char *hexadecimal)
{
    const unsigned bits = (unsigned)strtoull(hexadecimal, NULL, 16);

    return (struct arm_id){bits >> 24, bits >> 4 & 0xfff,
                           (int)((bits >> 16 & 0xf0) | (bits & 0xf))};
}

static bool matches_whole(struct import *import, const char *pattern, const char *text)
{
    regex_t expression;

    /* A counted repetition can take any time and memory to compile, and no map has one. */
    if (strpbrk(pattern, "{\\") || strlen(pattern) > 200 ||
        regcomp(&expression, import_text(import, "^(%s)$", pattern),
                REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        return false;
    const bool found = regexec(&expression, text, 0, NULL, 0) == 0;
    regfree(&expression);
    return found;
}

/* The maps write GenuineIntel-6-55-4, with the family in decimal and the stepping optional. */
static bool matches_x86(struct import *import, const char *pattern)
{
    const char *at = strchrnul(import->cpu, '-');
    const long family = take_number(&at, "-");
    const long model = take_number(&at, "-");
    const long stepping = take_number(&at, "-");
    const char *const vendor = hpci_starts_with(import->cpu, "intel-") ? "GenuineIntel"
                               : hpci_starts_with(import->cpu, "amd-") ? "AuthenticAMD"
                                                                       : "unknown";
    const char *const id = import_text(import, "%s-%ld-%lX", vendor, family, model);

    if (matches_whole(import, pattern, id))
        return true;
    if (!matches_whole(import, pattern,
                       import_text(import, "%s-%lX", id, stepping < 0 ? 0 : stepping)))
        return false;
    if (stepping < 0)
        die("the events of %s depend on its stepping; give the whole id, as `monster info` shows it",
            import->cpu);
    return true;
}

static bool matches(struct import *import, const char *pattern)
{
    struct arm_id own;

    if (!mapfile_arm_id(import->cpu, &own))
        return matches_x86(import, pattern);
    const struct arm_id other = mapfile_arm_register(pattern);
    return hpci_starts_with(pattern, "0x") && own.implementer == other.implementer &&
           own.part == other.part;
}

struct mapfile mapfile_read(struct import *import, const char *folder)
{
    const char *const path = import_text(import, "%s/mapfile.csv", folder);
    char *const text = files_read_text(path);
    struct mapfile map = {0};

    for (char *rest = text, *line; (line = strsep(&rest, "\r\n"));) {
        const char *fields[COLUMNS];
        for (size_t i = 0; i < COLUMNS; i++)
            fields[i] = line ? hpci_trim(strsep(&line, ",")) : "";
        if (!*fields[PATTERN] || !matches(import, fields[PATTERN]))
            continue;
        if (!*fields[TYPE])
            die("%s: the line for %s is cut short; fetch the file again", path, fields[PATTERN]);
        const struct mapfile_row row = {
            import_text(import, "%s/%s", folder, fields[PATH] + (*fields[PATH] == '/')),
            import_text(import, "%s", fields[TYPE]), import_text(import, "%s", fields[ROLE])};
        or_die(HPCI_PUSH(&map.rows, row));
    }
    free(text);
    if (!map.rows.count)
        die("%s has nothing for the CPU %s; fetch newer files or its own vendor's, or choose "
            "another CPU with --cpu",
            path, import->cpu);
    return map;
}
