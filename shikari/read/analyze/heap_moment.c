#include "shikari/read/analyze/heap_moment.h"

#include "base/error.h"
#include "base/number.h"
#include "shikari/read/analyze/match.h"
#include "shikari/store/heap_names.h"
#include "shikari/store/memory.h"
#include "shikari/store/reader.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#define NEVER UINT64_MAX

/* What `when` means in one origin. */
struct choice {
    uint64_t time; /* or NEVER */
    const struct moment *moment;
    bool has_moments;
};

struct question {
    struct recording *recording;
    const char *when;
    bool is_mark;
    struct choice *choices; /* for each origin */
    uint32_t bytes, blocks; /* the live weights */
};

static struct hpci_number time_text(uint64_t ns)
{
    return hpci_format_duration((double)ns);
}

static int check_recording(struct question *question)
{
    const struct recording *recording = question->recording;

    question->bytes = recording_find_weight(recording, WEIGHT_LIVE_BYTES);
    question->blocks = recording_find_weight(recording, WEIGHT_LIVE_BLOCKS);
    if (MAX(question->bytes, question->blocks) == recording->weight_count)
        return hpci_fail(EINVAL, "this is no recording of the heap; record with --preset "
                                 "allocations, or choose samples with --time or --until");
    HPCI_EACH(moment, &recording->moments)
        question->choices[moment->origin].has_moments = true;
    for (uint32_t i = 0; i < recording->origins.count; i++)
        if (!question->choices[i].has_moments)
            return hpci_fail(EINVAL,
                             "%s holds the heap only as it stood at the end, as those of earlier "
                             "versions of shikari do; record again",
                             recording->origins.count > 1 ? "one of the merged recordings"
                                                          : "this recording");
    return 0;
}

static bool has_mark(const struct recording *recording, const char *name)
{
    HPCI_EACH(mark, &recording->marks)
        if (strcmp(catalog_text(&recording->catalog, mark->name), name) == 0)
            return true;
    return false;
}

static int choose_by_mark(struct question *question)
{
    const struct recording *recording = question->recording;

    if (!recording->marks.count)
        return hpci_fail(ENOENT,
                         "\"%s\" is no time, such as 1.5s, and the recording has no marks; "
                         "hpc_remote_mark() and `monster ctl mark` make them",
                         question->when);
    const char **names = NEW_ARRAY(const char *, recording->marks.count);
    for (uint32_t i = 0; i < recording->marks.count; i++)
        names[i] = catalog_text(&recording->catalog, recording->marks.items[i].name);
    bool *flags = match_names(names, recording->marks.count, question->when, "mark");
    free((void *)names);
    if (!flags && isdigit((unsigned char)*question->when))
        return hpci_fail(ENOENT, "\"%s\" is no mark; a time needs a unit, as in 2s or 150ms",
                         question->when);
    if (!flags)
        return -ENOENT;
    for (uint32_t i = 0; i < recording->marks.count; i++) {
        const struct mark *mark = &recording->marks.items[i];
        if (flags[i] && mark->time < question->choices[mark->origin].time)
            question->choices[mark->origin].time = mark->time;
    }
    free(flags);
    return 0;
}

static int choose_by_time(struct question *question, uint64_t time)
{
    const struct recording *recording = question->recording;
    uint64_t duration = recording_figure(recording, FIGURE_DURATION);

    if (time > duration)
        return hpci_fail(EINVAL,
                         "the recording ends before %s, at %s; without --at, live-bytes is what "
                         "was held at the end",
                         question->when, time_text(duration).text);
    for (uint32_t i = 0; i < recording->origins.count; i++)
        if (time <= recording->origins.items[i].figures[FIGURE_DURATION])
            question->choices[i].time = time;
    return 0;
}

static int choose_times(struct question *question)
{
    uint64_t time = 0;

    for (uint32_t i = 0; i < question->recording->origins.count; i++)
        question->choices[i].time = NEVER;
    question->is_mark = has_mark(question->recording, question->when) ||
                        hpci_parse_duration(question->when, &time) < 0;
    return question->is_mark ? choose_by_mark(question) : choose_by_time(question, time);
}

/* A mark has a moment of exactly its own time. */
static int choose_moments(struct question *question)
{
    HPCI_EACH(moment, &question->recording->moments) {
        struct choice *choice = &question->choices[moment->origin];
        if (choice->time != NEVER &&
            (question->is_mark ? moment->time == choice->time : moment->time <= choice->time))
            choice->moment = moment;
    }
    for (uint32_t i = 0; i < question->recording->origins.count; i++)
        if (question->choices[i].time != NEVER && !question->choices[i].moment)
            return hpci_fail(EINVAL,
                             "the part of the file with the heap at %s is missing; choose "
                             "an earlier moment",
                             question->when);
    return 0;
}

static void set_live(const struct question *question, size_t sample, uint64_t bytes,
                     uint64_t blocks)
{
    const struct recording *recording = question->recording;
    uint64_t *weights = recording->sample_weights.items + sample * recording->weight_count;

    weights[question->bytes] = bytes;
    weights[question->blocks] = blocks;
}

static void replace_live(const struct question *question)
{
    const struct recording *recording = question->recording;

    for (uint32_t i = 0; i < recording->samples.count; i++)
        set_live(question, i, 0, 0);
    for (uint32_t i = 0; i < recording->holdings.count; i++) {
        const struct holding *holding = &recording->holdings.items[i];
        uint32_t thread = recording->samples.items[holding->sample].thread;
        const struct moment *moment =
            question->choices[recording->catalog.threads.items[thread].origin].moment;
        if (moment && i < moment->holdings)
            set_live(question, holding->sample, holding->bytes, holding->blocks);
    }
}

static void add_notes(const struct question *question)
{
    struct recording *recording = question->recording;
    uint32_t missing = 0;
    uint64_t gap = 0;
    char note[512];

    for (uint32_t i = 0; i < recording->origins.count; i++) {
        const struct choice *choice = &question->choices[i];
        missing += !choice->moment;
        gap = MAX(gap, choice->moment ? choice->time - choice->moment->time : 0);
    }
    if (question->is_mark)
        snprintf(note, sizeof note, "The live weights are those at the mark %.256s.",
                 question->when);
    else
        snprintf(note, sizeof note,
                 "The live weights are those of the last moment kept before %.256s, which is %s%s "
                 "earlier; only a mark is exact.",
                 question->when, recording->origins.count > 1 ? "up to " : "", time_text(gap).text);
    recording_add_note(recording, note);
    snprintf(note, sizeof note, "They leave out %u of the %u merged recordings, for %s.", missing,
             recording->origins.count,
             question->is_mark ? "lack of that mark" : "having ended by then");
    if (missing)
        recording_add_note(recording, note);
}

int heap_moment_apply(struct recording *recording, const char *when)
{
    struct question question = {.recording = recording,
                                .when = when,
                                .choices = NEW_ARRAY(struct choice, recording->origins.count)};
    int error = check_recording(&question);

    if (!error)
        error = choose_times(&question);
    if (!error)
        error = choose_moments(&question);
    if (!error) {
        replace_live(&question);
        recording->default_weight = question.bytes;
        add_notes(&question);
        error = recording_check_totals(recording, "the recording");
    }
    free(question.choices);
    return error;
}
