#include "shikari/record/presets.h"

#include "base/file.h"
#include "base/lines.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/exit.h"

#include <string.h>
#include <unistd.h>

int parse_period(const char *text, uint64_t *period)
{
    if (hpci_parse_count(text, period) < 0 && hpci_parse_duration(text, period) < 0)
        *period = 0;
    if (*period == 0)
        return hpci_fail(EINVAL,
                         "'%s' is no period; give a count such as 100k, or a time such as "
                         "500us for a clock",
                         text);
    return 0;
}

int parse_frequency(const char *text, uint32_t *frequency)
{
    char *number = must(strdup(text));
    uint64_t value = 0;

    if (hpci_name_ends_with(number, "hz"))
        number[strlen(number) - 2] = '\0';
    size_t length = strlen(number);
    if (length > 2 && number[length - 2] == ' ' && number[length - 1] == 'k')
        memmove(number + length - 2, "k", 2);
    int status = hpci_parse_count(number, &value);
    free(number);
    if (status < 0 || value == 0 || value > UINT32_MAX)
        return hpci_fail(EINVAL, "'%s' is no frequency; give samples a second, such as 1000 or 10k",
                         text);
    *frequency = (uint32_t)value;
    return 0;
}

static void release(struct preset *preset)
{
    free(preset->name);
    free(preset->events);
    free(preset->description);
    free(preset->weight);
    *preset = (struct preset){0};
}

static struct preset *lookup(const struct presets *presets, const char *name)
{
    for (size_t i = 0; i < presets->list.count; i++)
        if (hpci_same_name(presets->list.items[i].name, name))
            return &presets->list.items[i];
    return NULL;
}

static struct preset *define(struct presets *presets, const char *name, const struct source *source)
{
    struct preset *preset = lookup(presets, name);

    if (preset) {
        release(preset);
    } else {
        or_die(HPCI_RESIZE(&presets->list, presets->list.count + 1));
        preset = &presets->list.items[presets->list.count - 1];
    }
    preset->name = must(strdup(name));
    preset->source = source;
    return preset;
}

static void set_text(char **field, const char *text)
{
    free(*field);
    *field = must(strdup(text));
}

/* A value may be in quotes, and may have a comment after it. */
static char *clean_value(char *value, bool is_prose)
{
    for (char *hash = value; !is_prose && (hash = strchr(hash, '#')); hash++)
        if (hash == value || hash[-1] == ' ' || hash[-1] == '\t') {
            *hash = '\0';
            break;
        }
    value = hpci_trim(value);
    size_t length = strlen(value);
    if (length >= 2 && strchr("\"'", value[0]) && value[length - 1] == value[0]) {
        value[length - 1] = '\0';
        value++;
    }
    return hpci_trim(value);
}

static bool is_property(const char *key)
{
    return hpci_same_name(key, "description") || hpci_same_name(key, "period") ||
           hpci_same_name(key, "frequency") || hpci_same_name(key, "weight");
}

static int set_property(struct preset *preset, const char *key, const char *value)
{
    if (!preset)
        return hpci_fail(EINVAL, "'%s' belongs to no preset; put `NAME = EVENT` before it", key);
    if (hpci_same_name(key, "description")) {
        set_text(&preset->description, value);
        return 0;
    }
    if (hpci_same_name(key, "weight")) {
        set_text(&preset->weight, value);
        return 0;
    }
    if (!preset->source->samples_events)
        return hpci_fail(EINVAL, "%s takes no samples, so it has no %s; remove this line",
                         preset->source->name, key);
    if (preset->period || preset->frequency)
        return hpci_fail(EINVAL, "%s has a rate already; give one period or one frequency",
                         preset->name);
    if (hpci_same_name(key, "period"))
        return parse_period(value, &preset->period);
    return parse_frequency(value, &preset->frequency);
}

static bool is_name(const char *text)
{
    size_t length =
        strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.");

    return length > 0 && !text[length];
}

static int begin_preset(struct presets *presets, const char *name, const char *what,
                        struct preset **preset)
{
    if (!is_name(name))
        return hpci_fail(EINVAL, "'%s' cannot name a preset; use letters, digits, - and _", name);
    if (!*what)
        return hpci_fail(EINVAL, "%s samples nothing; put an event after the =", name);
    if (presets->list.count >= PRESETS_MAX_COUNT && !lookup(presets, name))
        return hpci_fail(E2BIG, "there are more than %d presets; remove some", PRESETS_MAX_COUNT);
    for (const struct source *const *source = presets->sources; *source; source++)
        if (hpci_same_name((*source)->name, what)) {
            *preset = define(presets, name, *source);
            return 0;
        }
    *preset = define(presets, name, presets->sources[0]);
    (*preset)->events = must(strdup(what));
    return 0;
}

