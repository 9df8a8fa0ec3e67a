/* The steps that choose samples by thread, CPU, time, label and detail. */
#include "base/number.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/read/analyze/accesses.h"
#include "shikari/read/analyze/block_sizes.h"
#include "shikari/read/analyze/match.h"
#include "shikari/read/analyze/steps.h"
#include "shikari/store/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef bool test_fn(const struct recording *recording, uint32_t sample, const void *context);

static void keep_if(struct mined *mined, test_fn *test, const void *context)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < mined->sample_count; i++)
        if (test(mined->recording, mined->samples[i], context))
            mined->samples[kept++] = mined->samples[i];
    mined->sample_count = kept;
}

/* ---- By thread: each thread has a name, and may have a number. ---- */

enum owner {
    OWNER_PROCESS,
    OWNER_THREAD,
    OWNER_HOST,
    OWNER_RANK
};

static const char *owner_name(const struct recording *recording, const struct thread *thread,
                              enum owner owner)
{
    const uint32_t *facts = recording->origins.items[thread->origin].facts;
    const uint32_t texts[] = {thread->process, thread->name, facts[FACT_HOST], facts[FACT_RANK]};
    return catalog_text(&recording->catalog, texts[owner]);
}

static bool has_number_in(const struct recording *recording, const struct thread *thread,
                          enum owner owner, const char *list)
{
    uint64_t number = owner == OWNER_PROCESS ? thread->pid : thread->tid;
    if (owner == OWNER_HOST ||
        (owner == OWNER_RANK && hpci_parse_u64(owner_name(recording, thread, owner), &number) < 0))
        return false;
    return number_list_has(list, number);
}

/* NULL if the list has no thread's number. */
static bool *match_numbers(const struct recording *recording, enum owner owner, const char *list)
{
    const struct catalog *catalog = &recording->catalog;
    bool *flags = NEW_ARRAY(bool, catalog->threads.count), any = false;
    for (uint32_t i = 0; i < catalog->threads.count; i++) {
        flags[i] = has_number_in(recording, &catalog->threads.items[i], owner, list);
        any |= flags[i];
    }
    if (any)
        return flags;
    free(flags);
    return NULL;
}

static bool has_flagged_thread(const struct recording *recording, uint32_t sample,
                               const void *flags)
{
    return ((const bool *)flags)[recording->samples.items[sample].thread];
}

static int keep_owner(struct mined *mined, enum owner owner, const char *argument)
{
    static const char *const words[] = {"process", "thread", "host", "rank"};
    const struct catalog *catalog = mined->catalog;
    const char **names = NEW_ARRAY(const char *, catalog->threads.count);
    for (uint32_t i = 0; i < catalog->threads.count; i++)
        names[i] = owner_name(mined->recording, &catalog->threads.items[i], owner);
    bool *flags = match_numbers(mined->recording, owner, argument);
    if (!flags)
        flags = (owner <= OWNER_THREAD ? match_task_names : match_names)(
            names, catalog->threads.count, argument, words[owner]);
    free((void *)names);
    if (!flags)
        return -ENOENT;
    keep_if(mined, has_flagged_thread, flags);
    for (uint32_t i = 0; mined->kept_threads && i < catalog->threads.count; i++)
        flags[i] &= mined->kept_threads[i];
    free(mined->kept_threads);
    mined->kept_threads = flags;
    return 0;
}

int step_process(struct mined *mined, const char *argument)
{
    return keep_owner(mined, OWNER_PROCESS, argument);
}

int step_thread(struct mined *mined, const char *argument)
{
    return keep_owner(mined, OWNER_THREAD, argument);
}

int step_host(struct mined *mined, const char *argument)
{
    return keep_owner(mined, OWNER_HOST, argument);
}

int step_rank(struct mined *mined, const char *argument)
{
    return keep_owner(mined, OWNER_RANK, argument);
}

/* ---- By CPU. ---- */

static bool is_on_cpus(const struct recording *recording, uint32_t sample, const void *list)
{
    uint32_t cpu = recording->samples.items[sample].cpu;
    return cpu != SAMPLE_NO_CPU && number_list_has(list, cpu);
}

