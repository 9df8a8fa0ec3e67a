#include "shikari/store/caveats.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "shikari/store/memory.h"

#include <stdlib.h>
#include <string.h>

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

static void tell_simulated(const struct recording *recording, const struct listener *listener)
{
    if (recording_is_simulated(recording) && recording_is_exact(recording))
        tell(listener, "The counts are exact, but simulated: times are those of the slowed run.");
    else if (recording_is_simulated(recording))
        tell(listener,
             "The events are simulated (model %s), and times are those of the slowed run.",
             recording_fact(recording, FACT_MODEL));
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
    if (recording_is_simulated(recording))
        cure = ", so their outer callers' totals are low; the simulator keeps 1,024 frames";
    else if (recording->has_data_addresses && !recording_is_exact(recording) &&
             recording->weight_count > 1 && recording_period(recording, 1) == PERIOD_EXACT)
        cure =
            ", so their outer callers' totals are low; raise --stack-size, which is only 8k when "
            "every fault is sampled";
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

/* A sampled time of 0 does not tell, since there may be no samples. A clock with a modifier, such
 * as cpu-clock:u, leaves out a mode on purpose. */
static bool samples_all_cpu_time(const struct recording *recording, const struct origin *origin)
{
    const char *event = catalog_text(&recording->catalog, origin->facts[FACT_EVENT]);
    const char *rate = catalog_text(&recording->catalog, origin->facts[FACT_RATE]);
    const char *modifiers = strchr(event, ':');
    if (origin->figures[FIGURE_SAMPLED_TIME])
        return !modifiers || !strchr(modifiers, 'u') == !strchr(modifiers, 'k');
    return hpci_same_name(event, "cpu-clock") || hpci_same_name(event, "task-clock") ||
           hpci_same_name(event, "waits") ||
           (hpci_same_name(event, "cycles") && hpci_name_ends_with(rate, "Hz"));
}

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
        if (samples_all_cpu_time(recording, &recording->origins.items[i])) {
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
 * small beside the two together means nothing. Nor does the time of samples that have a note as
 * lost or skipped. */
static bool has_gap(const struct recording *recording, const struct cpu_time *time)
{
    uint64_t taken = recording_total(recording, WEIGHT_SAMPLES);
    uint64_t dropped =
        recording_figure(recording, FIGURE_LOST) + recording_figure(recording, FIGURE_SKIPPED);
    if (dropped && !taken)
        return false;
    double explained = (double)time->sampled * (1 + percent(dropped, taken) / 100);
    double gap = (double)time->due - explained;
    return gap > (double)time->of_those / 10 && gap > (double)(50 * HPCI_MILLISECOND);
}

/* Each of these has a note, whose cure is to sample less often. */
static bool has_dropped_samples(const struct recording *recording)
{
    return recording_figure(recording, FIGURE_LOST) ||
           recording_figure(recording, FIGURE_THROTTLED) ||
           recording_figure(recording, FIGURE_SKIPPED);
}

static void tell_gap(const struct recording *recording, const struct cpu_time *time,
                     const struct listener *listener)
{
    bool dropped = has_dropped_samples(recording);
    tell(listener,
         "The samples cover %s of %s of CPU time, a gap of %.0f%%: %sa thread that ends within one "
         "sampling period is missed; record with -a%s.",
         time->sampled ? duration(time->sampled).text : "none", duration(time->due).text,
         percent(time->due - time->sampled, time->due),
         dropped ? "besides the samples that were dropped, " : "",
         dropped ? "" : ", or sample more often (-F)");
}

/* --hang and --window take samples and keep none, which is why the sampled time counts too. */
static bool took_no_sample(const struct recording *recording)
{
    return *recording_fact(recording, FACT_RATE) && recording->samples.count == 0 &&
           !recording_figure(recording, FIGURE_SAMPLED_TIME) && !has_dropped_samples(recording) &&
           recording_figure(recording, FIGURE_DURATION) >
               recording_figure(recording, FIGURE_PAUSED);
}

static void tell_empty(const struct recording *recording, const struct cpu_time *time,
                       const struct listener *listener)
{
    if (!samples_all_cpu_time(recording, &recording->origins.items[0]))
        tell(listener, "There are no samples of %s; `monster -e` tells whether it occurs at all.",
             recording_fact(recording, FACT_EVENT));
    else if (time->all)
        tell(listener,
             "There are no samples: the target used %s of CPU time while it was measured.",
             duration(time->all).text);
    else
        tell(listener, "There are no samples: the target hardly ran while it was measured.");
}

void caveats_each(const struct recording *recording, void (*say)(void *context, const char *text),
                  void *context)
{
    const struct listener listener = {say, context};
    const struct cpu_time time = sum_cpu_time(recording);
    tell_simulated(recording, &listener);
    tell_lost(recording, &listener);
    tell_throttled(recording, &listener);
    tell_cut(recording, &listener);
    tell_hidden(&time, &listener);
    if (has_gap(recording, &time))
        tell_gap(recording, &time, &listener);
    else if (took_no_sample(recording))
        tell_empty(recording, &time, &listener);
    for (uint32_t i = 0; i < recording->notes.count; i++)
        say(context, catalog_text(&recording->catalog, recording->notes.items[i]));
}
