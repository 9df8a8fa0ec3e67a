#include "monster/windows/watch.h"

#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/deadline.h"
#include "cli/exit.h"
#include "cli/session.h"
#include "monster/run/request.h"
#include "monster/windows/redraws.h"
#include "monster/windows/tables.h"

#define NEVER UINT64_MAX
/* A program's windows go with it, so inventories are taken all along: soon after a change, and
 * then at twice the pause each time. */
#define FIRST_PAUSE_NS (10 * HPCI_MILLISECOND)
#define LONGEST_PAUSE_NS HPCI_SECOND

struct watch {
    const struct windows_request *request;
    struct server *server;
    struct stream *stream;
    enum format format;
    struct owners owners;
    struct redraws redraws;
    struct row_writer rows;
    inventory found; /* the last that was not empty */
    uint64_t bytes;  /* at the last inventory */
    uint64_t started;
    struct redraw_row at_start, at_row; /* totals */
    uint64_t next_row, next_flash, next_inventory, pause;
};

/* An inventory that a client's end has cut short is dropped. */
static void follow_windows(struct watch *watch)
{
    inventory found = {0};

    owners_update(&watch->owners);
    inventory_take(&found, &watch->owners, flash_needs_buffers(watch->redraws.flash));

    const bool is_whole = !owners_update(&watch->owners);

    if (is_whole)
        watch->bytes = inventory_bytes(&found);
    if (is_whole && found.count) {
        redraws_follow(&watch->redraws, &found);
        HPCI_ARRAY_FREE(&watch->found);
        watch->found = found;
    } else {
        HPCI_ARRAY_FREE(&found);
    }
    watch->pause = MIN(2 * watch->pause, LONGEST_PAUSE_NS);
    watch->next_inventory = hpci_now() + watch->pause;
}

/* Reads the socket once, so that a flood of events cannot keep a deadline waiting. */
static void take_events(struct watch *watch)
{
    xcb_connection_t *connection = watch->server->connection;

    for (xcb_generic_event_t *event = xcb_poll_for_event(connection); event;
         event = xcb_poll_for_queued_event(connection)) {
        redraws_take_event(&watch->redraws, event);
        free(event);
    }
    if (watch->redraws.has_changed) {
        watch->redraws.has_changed = false;
        watch->pause = FIRST_PAUSE_NS / 2;
        watch->next_inventory = MIN(watch->next_inventory, hpci_now() + watch->pause);
    }
}

static struct redraw_row totals(const struct watch *watch)
{
    return (struct redraw_row){.time_ns = hpci_now() - watch->started,
                               .redraws = watch->redraws.count,
                               .pixels = watch->redraws.pixels,
                               .bytes = watch->bytes,
                               .server_ns = server_cpu_time(watch->server)};
}

static struct redraw_row since(const struct redraw_row *before, struct redraw_row now)
{
    now.length_ns = now.time_ns - before->time_ns;
    now.redraws -= before->redraws;
    now.pixels -= before->pixels;
    now.server_ns -= before->server_ns;
    return now;
}

/* A row that would end with -d is left to the end of the run, so that no empty one follows. */
static void schedule_row(struct watch *watch)
{
    const uint64_t interval = watch->request->interval_ns;
    const uint64_t end = interval ? (watch->at_row.time_ns / interval + 1) * interval : 0;

    watch->next_row =
        end && end != watch->request->session.duration_ns ? watch->started + end : NEVER;
}

/* The inventory's replies come after every event so far. */
static void end_row(struct watch *watch)
{
    follow_windows(watch);
    take_events(watch);

    const struct redraw_row now = totals(watch), row = since(&watch->at_row, now);

    if (watch->request->has_rows)
        tables_add_row(&watch->rows, &row);
    watch->at_row = now;
    schedule_row(watch);
}

static int check_server(const struct watch *watch)
{
    if (xcb_connection_has_error(watch->server->connection))
        return hpci_fail(ECONNRESET, "the X server has closed the connection");
    return 0;
}

static int take_turn(struct watch *watch, int session_fd)
{
    xcb_connection_t *connection = watch->server->connection;
    struct pollfd inputs[] = {{.fd = xcb_get_file_descriptor(connection), .events = POLLIN},
                              {.fd = session_fd, .events = POLLIN}};

    xcb_flush(connection);
    take_events(watch);
    poll(inputs, HPCI_COUNT_OF(inputs),
         hpci_ms_until(MIN(MIN(watch->next_row, watch->next_flash), watch->next_inventory)));
    take_events(watch);
    if (hpci_now() >= watch->next_row)
        end_row(watch);
    else if (hpci_now() >= watch->next_inventory)
        follow_windows(watch);
    if (hpci_now() >= watch->next_flash) {
        flash_update(watch->redraws.flash);
        watch->next_flash = hpci_now() + FLASH_UPDATE_NS;
    }
    return check_server(watch) < 0 ? -errno : stream_flush(watch->stream);
}

