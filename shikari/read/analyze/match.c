#include "shikari/read/analyze/match.h"

#include "base/escape.h"
#include "base/text.h"
#include "shikari/read/analyze/jit_names.h"
#include "shikari/read/analyze/short_name.h"
#include "shikari/store/memory.h"
#include "shikari/symbols/python.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum {
    TASK_NAME_LENGTH = 15,
    NAMES_WORTH_LISTING = 8,
    LISTED_NAME_WIDTH = 80,
};

typedef bool likeness_fn(const char *name, const char *pattern);

static bool is_equal(const char *name, const char *pattern)
{
    return strcmp(name, pattern) == 0;
}

static bool fits_pattern(const char *name, const char *pattern)
{
    return fnmatch(pattern, name, 0) == 0;
}

static bool has_stem(const char *name, const char *stem, const char *separators)
{
    size_t length = strlen(stem);
    return length && strncmp(name, stem, length) == 0 && name[length] &&
           strchr(separators, name[length]);
}

/* Node writes "JS:*fib app.js:1:13", with a sign for each tier, and Python "py::fib:app.py". */
static bool is_like_script_function(const char *name, const char *pattern)
{
    if (hpci_starts_with(name, PYTHON_PREFIX))
        return has_stem(name, pattern, ":") || has_stem(name + strlen(PYTHON_PREFIX), pattern, ":");
    const char *own = jit_names_after_tier(name);
    return own ? has_stem(own, pattern, " ")
               : hpci_starts_with(name, "JS:") && has_stem(name, pattern, ":");
}

/* Java's methods and C++ templates begin with their type: "int Maths.fib(int)". */
static bool is_like_typed_function(const char *name, const char *pattern)
{
    const char *space = strchr(name, ' ');
    return space && has_stem(space + 1, pattern, "(");
}

/* The dot is that of the compiler's copies, such as work.constprop.0. */
static bool is_like_function(const char *name, const char *pattern)
{
    return has_stem(name, pattern, "(.") || fits_pattern(name, pattern) ||
           is_like_typed_function(name, pattern) || is_like_script_function(name, pattern);
}

/* Whether the name is the pattern, with any text in place of each "...". */
static bool fits_dots(const char *name, const char *pattern)
{
    struct hpci_buffer wild = {0};
    while (*pattern) {
        bool is_dots = hpci_starts_with(pattern, "...");
        hpci_buffer_printf(&wild, is_dots ? "*" : "\\%c", *pattern);
        pattern += is_dots ? strlen("...") : 1;
    }
    bool fits = fits_pattern(name, hpci_buffer_string(&wild));
    hpci_buffer_free(&wild);
    return fits;
}

static bool ends_with_scopes(const char *name, const char *tail)
{
    size_t length = strlen(name), wanted = strlen(tail);
    return wanted && wanted <= length && is_equal(name + length - wanted, tail) &&
           (wanted == length || strchr(":./ ", name[length - wanted - 1]));
}

/* "dump" and "writer::dump" are "json::writer<char>::dump(int)", and so is what a view shows. */
static bool is_short_for_function(const char *name, const char *pattern)
{
    struct hpci_buffer buffer = {0};
    plain_name(&buffer, name);
    const char *plain = hpci_buffer_string(&buffer);
    bool fits = strstr(pattern, "...")
                    ? fits_dots(name, pattern) || fits_dots(plain, pattern)
                    : ends_with_scopes(plain, pattern) || ends_with_scopes(name, pattern);
    hpci_buffer_free(&buffer);
    return fits;
}

static bool is_library(const char *path, const char *pattern)
{
    return is_equal(path, pattern) || is_equal(hpci_base_name(path), pattern);
}

static bool is_like_library(const char *path, const char *pattern)
{
    const char *name = hpci_base_name(path);
    return has_stem(name, pattern, ".-") || fits_pattern(name, pattern) ||
           fits_pattern(path, pattern) || (*name == '[' && has_stem(name + 1, pattern, "]"));
}

static bool is_like_task(const char *name, const char *pattern)
{
    return fits_pattern(name, pattern) ||
           (strlen(name) == TASK_NAME_LENGTH && hpci_starts_with(pattern, name));
}

struct candidates {
    const char *const *names;
    uint32_t count;
    const char *what;
    likeness_fn *exact, *loose, *loosest; /* tried in turn; the last may be NULL */
};

static bool flag(const struct candidates *all, likeness_fn *likeness, const char *pattern,
                 bool *flags)
{
    bool any = false;
    for (uint32_t i = 0; i < all->count; i++) {
        flags[i] = all->names[i] && likeness(all->names[i], pattern);
        any |= flags[i];
    }
    return any;
}

static const char *shown_name(const struct candidates *all, uint32_t i)
{
    return all->exact == is_library ? hpci_base_name(all->names[i]) : all->names[i];
}

static void list_some(const struct candidates *all, struct hpci_buffer *out)
{
    const char *listed[NAMES_WORTH_LISTING];
    size_t count = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        bool skip = !all->names[i] || !*all->names[i];
        for (size_t j = 0; j < count && !skip; j++)
            skip = is_equal(listed[j], shown_name(all, i));
        if (skip)
            continue;
        if (count == NAMES_WORTH_LISTING) {
            hpci_buffer_text(out, " and more");
            return;
        }
        listed[count] = shown_name(all, i);
        hpci_buffer_text(out, count ? ", " : "; the recording has ");
        short_name(out, listed[count], LISTED_NAME_WIDTH);
        count++;
    }
    if (!count)
        hpci_buffer_text(out, "; the recording has none");
}

