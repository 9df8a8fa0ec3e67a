#include "shikari/record/run.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/number.h"
#include "cli/left_out.h"
#include "cli/status.h"
#include "shikari/record/java_agent.h"
#include "shikari/record/priority.h"

#include <ctype.h>
#include <poll.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/utsname.h>

enum {
    POLL_MS = 25,
    TICK_MS = 100,
    MOST_REQUESTS_AT_ONCE = 1000,
};

static void state_facts(const struct run *run)
{
    struct utsname system;
    char rank[32];

    if (uname(&system) == 0) {
        recorder_fact(run->recorder, FACT_HOST, system.nodename);
        recorder_fact(run->recorder, FACT_KERNEL, system.release);
    }
    if (hpci_rank() >= 0) {
        snprintf(rank, sizeof rank, "%ld", hpci_rank());
        recorder_fact(run->recorder, FACT_RANK, rank);
    }
    recorder_fact(run->recorder, FACT_COMMAND, hpc_target_name(cli_session_target(run->session)));
    recorder_figure(run->recorder, FIGURE_STARTED, hpci_clock_ns(CLOCK_REALTIME) / HPCI_SECOND);
}

/* The tools share notes in the form of a message. */
static void note_as_sentence(const struct run *run, const char *message)
{
    if (message)
        recorder_note(run->recorder, "%c%s.", toupper((unsigned char)*message), message + 1);
}

static void note_for_run(void *run, const char *message)
{
    note_as_sentence(run, message);
}

static void note_earlier_descendants(const struct run *run)
{
    char *note = cli_note_earlier_descendants(cli_session_target(run->session), "left out");

    note_as_sentence(run, note);
    free(note);
}

