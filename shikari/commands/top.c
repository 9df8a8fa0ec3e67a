/* shikari top: the recorder keeps a window, and the browser shows a snapshot of it each second. */
#include "base/clock.h"
#include "base/number.h"
#include "cli/exit.h"
#include "cli/signals.h"
#include "shikari/commands/commands.h"
#include "shikari/commands/record.h"
#include "shikari/read/analyze/fading.h"
#include "shikari/read/analyze/jit_names.h"
#include "shikari/read/browse/layout.h"
#include "shikari/record/snapshot.h"
#include "shikari/store/memory.h"
#include "shikari/store/merge.h"

#include <sys/param.h>

#define USUAL_WINDOW_NS (10 * HPCI_SECOND)
#define FIRST_REFRESH_NS (HPCI_SECOND / 4)

enum {
    HALF_LIVES_PER_WINDOW = 5,
    SIGNAL_POLL_MS = 100,
};

static const char help[] =
    "  shikari top                      where the whole machine spends its time now\n"
    "  shikari top -p nginx             the same for running processes\n"
    "  shikari top -e page-faults -- ./app\n"
    "\n"
    "Usage: shikari top [OPTIONS] [TARGET]\n"
    "Target: -- COMMAND, -p PID|NAME,..., -t TID,..., -C CPUS, -G CGROUP; or else -a\n"
    "  -e EVENTS, -s SHORTCUT sample events (`monster list`), or those of -s ipc\n"
    "  -c PERIOD, -F HZ       a sample each PERIOD events, or HZ a second (1000)\n"
    "  --preset NAME          waits, cache-misses, ...: --list-presets\n"
    "  --window TIME          show the last TIME (10s); recent samples weigh most\n"
    "  -o FILE                where the key S saves (shikari.data)\n"
    "Also -d, --paused, --simulate, --jit and more: `shikari record --help`.\n"
    "Keys: z freezes, S saves, Enter annotates, ? lists them all, and q quits.\n";

/* A snapshot, with its weights faded. */
struct shown {
    struct reading reading;
    uint64_t *true_weights;
    uint64_t end;
};

struct top {
    struct run *run;
    const char *path;
    struct snapshots snapshots;
    struct shown *shown;
    struct browser browser;
    struct live live;
    uint64_t next_refresh;
    uint64_t ended; /* 0 while the run goes on */
};

static struct shown *take_snapshot(struct top *top, uint64_t end)
{
    struct shown *shown = NEW_ARRAY(struct shown, 1);
    struct recording *recording = &shown->reading.recording;

    snapshot_take(&top->snapshots, end, recording);
    jit_names_apply(&recording->catalog);
    shown->end = end;
    shown->true_weights = new_copy(recording->sample_weights.items, recording->sample_weights.count,
                                   sizeof(uint64_t));
    fading_apply(recording, top->run->options->window_ns / HALF_LIVES_PER_WINDOW);
    return shown;
}

static void free_shown(struct shown *shown)
{
    mined_free(&shown->reading.mined);
    recording_free(&shown->reading.recording);
    free(shown->true_weights);
    free(shown);
}

static int write_shown(const struct top *top, struct writer *writer)
{
    struct recording unfaded = top->shown->reading.recording;

    unfaded.sample_weights.items = top->shown->true_weights;
    int status = merge_recording(&(struct merge){.writer = writer}, &unfaded, top->path);
    return status < 0 ? status : writer_finish(writer);
}

static void save(struct top *top)
{
    const struct recording *recording = &top->shown->reading.recording;
    struct writer *writer = writer_open(top->path);
    char *message = top->browser.message;

    if (writer && write_shown(top, writer) >= 0) {
        snprintf(message, sizeof top->browser.message, "saved %s of samples to %s",
                 hpci_format_duration((double)recording_figure(recording, FIGURE_DURATION)).text,
                 top->path);
    } else {
        snprintf(message, sizeof top->browser.message, "%s", hpc_last_error());
        if (writer)
            writer_discard(writer);
    }
    writer_free(writer);
}