static int check_version(const char *version)
{
    if (strcmp(version, "1") == 0)
        return 0;
    return hpci_fail(ENOTSUP,
                     "this shikari reads presets of version 1, not '%s'; install a newer "
                     "one",
                     version);
}

/* `preset` is the one that this file defined last. */
static int parse_line(struct presets *presets, char *line, struct preset **preset)
{
    if (strlen(line) > PRESETS_MAX_LINE)
        return hpci_fail(E2BIG, "the line is longer than %d bytes; shorten it", PRESETS_MAX_LINE);
    if (!*line || *line == '#')
        return 0;
    if (hpci_name_starts_with(line, "version") && strchr(" \t:=", line[strlen("version")])) {
        char *rest = line + strlen("version");
        return check_version(clean_value(rest + strspn(rest, " \t:="), false));
    }
    char *sign = strpbrk(line, ":=");
    if (!sign)
        return hpci_fail(EINVAL, "expected `NAME = EVENT` or `KEY: VALUE`, not '%s'", line);
    bool defines = *sign == '=';
    *sign = '\0';
    const char *key = hpci_trim(line);
    const char *value = clean_value(sign + 1, hpci_same_name(key, "description"));
    if (is_property(key))
        return set_property(*preset, key, value);
    if (defines)
        return begin_preset(presets, key, value, preset);
    return hpci_fail(EINVAL,
                     "a preset has no '%s'; it may have a description, a period, a "
                     "frequency and a weight",
                     key);
}

int presets_parse(struct presets *presets, const char *file, const void *bytes, size_t size)
{
    struct hpci_lines lines;
    struct preset *preset = NULL;
    int status = hpci_lines_open(&lines, bytes, size);

    if (status < 0)
        return hpci_fail_context(status, "%s", file);
    for (char *line; status >= 0 && (line = hpci_lines_next(&lines));)
        status = parse_line(presets, line, &preset);
    if (status < 0)
        hpci_fail_context(status, "%s:%u", file, lines.number);
    hpci_lines_close(&lines);
    return status;
}

int presets_init(struct presets *presets, const struct source *const *sources)
{
    *presets = (struct presets){.sources = sources};
    for (const struct source *const *source = sources; *source; source++)
        if ((*source)->description)
            define(presets, (*source)->name, *source)->description =
                must(strdup((*source)->description));
    return presets_parse(presets, "built-in presets", builtin_presets, strlen(builtin_presets));
}

void presets_free(struct presets *presets)
{
    HPCI_EACH(preset, &presets->list)
        release(preset);
    HPCI_ARRAY_FREE(&presets->list);
}

static int load_file(struct presets *presets, const char *path)
{
    struct hpci_buffer text = {0};
    int status = hpci_read_file(path, PRESETS_MAX_BYTES, &text);

    if (status >= 0)
        status = presets_parse(presets, path, hpci_buffer_string(&text), text.size);
    hpci_buffer_free(&text);
    return status;
}

int presets_load(struct presets *presets, const char *file)
{
    const char *config = secure_getenv("XDG_CONFIG_HOME"), *home = secure_getenv("HOME");
    struct hpci_buffer path = {0};
    int status = 0;

    if (config && *config)
        hpci_buffer_printf(&path, "%s/libhpc/presets", config);
    else if (home && *home)
        hpci_buffer_printf(&path, "%s/.config/libhpc/presets", home);
    if (path.data && access(path.data, F_OK) == 0)
        status = load_file(presets, path.data);
    hpci_buffer_free(&path);
    return status >= 0 && file ? load_file(presets, file) : status;
}

const struct preset *presets_find(const struct presets *presets, const char *name)
{
    const struct preset *preset = lookup(presets, name);
    struct hpci_nearest nearest = {.wanted = name};

    if (preset)
        return preset;
    for (size_t i = 0; i < presets->list.count; i++)
        hpci_nearest_offer(&nearest, presets->list.items[i].name);
    const char *hint = hpci_nearest_hint(&nearest);
    hpci_fail(ENOENT, "there is no preset '%s'%s", name,
              *hint ? hint : "; `shikari record --list-presets` shows them all");
    return NULL;
}
