#include "tests/support/synthetic.h"

#include "base/clock.h"
#include "base/map.h"
#include "cli/exit.h"
#include "shikari/store/reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static char *unescape(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        bool is_escape = from[0] == '%' && from[1] && from[2];
        *to++ = (char)(is_escape ? strtol((char[]){from[1], from[2], 0}, NULL, 16) : *from);
        from += is_escape ? 2 : 0;
    }
    *to = '\0';
    return text;
}

static uint64_t number(const char *text)
{
    return text ? strtoull(text, NULL, 10) : 0;
}

static uint32_t add_binary(struct catalog *catalog, const char *library)
{
    char path[256] = "/bin/app";
    if (library)
        snprintf(path, sizeof path, "%s%s", strchr("/[", *library) ? "" : "/usr/lib/", library);
    const enum image_kind bracketed = strcmp(path, "[jit]") == 0 ? IMAGE_JIT : IMAGE_KERNEL;
    const struct image binary = {.kind = *path == '[' ? bracketed : IMAGE_FILE,
                                 .path = catalog_add_text(catalog, path)};
    return catalog_add_binary(catalog, &binary);
}

static struct site make_site(struct catalog *catalog, uint32_t binary, bool has_lines, char *text)
{
    char *colon = strrchr(text, ':');
    struct site site = {0};
    if (has_lines)
        site = (struct site){.file = catalog_add_text(catalog, "/src/app.c"), .line = 1};
    if (colon && number(colon + 1)) {
        site.line = (uint32_t)number(colon + 1);
        *colon = '\0';
    }
    struct function function = {.binary = binary, .file = site.file};
    function.flags = strstr(text, "+0x") ? FUNCTION_UNNAMED : 0;
    function.name = catalog_add_text(catalog, unescape(text));
    site.function = catalog_add_function(catalog, &function);
    return site;
}

static uint32_t add_frame(struct catalog *catalog, char *text)
{
    if (strcmp(text, "[truncated]") == 0)
        return FRAME_TRUNCATED;
    uint64_t address = 0x1000 + 16 * (uint64_t)catalog_add_text(catalog, text);
    char *library = strchr(text, '!') ? unescape(strsep(&text, "!")) : NULL;
    uint32_t binary = add_binary(catalog, library),
             frame = catalog_add_frame(catalog, binary, address);
    struct site sites[CATALOG_MAX_INLINES];
    size_t count = 0;
    while (text && !catalog->frames.items[frame].site_count)
        sites[count++] =
            make_site(catalog, binary, !library, strsep(&text, strstr(text, "+0x") ? "" : "+"));
    catalog_name_frame(catalog, frame, sites, count);
    return frame;
}

static uint32_t add_stack(struct catalog *catalog, char *text)
{
    uint32_t stack = STACK_EMPTY;
    while (text && strcmp(text, "-") != 0)
        stack = catalog_add_call(catalog, stack, add_frame(catalog, strsep(&text, ";")));
    return stack;
}

struct draft {
    uint32_t weight;
    uint64_t each;
    struct sample sample;
    struct thread thread;
    uint32_t details[RECORDING_MAX_DETAILS];
    uint32_t state; /* text */
};

static void take_field(struct recording *recording, struct draft *draft, char *value)
{
    const char *key = strsep(&value, "=");
    const struct {
        const char *key;
        uint32_t *field;
        bool is_text;
    } fields[] = {
        {"pid", &draft->thread.pid, false},        {"tid", &draft->thread.tid, false},
        {"cpu", &draft->sample.cpu, false},        {"label", &draft->sample.label, true},
        {"process", &draft->thread.process, true}, {"thread", &draft->thread.name, true},
        {"region", &draft->sample.region, true},   {"state", &draft->state, true},
    };
    if (!value)
        die("the field %s has no value", key);
    uint32_t text = catalog_add_text(&recording->catalog, unescape(value));
    uint32_t detail = recording_find_detail(recording, key);
    if (detail < recording->detail_count)
        draft->details[detail] = text;
    if (strcmp(key, "address") == 0)
        draft->sample.data_address = strtoull(value, NULL, 0);
    if (strcmp(key, "event") == 0)
        draft->weight = recording_find_weight(recording, value);
    if (strcmp(key, "each") == 0)
        draft->each = number(value);
    if (strcmp(key, "at") == 0)
        draft->sample.time = number(value);
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (strcmp(key, fields[i].key) == 0)
            *fields[i].field = fields[i].is_text ? text : (uint32_t)number(value);
}

