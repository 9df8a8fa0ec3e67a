#include "shikari/store/caveats.h"

#include "base/clock.h"
#include "base/number.h"
#include "shikari/store/memory.h"

#include <stdlib.h>

/* A shortfall below this gets a short sentence. */
enum {
    SLIGHT_PERCENT = 2
};

struct listener {
    void (*say)(void *context, const char *text);
    void *context;
};

HPCI_PRINTF(2, 3) static void tell(const struct listener *listener, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    hpci_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    listener->say(listener->context, text);
}

static double percent(uint64_t portion, uint64_t whole)
{
    return whole ? 100.0 * (double)portion / (double)whole : 0;
}

static struct hpci_number duration(uint64_t ns)
{
    return hpci_format_duration((double)ns);
}

static void tell_lost(const struct recording *recording, const struct listener *listener)
{
    uint64_t lost = recording_figure(recording, FIGURE_LOST);
    if (!lost)
        return;
    uint64_t due = lost + recording_total(recording, WEIGHT_SAMPLES);
    tell(listener,
         "%s of %s samples (%.1f%%) were lost because they came faster than they could be stored; "
         "sample less often (-F, -c), or give a larger --buffer-size, which may need root.",
         hpci_format_grouped(lost).text, hpci_format_grouped(due).text, percent(lost, due));
}

static void tell_throttled(const struct recording *recording, const struct listener *listener)
{
    uint64_t times = recording_figure(recording, FIGURE_THROTTLED);
    if (times)
        tell(listener,
             "The kernel throttled sampling %s time%s, so busy stretches have too few samples; "
             "sample less often (-F, -c), or raise kernel.perf_event_max_sample_rate.",
             hpci_format_grouped(times).text, times == 1 ? "" : "s");
}

static uint64_t count_cut_stacks(const struct recording *recording)
{
    const struct catalog *catalog = &recording->catalog;
    bool *is_cut = NEW_ARRAY(bool, catalog->stacks.count);
    for (uint32_t i = 1; i < catalog->stacks.count; i++)
        is_cut[i] = is_cut[catalog->stacks.items[i].caller] ||
                    catalog->stacks.items[i].frame == FRAME_TRUNCATED;
    uint64_t count = 0;
    for (uint32_t i = 0; i < recording->samples.count; i++)
        if (is_cut[recording->samples.items[i].stack])
            count += recording_weight(recording, i, WEIGHT_SAMPLES);
    free(is_cut);
    return count;
}

static void tell_cut(const struct recording *recording, const struct listener *listener)
{
    uint64_t cut = count_cut_stacks(recording);
    if (!cut)
        return;
    uint64_t all = recording_total(recording, WEIGHT_SAMPLES);
    /* A few always are: the kernel copies nothing at a fault on a fresh page of the stack. */
    const char *cure = ", so their outer callers' totals are low; for very deep stacks or code "
                       "without unwind tables, build with -fno-omit-frame-pointer";
    tell(listener, "%s of %s stacks (%.1f%%) %s [truncated]%s.", hpci_format_grouped(cut).text,
         hpci_format_grouped(all).text, percent(cut, all),
         cut == 1 ? "is cut and begins with" : "are cut and begin with",
         percent(cut, all) < SLIGHT_PERCENT ? "" : cure);
}

/* Sums over the origins. */
struct cpu_time {
    uint64_t all, unsampled; /* the target's, and the part in a kernel that could not be sampled */
    uint64_t due, sampled;   /* of origins whose samples stand for time */
    uint64_t of_those;       /* all the CPU time of those origins */
    bool kernel_hidden;
};

static struct cpu_time sum_cpu_time(const struct recording *recording)
{
    struct cpu_time time = {0};
    for (uint32_t i = 0; i < recording->origins.count; i++) {
        const uint64_t *figures = recording->origins.items[i].figures;
        uint64_t all = figures[FIGURE_USER_TIME] + figures[FIGURE_SYSTEM_TIME];
        uint64_t unsampled = figures[FIGURE_KERNEL_HIDDEN] ? figures[FIGURE_SYSTEM_TIME] : 0;
        time.kernel_hidden |= figures[FIGURE_KERNEL_HIDDEN] != 0;
        time.all += all;
        time.unsampled += unsampled;
        if (figures[FIGURE_SAMPLED_TIME]) {
            time.due += all - unsampled;
            time.of_those += all;
            time.sampled += figures[FIGURE_SAMPLED_TIME];
        }
    }
    return time;
}

static void tell_hidden(const struct cpu_time *time, const struct listener *listener)
{
    static const char cure[] = "record as root, or set kernel.perf_event_paranoid to 1.";
    if (time->unsampled && percent(time->unsampled, time->all) < SLIGHT_PERCENT)
        tell(listener, "%s of system time (%.1f%%) went unsampled; root can sample it.",
             duration(time->unsampled).text, percent(time->unsampled, time->all));
    else if (time->unsampled)
        tell(listener,
             "%s of system time (%.1f%% of the CPU time) went unsampled because this "
             "user may not sample the kernel; %s",
             duration(time->unsampled).text, percent(time->unsampled, time->all), cure);
    else if (time->kernel_hidden && !time->all)
        tell(listener, "System time went unsampled because this user may not sample the kernel; %s",
             cure);
}

/* The kernel counts CPU time, and splits it into user and system time, by ticks. So a gap that is
 * small beside the two together means nothing. */
static void tell_gap(const struct cpu_time *time, const struct listener *listener)
{
    uint64_t gap = time->due > time->sampled ? time->due - time->sampled : 0;
    if (gap > time->of_those / 10 && gap > 50 * HPCI_MILLISECOND)
        tell(listener,
             "The samples cover %s of %s of CPU time, a gap of %.0f%%: a process that ends within "
             "one sampling period is missed; record with -a, or sample more often (-F).",
             duration(time->sampled).text, duration(time->due).text, percent(gap, time->due));
}

void caveats_each(const struct recording *recording, void (*say)(void *context, const char *text),
                  void *context)
{
    const struct listener listener = {say, context};
    const struct cpu_time time = sum_cpu_time(recording);
    tell_lost(recording, &listener);
    tell_throttled(recording, &listener);
    tell_cut(recording, &listener);
    tell_hidden(&time, &listener);
    tell_gap(&time, &listener);
    for (uint32_t i = 0; i < recording->notes.count; i++)
        say(context, catalog_text(&recording->catalog, recording->notes.items[i]));
}