int step_cpu(struct mined *mined, const char *argument)
{
    if (!is_number_list(argument))
        return hpci_fail(EINVAL, "\"%s\" is not a list of CPUs; write it like 0,2-5", argument);
    for (uint32_t i = 0; i < mined->recording->samples.count; i++)
        if (is_on_cpus(mined->recording, i, argument)) {
            keep_if(mined, is_on_cpus, argument);
            return 0;
        }
    return hpci_fail(ENOENT, "no sample is from CPU %s; `shikari report --by cpu` lists the CPUs",
                     argument);
}

/* ---- By time: each origin has a span, with its start and without its end. ---- */

static bool is_in_span(const struct recording *recording, uint32_t index, const void *spans)
{
    const struct sample *sample = &recording->samples.items[index];
    const struct time_range *span =
        (const struct time_range *)spans + recording->catalog.threads.items[sample->thread].origin;
    return span->from <= sample->time && sample->time < span->to;
}

static struct time_range *new_spans(const struct recording *recording, struct time_range span)
{
    struct time_range *spans = NEW_ARRAY(struct time_range, recording->origins.count);
    for (uint32_t i = 0; i < recording->origins.count; i++)
        spans[i] = span;
    return spans;
}

/* Takes over `spans`. */
static void keep_times(struct mined *mined, struct time_range *spans)
{
    keep_if(mined, is_in_span, spans);
    for (uint32_t i = 0; mined->kept_times && i < mined->recording->origins.count; i++) {
        spans[i].from = MAX(spans[i].from, mined->kept_times[i].from);
        spans[i].to = MIN(spans[i].to, mined->kept_times[i].to);
    }
    free(mined->kept_times);
    mined->kept_times = spans;
}

static int parse_end(const char *text, uint64_t *time)
{
    return text[strspn(text, " ")] ? hpci_parse_duration(text, time) : 0;
}

static int parse_span(const char *text, struct time_range *span)
{
    const char *dash = strchr(text, '-');
    if (!dash)
        return hpci_fail(EINVAL, "\"%s\" is not a range of time; write it like 1s-2.5s, 1s- or -2s",
                         text);
    char *from = must(strndup(text, dash - text));
    int error = parse_end(from, &span->from);
    free(from);
    if (!error)
        error = parse_end(dash + 1, &span->to);
    if (!error && span->from >= span->to)
        return hpci_fail(EINVAL, "\"%s\" is empty; put the earlier time first", text);
    return error;
}

int step_time(struct mined *mined, const char *argument)
{
    struct time_range span = {0, UINT64_MAX};
    int error = parse_span(argument, &span);
    if (error)
        return error;
    struct time_range *spans = new_spans(mined->recording, span);
    keep_times(mined, spans);
    return 0;
}

/* A mark that never came lies at the end of time. */
static int keep_by_mark(struct mined *mined, const char *argument, bool since)
{
    const struct recording *recording = mined->recording;
    const char **names = NEW_ARRAY(const char *, recording->marks.count);
    for (uint32_t i = 0; i < recording->marks.count; i++)
        names[i] = catalog_text(mined->catalog, recording->marks.items[i].name);
    bool *flags = match_names(names, recording->marks.count, argument, "mark");
    free((void *)names);
    if (!flags)
        return -ENOENT;
    struct time_range *spans =
        new_spans(recording, (struct time_range){since ? UINT64_MAX : 0, UINT64_MAX});
    for (uint32_t i = 0; i < recording->marks.count; i++) {
        const struct mark *mark = &recording->marks.items[i];
        uint64_t *end = since ? &spans[mark->origin].from : &spans[mark->origin].to;
        if (flags[i] && mark->time < *end)
            *end = mark->time;
    }
    keep_times(mined, spans);
    free(flags);
    return 0;
}

int step_since(struct mined *mined, const char *argument)
{
    return keep_by_mark(mined, argument, true);
}

int step_until(struct mined *mined, const char *argument)
{
    return keep_by_mark(mined, argument, false);
}

/* ---- By a text of the sample. ---- */

enum {
    THE_LABEL = RECORDING_MAX_DETAILS
};