/* A function is offered in the form that was typed: with its scopes or without. */
static void offer(struct hpci_nearest *nearest, const struct candidates *all, uint32_t i)
{
    struct hpci_buffer plain = {0};
    const char *name = shown_name(all, i);
    if (all->loosest && !strpbrk(nearest->wanted, "<(")) {
        plain_name(&plain, name);
        name = hpci_buffer_string(&plain);
        for (const char *at; !strchr(nearest->wanted, ':') && (at = strstr(name, "::"));)
            name = at + strlen("::");
    }
    hpci_nearest_offer(nearest, name);
    hpci_buffer_free(&plain);
}

static void explain(const struct candidates *all, const char *pattern)
{
    struct hpci_nearest nearest = {.wanted = pattern};
    struct hpci_buffer hint = {0}, safe = {0};
    for (uint32_t i = 0; i < all->count; i++)
        if (all->names[i] && *all->names[i])
            offer(&nearest, all, i);
    hpci_buffer_text(&hint, hpci_nearest_hint(&nearest));
    if (!hint.size)
        list_some(all, &hint);
    hpci_escape_terminal(&safe, hpci_buffer_string(&hint));
    hpci_fail(ENOENT, "no %s matches \"%.200s\"%s", all->what, pattern, hpci_buffer_string(&safe));
    hpci_buffer_free(&safe);
    hpci_buffer_free(&hint);
}

static bool *match(const struct candidates *all, const char *pattern)
{
    bool *flags = NEW_ARRAY(bool, all->count);
    if (flag(all, all->exact, pattern, flags) || flag(all, all->loose, pattern, flags) ||
        (all->loosest && flag(all, all->loosest, pattern, flags)))
        return flags;
    free(flags);
    explain(all, pattern);
    return NULL;
}

bool *match_names(const char *const *names, uint32_t count, const char *pattern, const char *what)
{
    return match(&(struct candidates){names, count, what, is_equal, fits_pattern, NULL}, pattern);
}

int match_refuse(const char *const *names, uint32_t count, const char *name, const char *what)
{
    explain(&(struct candidates){.names = names, .count = count, .what = what}, name);
    return -ENOENT;
}

bool *match_task_names(const char *const *names, uint32_t count, const char *pattern,
                       const char *what)
{
    return match(&(struct candidates){names, count, what, is_equal, is_like_task, NULL}, pattern);
}

/* What matches a function matches the one that took its place. */
static bool *flag_replacements(const struct catalog *catalog, bool *flags)
{
    for (uint32_t i = 0; flags && i < catalog->replacements.count; i++) {
        const bool matches = flags[i];
        flags[i] = false;
        flags[catalog->replacements.items[i]] |= matches;
    }
    return flags;
}

bool *match_functions(const struct catalog *catalog, const char *pattern)
{
    uint32_t count = catalog->functions.count;
    const char **names = NEW_ARRAY(const char *, count);
    /* The built-in frames are found by their exact names only. */
    for (uint32_t i = 0; i < count; i++)
        if (i >= BUILT_IN_FRAMES || is_equal(catalog_function_name(catalog, i), pattern))
            names[i] = catalog_function_name(catalog, i);
    bool *flags = match(&(struct candidates){names, count, "function", is_equal, is_like_function,
                                             is_short_for_function},
                        pattern);
    free((void *)names);
    return flag_replacements(catalog, flags);
}

bool *match_libraries(const struct catalog *catalog, const char *pattern)
{
    uint32_t count = catalog->binaries.count;
    const char **paths = NEW_ARRAY(const char *, count);
    for (uint32_t i = BUILT_IN_FRAMES; i < catalog->functions.count; i++) {
        uint32_t binary = catalog->functions.items[i].binary,
                 path = catalog->binaries.items[binary].path;
        paths[binary] = path ? catalog_text(catalog, path) : catalog_library(catalog, binary);
    }
    bool *binaries = match(
        &(struct candidates){paths, count, "library", is_library, is_like_library, NULL}, pattern);
    bool *flags = binaries ? NEW_ARRAY(bool, catalog->functions.count) : NULL;
    for (uint32_t i = BUILT_IN_FRAMES; flags && i < catalog->functions.count; i++)
        flags[i] = binaries[catalog->functions.items[i].binary];
    free(binaries);
    free((void *)paths);
    return flag_replacements(catalog, flags);
}

static bool take_number(const char **text, uint64_t *number)
{
    char *end;
    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text))
        return false;
    *number = strtoull(*text, &end, 10);
    *text = end + strspn(end, " ");
    return true;
}

/* Returns whether the list is well formed. */
static bool scan_list(const char *list, uint64_t number, bool *found)
{
    for (uint64_t low, high; take_number(&list, &low); list++) {
        high = low;
        if (*list == '-' && (list++, !take_number(&list, &high)))
            return false;
        *found |= low <= number && number <= high;
        if (*list != ',')
            return !*list;
    }
    return false;
}

bool is_number_list(const char *list)
{
    bool found = false;
    return scan_list(list, 0, &found);
}

bool number_list_has(const char *list, uint64_t number)
{
    bool found = false;
    return scan_list(list, number, &found) && found;
}