/* While nothing is measured, the last window stays. Returns whether the browser has a new one. */
static bool refresh_if_due(struct top *top, uint64_t now)
{
    const uint64_t stopped = top->run->paused_since ?: top->ended;

    if (browser_holds_still(&top->browser) ||
        (stopped ? stopped == top->shown->end : now < top->next_refresh))
        return false;
    struct shown *next = take_snapshot(top, stopped ?: now), *unused = next;

    if (browser_renew(&top->browser, &next->reading)) {
        unused = top->shown;
        top->shown = next;
    }
    free_shown(unused);
    top->next_refresh = hpci_now() + MIN(HPCI_SECOND, top->run->options->window_ns);
    return true;
}

static void take_keys(struct top *top, int timeout_ms)
{
    for (int key; !top->browser.has_ended && (key = screen_key_within(timeout_ms)) != SCREEN_NO_KEY;
         timeout_ms = 0) {
        browser_take_key(&top->browser, key);
        if (top->live.wants_saving)
            save(top);
        top->live.wants_saving = false;
        /* Keys act on what was drawn: the chart's columns, and the height of a page. */
        layout_draw(&top->browser);
    }
}

static void update(struct top *top, int timeout_ms)
{
    const enum live_state before = top->live.state;

    top->live.state = top->ended ? LIVE_ENDED : top->run->paused_since ? LIVE_PAUSED : LIVE_RUNNING;
    if (refresh_if_due(top, hpci_now()) || top->live.state != before)
        layout_draw(&top->browser);
    take_keys(top, timeout_ms);
}

static void on_turn(void *context)
{
    struct top *top = context;

    if (!top->run->paused_since)
        snapshots_follow_figures(&top->snapshots, hpci_now());
    update(top, 0);
    if (top->browser.has_ended)
        cli_session_quit(top->run->session);
}

static void outlast_run(struct top *top)
{
    const struct hpc_exit *exit = hpc_target_exit(cli_session_target(top->run->session));

    top->ended = hpci_now();
    if (top->run->options->shared.command && exit && exit->status)
        snprintf(top->browser.message, sizeof top->browser.message,
                 "the command ended with status %d; to keep its output, add >FILE 2>&1",
                 exit->status);
    while (!top->browser.has_ended && !cli_signals_ending())
        update(top, SIGNAL_POLL_MS);
}

/* Returns a negative errno if shikari failed, or 0 to let the session give the status. */
static int launch_and_browse(struct top *top)
{
    struct run *run = top->run;

    browser_init(&top->browser, &top->shown->reading, OUTLINE_FLAT,
                 &(struct annotation_options){0});
    top->browser.live = &top->live;
    top->next_refresh = hpci_now() + FIRST_REFRESH_NS;
    run->on_turn = on_turn;
    run->context = top;
    const bool is_launched = cli_session_launch(run->session) >= 0;
    int status = 0;

    if (is_launched) {
        layout_draw(&top->browser);
        status = run_record(run);
    }
    if (is_launched && status >= 0)
        outlast_run(top);
    browser_free(&top->browser);
    screen_close();
    if (!is_launched)
        say("%s", hpc_last_error());
    return status;
}

static int open_and_browse(struct top *top)
{
    top->shown = take_snapshot(top, top->run->started);
    struct reading *reading = &top->shown->reading;

    /* A function that was mined on may leave the window. */
    reading->mining = (struct mining){.side_by_side = true, .tolerant = true};
    int status = mining_run(&reading->recording, &reading->mining, &reading->mined);
    if (status >= 0)
        status = screen_open();
    if (status >= 0)
        status = launch_and_browse(top);
    free_shown(top->shown);
    return status;
}

static int watch(struct run *run, const char *path)
{
    struct top top = {.run = run, .path = path, .snapshots.recorder = run->recorder};
    int status = run_prepare(run);

    if (status >= 0)
        status = open_and_browse(&top);
    if (status < 0)
        say("%s", hpc_last_error());
    snapshots_free(&top.snapshots);
    run_release_source(run);
    int exit_status = cli_session_close(run->session);
    return status < 0 ? EXIT_TOOL_FAILED : exit_status;
}

int shikari_top(int argc, char **argv)
{
    struct record_options options;
    int exit_status = EXIT_TOOL_FAILED;

    if (record_options_parse_live(&options, argc, argv) < 0) {
        say("%s", hpc_last_error());
    } else if (options.help) {
        fputs(help, stdout);
        exit_status = finish_stdout(0);
    } else {
        options.window_ns = options.window_ns ?: USUAL_WINDOW_NS;
        exit_status = record_with(&options, watch);
    }
    record_options_free(&options);
    return exit_status;
}