struct text_test {
    uint32_t detail; /* or THE_LABEL */
    bool *flags;     /* by text */
};

static uint32_t text_of(const struct recording *recording, uint32_t sample, uint32_t detail)
{
    return detail == THE_LABEL ? recording->samples.items[sample].label
                               : recording_detail(recording, sample, detail);
}

static bool has_flagged_text(const struct recording *recording, uint32_t sample,
                             const void *context)
{
    const struct text_test *test = context;
    return test->flags[text_of(recording, sample, test->detail)];
}

static int keep_text(struct mined *mined, uint32_t detail, const char *pattern, const char *what)
{
    const struct catalog *catalog = mined->catalog;
    const char **names = NEW_ARRAY(const char *, catalog->texts.count);
    for (uint32_t i = 0; i < mined->recording->samples.count; i++) {
        uint32_t text = text_of(mined->recording, i, detail);
        names[text] = text || !*pattern ? catalog_text(catalog, text) : NULL;
    }
    struct text_test test = {detail, match_names(names, catalog->texts.count, pattern, what)};
    free((void *)names);
    if (!test.flags)
        return -ENOENT;
    keep_if(mined, has_flagged_text, &test);
    free(test.flags);
    return 0;
}

int step_label(struct mined *mined, const char *argument)
{
    return keep_text(mined, THE_LABEL, argument, "label");
}

static int refuse_detail(const struct recording *recording, const char *name)
{
    const char *names[RECORDING_MAX_DETAILS];
    for (uint32_t i = 0; i < recording->detail_count; i++)
        names[i] = catalog_text(&recording->catalog, recording->details[i]);
    return match_refuse(names, recording->detail_count, name, "detail");
}

struct data_range {
    uint64_t start, bytes;
    struct block_sizes sizes;
};

static bool is_in_range(const struct recording *recording, uint32_t sample, const void *context)
{
    const struct data_range *range = context;
    uint64_t address = recording->samples.items[sample].data_address;
    return address && (address - range->start < range->bytes ||
                       range->start - address < block_sizes_get(&range->sizes, sample));
}

static bool has_any_in_range(const struct recording *recording, const struct data_range *range)
{
    for (uint32_t i = 0; i < recording->samples.count; i++)
        if (is_in_range(recording, i, range))
            return true;
    return false;
}

static int keep_data(struct mined *mined, uint64_t bytes, const char *text)
{
    uint64_t address = 0;
    if (hpci_parse_u64(text, &address) < 0)
        return hpci_fail(EINVAL, "\"%s\" is no address; write it like 0x404080", text);
    const struct data_range range = {address & -bytes, bytes, block_sizes_of(mined->recording)};
    if (range.sizes.pair_count && !has_any_in_range(mined->recording, &range))
        return hpci_fail(ENOENT,
                         "no block whose address was kept holds %s; addresses differ from run to "
                         "run, and variables, stacks and mappings are no blocks",
                         text);
    keep_if(mined, is_in_range, &range);
    return 0;
}

static int keep_named(struct mined *mined, const char *name, const char *pattern)
{
    const struct recording *recording = mined->recording;
    uint32_t detail = recording_find_detail(recording, name);
    if (detail < recording->detail_count)
        return keep_text(mined, detail, pattern, name);
    if (accesses_refuse(recording, name) < 0)
        return -ENOENT;
    if (hpci_same_name(name, "cache-line"))
        return keep_data(mined, DATA_LINE_BYTES, pattern);
    if (hpci_same_name(name, "page"))
        return keep_data(mined, DATA_PAGE_BYTES, pattern);
    return hpci_same_name(name, "data-address") ? keep_data(mined, 1, pattern)
                                                : refuse_detail(recording, name);
}

int step_where(struct mined *mined, const char *argument)
{
    const char *equals = strchr(argument, '=');
    if (!equals)
        return hpci_fail(EINVAL, "\"%s\" has no =; write it like path='/tmp/*'", argument);
    char *name = must(strndup(argument, equals - argument));
    int error = keep_named(mined, name, equals + 1);
    free(name);
    return error;
}