static void add_spans(struct writer *writer, const struct draft *draft, uint64_t length)
{
    struct time_span span = {.from = draft->sample.time,
                             .to = draft->sample.time + length,
                             .thread = draft->sample.thread};
    const char *state = catalog_text(writer_catalog(writer), draft->state);
    for (span.kind = 0; span.kind < SPAN_REGION; span.kind++)
        if (strcmp(state, span_kind_names[span.kind]) == 0)
            writer_span(writer, &span);
    span.name = draft->sample.region;
    if (span.name)
        writer_span(writer, &span);
}

static void add_samples(struct writer *writer, char *line, uint64_t *clock)
{
    struct catalog *catalog = writer_catalog(writer);
    struct draft draft = {
        .sample.time = *clock, .thread.pid = 100, .weight = 1, .each = HPCI_MILLISECOND};
    draft.thread.process = catalog_add_text(catalog, "app");
    draft.sample.stack = add_stack(catalog, strsep(&line, "\t"));
    uint64_t count = number(strsep(&line, "\t"));
    while (line)
        take_field(writer_recording(writer), &draft, strsep(&line, "\t"));
    draft.thread.tid = draft.thread.tid ? draft.thread.tid : draft.thread.pid;
    draft.thread.name = draft.thread.name ? draft.thread.name : draft.thread.process;
    draft.sample.thread = catalog_add_thread(catalog, &draft.thread);
    uint64_t weights[RECORDING_MAX_WEIGHTS + 1] = {1};
    weights[draft.weight] = draft.each;
    add_spans(writer, &draft, count * HPCI_MILLISECOND);
    for (; count--; draft.sample.time += HPCI_MILLISECOND)
        or_die(writer_sample(writer, &draft.sample, weights, draft.details));
    *clock = draft.sample.time;
}

static void obey(struct writer *writer, char *line)
{
    const char *directive = strsep(&line, "\t");
    const char *name = line ? unescape(strsep(&line, "\t")) : "";
    const char *value = line ? unescape(strsep(&line, "\t")) : "";
    for (enum fact fact = 0; fact < FACT_COUNT; fact++)
        if (!strcmp(directive, "#fact") && !strcmp(name, fact_names[fact]))
            writer_fact(writer, fact, value);
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        if (!strcmp(directive, "#figure") && !strcmp(name, figure_names[figure]))
            writer_figure(writer, figure, number(value));
    if (!strcmp(directive, "#detail"))
        writer_detail(writer, name);
    else if (!strcmp(directive, "#period"))
        writer_period(writer, writer_weight(writer, name, ""), number(value));
    else if (!strcmp(directive, "#note"))
        writer_note(writer, name);
    else if (!strcmp(directive, "#mark"))
        writer_mark(writer, number(value), name);
    else if (!strcmp(directive, "#point"))
        writer_point(writer, writer_series(writer, name, "bytes"), number(value), number(line));
}

static void describe(struct writer *writer)
{
    writer_default_weight(writer, writer_weight(writer, "time", "ns"));
    writer_fact(writer, FACT_COMMAND, "app");
    writer_fact(writer, FACT_EVENT, "cpu-clock");
    writer_fact(writer, FACT_RATE, "1000 Hz");
}

static void describe_events(struct writer *writer, char *list)
{
    writer_fact(writer, FACT_COMMAND, "app");
    writer_fact(writer, FACT_EVENT, list);
    writer_fact(writer, FACT_RATE, "1000 Hz");
    for (const char *name; (name = strsep(&list, ","));)
        writer_weight(writer, name, strstr(name, "clock") ? "ns" : "");
    writer_default_weight(writer, 1);
}