/* The command has been forked, so it keeps its own limit. Each mapped file is held open. */
static void allow_many_files(void)
{
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static int resume(struct run *run, const char *label)
{
    uint64_t now = hpci_now();

    if (run->paused_since)
        run->paused_ns += now - run->paused_since;
    run->paused_since = 0;
    recorder_label(run->recorder, now, label);
    timeline_resume(&run->recorder->timeline, now, label);
    return run->source->resume ? run->source->resume(run->self, now) : 0;
}

static int attach(struct run *run)
{
    const hpc_target *target = cli_session_target(run->session);
    int status =
        run->source->attach ? run->source->attach(run->self, target, hpc_target_pid(target)) : 0;
    if (status >= 0 && run->recorder->accesses)
        status = recorder_add_data_details(run->recorder);
    const char *weight = run->recorder->wanted_weight;

    if (status >= 0 && !run->recorder->has_wanted_weight)
        return hpci_fail(EINVAL, "this recording has no weight '%s'; correct the preset", weight);
    return status;
}

/* The agent comes first, because a source may unwind blocked threads as it attaches. The source's
 * failure says more than the lack of a JVM, which a lack of rights also causes. */
static int attach_with_java(struct run *run)
{
    const struct cli_options *shared = &run->options->shared;
    const bool lacks_jvm = run->options->jit && (shared->pids || shared->tids) &&
                           !java_agent_attach(run->recorder, cli_session_target(run->session));
    const int status = attach(run);

    if (status < 0 || !lacks_jvm || shared->command)
        return status;
    return hpci_fail(EINVAL, "--jit can attach only to a JVM, and the target has none; add "
                             "--children if a script started it, or leave out --jit");
}

/* --hang keeps moments of a long run, which a whole timeline would outweigh. A snapshot has
 * no timeline. */
static void prepare_timeline(const struct run *run)
{
    struct timeline *timeline = &run->recorder->timeline;

    if (run->options->is_live)
        return;
    timeline->store.is_on = !run->options->hang_ns || run->options->thread_states;
    if (timeline->store.is_on && !record_options_choose_cpus(run->options))
        timeline->states.target = cli_session_target(run->session);
    if (!run->options->no_regions)
        cli_region_watch_target(&timeline->watch, cli_session_target(run->session));
}

int run_prepare(struct run *run)
{
    struct recorder *recorder = run->recorder;

    if (run->options->jit) {
        environment_enable_jit_maps(&recorder->environment);
        recorder_expect_java(recorder);
    }
    struct cli_options shared = run->options->shared;
    if (run->options->jit && shared.command)
        shared.command = node_prepare(&recorder->node, &recorder->environment, shared.command);
    if (run->request.addresses && run->source->samples_events)
        recorder_keep_addresses(recorder);
    if (run->companion)
        run->companion_self = run->companion->create(recorder, &run->request);
    run->self = run->source->create(recorder, &run->request);
    if (!run->self)
        return -EINVAL;
    if (run->options->jit && run->request.command)
        java_agent_launch(recorder);
    run->session = cli_session_open(&(struct cli_session_opts){
        .options = &shared,
        .environment = (const char *const *)recorder->environment.items,
        .heartbeats = run->options->hang_ns != 0,
        .regions = !run->options->no_regions,
    });
    if (!run->session)
        return -EINVAL;
    allow_many_files();
    state_facts(run);
    note_earlier_descendants(run);
    priority_raise();
    prepare_timeline(run);
    int status = attach_with_java(run);
    /* The processes that already run are taken in before the clock starts. */
    if (status >= 0 && run->source->poll)
        status = run->source->poll(run->self);
    run->started = recorder->storing.origin = hpci_now();
    if (cli_session_paused(run->session))
        run->paused_since = run->started;
    else if (status >= 0)
        status = resume(run, "");
    return status;
}

static int poll_source(struct run *run)
{
    uint64_t now = hpci_now();
    int status = run->source->poll ? run->source->poll(run->self) : 0;

    if (status >= 0 && run->companion_self)
        status = run->companion->poll(run->companion_self);
    now = recorder_settled(run->recorder, now);
    if (run->recorder->java.jvms)
        jvms_poll(run->recorder->java.jvms, now - HPCI_SECOND);
    if (run->recorder->accesses)
        access_queue_turn(run->recorder->accesses, now);
    timeline_poll(&run->recorder->timeline, now);
    return status;
}

/* The source's last samples may fall in blocks that the companion has yet to report. */
static int settle_accesses(struct run *run, int status)
{
    int polled = run->companion_self ? run->companion->poll(run->companion_self) : 0;

    recorder_flush_accesses(run->recorder);
    return status < 0 ? status : polled;
}

static int pause_source(struct run *run)
{
    uint64_t now = hpci_now();

    timeline_begin_stop(&run->recorder->timeline, now);
    int status = poll_source(run);
    if (status >= 0 && run->source->pause)
        status = run->source->pause(run->self, now);
    status = settle_accesses(run, status);
    timeline_end_stop(&run->recorder->timeline);
    storing_stop(&run->recorder->storing, now);
    run->paused_since = now;
    return status;
}

static int mark(struct run *run, const struct cli_request *request)
{
    recorder_mark(run->recorder, request->time_ns, request->pid, request->tid, request->label);
    return run->source->mark ? run->source->mark(run->self, request->time_ns, request->label) : 0;
}

static void state_duration(struct run *run, uint64_t now)
{
    recorder_figure(run->recorder, FIGURE_DURATION, now - run->recorder->storing.origin);
    /* A window's duration leaves out the start of the run, pauses and all. */
    if (!run->options->window_ns && (run->paused_ns || run->paused_since))
        recorder_figure(run->recorder, FIGURE_PAUSED,
                        run->paused_ns + (run->paused_since ? now - run->paused_since : 0));
}

static int finish(struct run *run)
{
    struct storing *storing = &run->recorder->storing;
    uint64_t now = hpci_now();

    timeline_begin_stop(&run->recorder->timeline, now);
    int status = poll_source(run);
    run->finished = true;
    if (run->source->finish) {
        int finished = run->source->finish(run->self, now);
        status = status < 0 ? status : finished;
    }
    status = settle_accesses(run, status);
    if (status >= 0 && run->companion_self)
        status = run->companion->finish(run->companion_self, now);
    if (run->recorder->java.jvms)
        java_agent_note(run->recorder);
    if (storing->hangs.limit)
        hangs_finish(&storing->hangs, now);
    timeline_end_stop(&run->recorder->timeline);
    timeline_notes(&run->recorder->timeline, note_for_run, run);
    storing_stop(storing, now);
    if (run->paused_since == run->started)
        recorder_note(run->recorder,
                      "Measuring never started: the run ended while it waited for "
                      "hpc_remote_start(), `monster ctl start`, a key or the end of --delay.");
    note_as_sentence(run, cli_session_note(run->session));
    state_duration(run, now);
    return status;
}

static int act(struct run *run, const struct cli_request *request)
{
    if (request->kind == CLI_STOP)
        return pause_source(run);
    if (request->kind == CLI_FINISH)
        return finish(run);
    int status = poll_source(run);
    if (status < 0)
        return status;
    if (request->kind == CLI_START)
        return resume(run, request->label);
    if (request->kind == CLI_MARK)
        return mark(run, request);
    if (request->kind == CLI_REGIONS)
        cli_region_watch_process(&run->recorder->timeline.watch, request->pid);
    else
        hangs_beat(&run->recorder->storing.hangs, request->tid, request->time_ns, request->label);
    return 0;
}

static int serve_requests(struct run *run)
{
    struct cli_request request;
    int status = 0;

    for (int served = 0; served < MOST_REQUESTS_AT_ONCE && status >= 0 && !run->finished;
         served++) {
        if (cli_session_next(run->session, &request, 0) <= 0)
            break;
        status = act(run, &request);
        cli_session_done(run->session);
    }
    return status;
}

static void show_progress(const struct run *run, uint64_t now)
{
    const struct recorder *recorder = run->recorder;
    char extra[100] = "";

    if (recorder->storing.hangs.limit)
        snprintf(extra, sizeof extra, ", hangs: %s",
                 hpci_format_grouped(recorder->storing.hangs.count).text);
    else if (recorder->lost)
        snprintf(extra, sizeof extra, ", %s lost", hpci_format_grouped(recorder->lost).text);
    cli_status_progress("%llu s, %s samples%s, %s written",
                        (unsigned long long)((now - run->started) / HPCI_SECOND),
                        hpci_format_grouped(recorder->emitted).text, extra,
                        hpci_format_bytes((double)writer_size(recorder->writer)).text);
}

/* `now` is from before the requests were served, so no earlier heartbeat is still waiting. */
static int tick(struct run *run, uint64_t now)
{
    struct recorder *recorder = run->recorder;

    run->next_tick = now + TICK_MS * HPCI_MILLISECOND;
    if (recorder->storing.hangs.limit)
        hangs_tick(&recorder->storing.hangs, now);
    recorder_tidy(recorder, run->source, run->self);
    if (!run->options->window_ns)
        state_duration(run, hpci_now());
    /* A short command's output is not disturbed at all. */
    if (!run->options->quiet && now - run->started >= HPCI_SECOND)
        show_progress(run, now);
    return writer_tick(recorder->writer);
}

static int turn(struct run *run, struct pollfd *watched, nfds_t count)
{
    poll(watched, count, MIN(POLL_MS, run->recorder->timeline.poll_ms));
    uint64_t now = hpci_now();
    int status = serve_requests(run);

    if (status < 0 || run->finished)
        return status;
    status = poll_source(run);
    return status >= 0 && now >= run->next_tick ? tick(run, now) : status;
}

int run_record(struct run *run)
{
    struct pollfd watched[] = {
        {.fd = cli_session_fd(run->session), .events = POLLIN},
        {.fd = run->source->fd ? run->source->fd(run->self) : -1, .events = POLLIN},
        {.fd = run->companion_self ? run->companion->fd(run->companion_self) : -1,
         .events = POLLIN},
    };
    char cause[HPCI_ERROR_SIZE];
    int status = 0;

    while (status >= 0 && !run->finished) {
        if (run->on_turn)
            run->on_turn(run->context);
        status = turn(run, watched, HPCI_COUNT_OF(watched));
    }
    cli_status_clear();
    if (run->finished)
        return status;
    snprintf(cause, sizeof cause, "%s", hpc_last_error());
    finish(run);
    return hpci_fail(-status, "%s", cause);
}

void run_release_source(struct run *run)
{
    if (run->self)
        run->source->destroy(run->self);
    if (run->companion_self)
        run->companion->destroy(run->companion_self);
    run->self = run->companion_self = NULL;
}