static void start(struct watch *watch)
{
    redraws_start(&watch->redraws);
    watch->pause = LONGEST_PAUSE_NS;
    follow_windows(watch);
    server_sync(watch->server);
    watch->started = hpci_now();
    watch->at_start = watch->at_row = totals(watch);
    watch->at_start.time_ns = watch->at_row.time_ns = 0;
    schedule_row(watch);
    watch->next_flash = watch->redraws.flash ? watch->started : NEVER;
}

static void count_until_end(struct watch *watch, struct cli_session *session)
{
    struct cli_request request = {0};

    if (watch->request->has_rows)
        tables_begin_rows(&watch->rows, watch->stream, watch->format);
    while (request.kind != CLI_FINISH) {
        if (take_turn(watch, cli_session_fd(session)) < 0) {
            cli_session_fail(session);
            break;
        }
        while (cli_session_next(session, &request, 0) > 0 && request.kind != CLI_FINISH)
            cli_session_done(session);
    }
    end_row(watch);
    if (watch->request->has_rows)
        row_writer_end(&watch->rows);
}

static void write_note(const struct watch *watch, const char *note)
{
    if (watch->format == FORMAT_TABLE && !watch->stream->owns_fd)
        stream_paragraph(watch->stream, "Note: %s.", note);
    else
        say("%s", note);
}

static void write_notes(const struct watch *watch)
{
    if (!watch->found.count)
        write_note(watch, "the target had no window or pixmap on this display; a program that "
                          "hands its work to a running one needs -p for that one");
    if (watch->server->is_xwayland)
        write_note(watch, "this is Xwayland: windows that use Wayland directly are not seen, and "
                          "server-time leaves out the compositor");
    if (watch->redraws.has_missed)
        write_note(watch, "a window was shown before monster could watch it, so its first redraws "
                          "are missing");
}

static void write_results(struct watch *watch, const struct cli_session *session)
{
    const struct redraw_row whole = since(&watch->at_start, watch->at_row);
    const bool has_rows = watch->request->has_rows;

    redraws_fill_in(&watch->redraws, &watch->found);
    if (has_rows && watch->format == FORMAT_TABLE)
        hpci_buffer_char(&watch->stream->text, '\n');
    if (!has_rows || watch->format == FORMAT_TABLE)
        tables_write_list(watch->stream, watch->format, &watch->found, &whole);
    write_notes(watch);
    if (cli_session_note(session))
        write_note(watch, cli_session_note(session));
    stream_flush(watch->stream);
}

static int count_redraws(struct watch *watch)
{
    struct cli_session *session =
        cli_session_open(&(struct cli_session_opts){.options = &watch->request->session});

    if (!session)
        return report_failure();
    watch->owners.target = cli_session_target(session);
    start(watch);
    if (cli_session_launch(session) < 0) {
        report_failure();
    } else {
        count_until_end(watch, session);
        write_results(watch, session);
    }
    if (watch->redraws.flash)
        flash_close(watch->redraws.flash);
    if (check_server(watch) < 0) {
        report_failure();
        cli_session_fail(session);
    }
    /* The command may run on, and the server would keep every event that we no longer read. */
    server_close(watch->server);
    return cli_session_close(session);
}

static int list_now(struct watch *watch)
{
    hpc_target *target = cli_options_open_target(&watch->request->session, NULL);

    if (!target)
        return report_failure();
    watch->owners.target = target;
    owners_update(&watch->owners);
    inventory_take(&watch->found, &watch->owners, false);
    hpc_target_close(target);
    if (check_server(watch) < 0)
        return report_failure();
    tables_write_list(watch->stream, watch->format, &watch->found, NULL);
    write_notes(watch);
    return 0;
}

static int watch_on(const struct windows_request *request, struct server *server,
                    struct flash *flash)
{
    const struct cli_options *options = &request->session;
    struct stream stream;
    struct watch watch = {.request = request,
                          .server = server,
                          .stream = &stream,
                          .format = request->format,
                          .owners = {.server = server},
                          .redraws = {.owners = &watch.owners, .flash = flash}};

    if (stream_open(&stream, options->output, options->command ? STDERR_FILENO : STDOUT_FILENO) < 0)
        return report_failure();
    /* The server would hold every event for as long as a stopped terminal held monster. */
    stream_detach(&stream);

    const bool counts = options->command || options->duration_ns || request->has_rows || flash;
    const int status = counts ? count_redraws(&watch) : list_now(&watch);

    redraws_free(&watch.redraws);
    owners_free(&watch.owners);
    HPCI_ARRAY_FREE(&watch.found);
    return stream_close(&stream) < 0 ? report_failure() : status;
}

int windows_watch(const struct windows_request *request)
{
    struct server server;
    struct flash flash;
    const int status =
        server_open(&server) < 0 || (request->flashes && flash_open(&flash, &server) < 0)
            ? report_failure()
            : watch_on(request, &server, request->flashes ? &flash : NULL);

    server_close(&server);
    return status;
}