void synthetic_write(struct writer *writer, const char *lines)
{
    char *copy = must(strdup(lines));
    uint64_t clock = 0;
    char *rest = copy;
    if (strncmp(rest, "#events\t", strlen("#events\t")) == 0)
        describe_events(writer, strsep(&rest, "\n") + strlen("#events\t"));
    else
        describe(writer);
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (*line == '#')
            obey(writer, line);
        else if (*line)
            add_samples(writer, line, &clock);
    }
    free(copy);
}

static uint32_t draw(uint64_t *state, uint32_t limit)
{
    return (uint32_t)(hpci_hash_u64(++*state) % limit);
}

/* Each function has a few callees and call sites, as in a real program. */
static uint32_t draw_frame(struct catalog *catalog, uint64_t *state, uint32_t caller,
                           uint32_t functions)
{
    static const char *const libraries[] = {"", "liba.so!", "libb.so.2!", "[kernel]!"};
    uint64_t choice =
        (uint64_t)catalog->frames.items[caller].address * 8 + draw(state, 1 + draw(state, 6));
    uint32_t function = draw(&choice, functions), line = 1 + draw(&choice, 4);
    char text[96];
    int length = snprintf(text, sizeof text, "%sf%u:%u", libraries[function % 4], function, line);
    if (line == 4)
        snprintf(text + length, sizeof text - length, "+f%u:7",
                 (function * 28 + function % 4) % functions);
    return add_frame(catalog, text);
}

/* Returns some way, or all the way, and calls on from there. */
static uint32_t wander(struct catalog *catalog, uint64_t *state, uint32_t stack, uint32_t *depth,
                       const struct random_profile *shape)
{
    uint32_t returns = draw(state, 50) ? draw(state, 6) : *depth;
    for (; returns-- && *depth; --*depth)
        stack = catalog->stacks.items[stack].caller;
    for (uint32_t calls = draw(state, 9); calls-- && *depth < shape->depth; ++*depth) {
        uint32_t frame =
            draw_frame(catalog, state, catalog->stacks.items[stack].frame, shape->functions);
        stack =
            catalog_add_call(catalog, stack, !stack && !draw(state, 8) ? FRAME_TRUNCATED : frame);
    }
    return stack;
}

void synthetic_write_random(struct writer *writer, const struct random_profile *shape)
{
    struct catalog *catalog = writer_catalog(writer);
    uint64_t state = hpci_hash_u64(shape->seed);
    uint32_t depth = 0, name = catalog_add_text(catalog, "app");
    struct sample sample = {0};
    describe(writer);
    for (uint64_t i = 0; i < shape->samples; i++) {
        if (!draw(&state, shape->novelty))
            sample.stack = wander(catalog, &state, sample.stack, &depth, shape);
        const struct thread thread = {0, 100, 100 + draw(&state, 4), name, name};
        sample.thread = catalog_add_thread(catalog, &thread);
        sample.cpu = draw(&state, 4);
        sample.time = i * HPCI_MILLISECOND + draw(&state, 1200000);
        or_die(
            writer_sample(writer, &sample, (uint64_t[]){1, 900000 + draw(&state, 200000)}, NULL));
    }
}

struct writer *synthetic_open(FILE **file)
{
    int fd = (int)or_die(memfd_create("recording", MFD_CLOEXEC));
    *file = must(fdopen(dup(fd), "r"));
    return must(writer_open_fd(fd, "memory"));
}

void synthetic_read_back(struct writer *writer, FILE *file, struct recording *recording)
{
    or_die(writer_finish(writer));
    writer_free(writer);
    rewind(file);
    or_die(recording_read(recording, file, "memory"));
    fclose(file);
    if (*recording->damage)
        die("the recording %s", recording->damage);
}

void synthetic_recording(struct recording *recording, const char *lines)
{
    FILE *file;
    struct writer *writer = synthetic_open(&file);
    synthetic_write(writer, lines);
    synthetic_read_back(writer, file, recording);
}
