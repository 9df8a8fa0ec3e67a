#include "shikari/read/analyze/name_parts.h"

#include "base/array.h"
#include "base/text.h"
#include "shikari/store/memory.h"
#include "shikari/symbols/python.h"

#include <fnmatch.h>
#include <string.h>

enum {
    MAX_NESTING = UINT8_MAX
};

bool is_name_letter(char character)
{
    char lower = hpci_lower(character);
    return (lower >= 'a' && lower <= 'z') || (character >= '0' && character <= '9') ||
           character == '_' || (character & 0x80);
}

/* The length of what begins at `at` and looks like brackets but is none, or else 0. */
static size_t false_brackets(const char *name, size_t at)
{
    static const char *const texts[] = {"(anonymous namespace)",
                                        "operator()",
                                        "operator<=>",
                                        "operator<<",
                                        "operator>>",
                                        "operator->",
                                        "operator<",
                                        "operator>",
                                        "->"};
    if (!strchr("(o-", name[at]) || (name[at] == 'o' && at && is_name_letter(name[at - 1])))
        return 0;
    for (size_t i = 0; i < HPCI_COUNT_OF(texts); i++)
        if (hpci_starts_with(name + at, texts[i]))
            return strlen(texts[i]);
    return 0;
}

/* Marks the list whose bracket is at `first`, and returns its end. */
static size_t mark_list(const char *name, size_t first, struct name_part *parts)
{
    uint8_t outer_depths[MAX_NESTING]; /* of the templates around each open parenthesis */
    uint8_t depth = 0, parentheses = 0;
    size_t at = first, plain_until = 0;
    do {
        if (at >= plain_until)
            plain_until = at + false_brackets(name, at);
        int bracket = at < plain_until ? 0 : name[at];
        if (bracket == '>' && depth > (parentheses ? outer_depths[parentheses - 1] : 0))
            depth--;
        else if (bracket == ')' && parentheses)
            depth = outer_depths[--parentheses];
        parts[at] = (struct name_part){
            .template_depth = depth, .is_inside = depth || parentheses, .is_suffix = true};
        if (bracket == '<' && depth < MAX_NESTING)
            depth++;
        else if (bracket == '(' && parentheses < MAX_NESTING)
            outer_depths[parentheses++] = depth;
    } while (name[++at] && (depth || parentheses));
    return at;
}

static size_t mark_suffix(struct name_part *parts, size_t at, size_t length)
{
    for (size_t end = at + length; at < end; at++)
        parts[at].is_suffix = true;
    return at;
}

static bool is_python_prefix(const char *name, size_t length)
{
    return length == strlen(PYTHON_PREFIX) && hpci_starts_with(name, PYTHON_PREFIX);
}

/* The length of a qualifier or tag at `text`, or else 0. */
static size_t qualifier_length(const char *text, bool follows_list)
{
    static const char *const qualifiers[] = {" const", " volatile", " &&", " &"};
    if (hpci_starts_with(text, "[abi:") && strchr(text, ']'))
        return strcspn(text, "]") + 1;
    if (hpci_starts_with(text, "::<") && !hpci_starts_with(text, "::<impl "))
        return 2;
    if (hpci_starts_with(text, " <"))
        return 1;
    for (size_t i = 0; follows_list && i < HPCI_COUNT_OF(qualifiers); i++)
        if (hpci_starts_with(text, qualifiers[i]))
            return strlen(qualifiers[i]);
    return 0;
}

/* Rust's "<Type as Trait>" and Go's "(*Type)" are scopes, not lists. Java's "Type.<init>" and
 * Python's "py::<module>" are names. */
static bool begins_list(const char *name, size_t at)
{
    if (name[at] == '(')
        return at && name[at - 1] != '.';
    return name[at] == '<' && at && !strchr("<.", name[at - 1]) &&
           !hpci_starts_with(name + at, "<impl ") && !is_python_prefix(name, at);
}

static void mark_lists(const char *name, struct name_part *parts)
{
    for (size_t at = 0, length; name[at];) {
        if ((length = false_brackets(name, at)))
            at += length;
        else if (is_python_prefix(name, at + strlen("::")))
            at += strlen("::");
        else if ((length = qualifier_length(name + at, at && parts[at - 1].is_suffix)))
            at = mark_suffix(parts, at, length);
        else
            at = begins_list(name, at) ? mark_list(name, at, parts) : at + 1;
    }
}

/* Marks "<Type as Trait>" or "<impl Trait for Type>" at `first`, and returns its end. */
static size_t mark_trait(const char *name, size_t first, struct name_part *parts)
{
    size_t at = first + 1, word = at;
    size_t type = hpci_starts_with(name + at, "impl ") ? at + strlen("impl ") : at, type_end = 0;
    for (; name[at] && (parts[at].is_suffix || name[at] != '>' || name[at - 1] == '-'); at++) {
        if (parts[at].is_suffix)
            continue;
        if (hpci_starts_with(name + at, " for "))
            type = at + strlen(" for ");
        if (hpci_starts_with(name + at, " as ") && !type_end)
            type_end = at;
        for (; name[at] == ':' && word <= at; word++)
            parts[word].is_module = true;
        if (!is_name_letter(name[at]))
            word = at + 1;
    }
    for (size_t i = first; name[at] && i <= at; i++) {
        parts[i].is_trait = i < type || i >= (type_end ? type_end : at);
        parts[i].is_in_impl = true;
    }
    return at;
}

static void mark_traits(const char *name, struct name_part *parts)
{
    for (size_t at = 0; name[at]; at += name[at] != '\0')
        if (name[at] == '<' && !parts[at].is_suffix &&
            (!at || hpci_starts_with(name + at, "<impl ")))
            at = mark_trait(name, at, parts);
}

/* Among a binary's sizes, these have frames too. */
static bool is_section_or_file(const char *name)
{
    const char *dot = strchr(name, '.');
    return dot == name || hpci_starts_with(name, "[.") ||
           (dot && fnmatch(".@(c|cc|cpp|cxx|h|hpp|tcc|rs|go|s|S)", dot, FNM_EXTMATCH) == 0);
}

/* A closure or a lambda has no name of its own, so it goes with the function around it. */
static void mark_scopes(const char *name, struct name_part *parts)
{
    bool has_dotted_scopes = !strchr(name, ':') && !is_section_or_file(name); /* Java, Go */
    uint8_t scope = 0;
    for (size_t at = strlen(name); at-- > 0;) {
        bool is_separator = has_dotted_scopes ? name[at] == '.' || name[at] == '/'
                                              : at && name[at] == ':' && name[at - 1] == ':';
        if (is_separator && !parts[at].is_in_impl && !parts[at].is_suffix && name[at + 1] != '{' &&
            scope < UINT8_MAX)
            scope++;
        parts[at].scope = scope;
    }
}

struct name_part *name_parts(const char *name)
{
    struct name_part *parts = NEW_ARRAY(struct name_part, strlen(name) + 1);
    mark_lists(name, parts);
    mark_traits(name, parts);
    mark_scopes(name, parts);
    return parts;
}
