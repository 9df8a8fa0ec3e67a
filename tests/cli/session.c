#include "cli/session.h"
#include "base/clock.h"
#include "cli/key_name.h"
#include "cli/spans.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <signal.h>

TEST(overlapping_spans_run_until_the_last_stop)
{
    struct cli_spans spans = {0};
    cli_spans_start(&spans, 1, 1, "a");
    cli_spans_start(&spans, 1, 2, "b");
    cli_spans_start(&spans, 1, 3, "c");
    cli_spans_stop(&spans, 1, 3);
    ck_assert_str_eq(cli_spans_label(&spans), "b");
    cli_spans_stop(&spans, 9, 9); /* has none, so ends the oldest */
    ck_assert_str_eq(cli_spans_label(&spans), "b");
    cli_spans_stop(&spans, 1, 2);
    ck_assert_ptr_null(cli_spans_label(&spans));
    cli_spans_stop(&spans, 1, 2);
    cli_spans_start(&spans, 1, 1, "again");
    ck_assert_str_eq(cli_spans_label(&spans), "again");
    cli_spans_free(&spans);
}

TEST(user_and_program_override_each_other)
{
    struct cli_spans spans = {0};
    cli_spans_start(&spans, 0, 0, "");
    cli_spans_start(&spans, 1, 1, "a");
    cli_spans_stop(&spans, 1, 1);
    ck_assert_ptr_null(cli_spans_label(&spans));
    for (int i = 0; i < CLI_MAX_SPANS + 10; i++)
        cli_spans_start(&spans, 1, 1, "a");
    ck_assert_uint_eq(spans.open.count, CLI_MAX_SPANS);
    cli_spans_stop(&spans, 0, 0);
    ck_assert_ptr_null(cli_spans_label(&spans));
    cli_spans_free(&spans);
}

TEST(key_names_parse_as_people_type_them)
{
    struct cli_key key;
    ASSERT_OK(cli_key_parse("Ctrl + ALT-P", &key));
    ck_assert(key.keysym == 'p' && key.modifiers == 12);
    ASSERT_OK(cli_key_parse("super+f12", &key));
    ck_assert(key.keysym == 0xffc9 && key.modifiers == 64);
    const char *const wrong[] = {"", "ctrl+", "ctrl", "F25", "p+ctrl", "hyper+p"};
    for (size_t i = 0; i < HPCI_COUNT_OF(wrong); i++)
        ck_assert_int_eq(cli_key_parse(wrong[i], &key), -EINVAL);
}

static struct cli_session *launch(struct cli_options options)
{
    struct cli_session *session = cli_session_open(&(struct cli_session_opts){.options = &options});
    ck_assert_msg(session, "%s", hpc_last_error());
    ASSERT_OK(cli_session_launch(session));
    return session;
}

static uint64_t expect(struct cli_session *session, enum cli_request_kind kind)
{
    struct cli_request request;
    ck_assert_int_eq(cli_session_next(session, &request, 60000), 1);
    ck_assert_int_eq(request.kind, kind);
    cli_session_done(session);
    return request.time_ns;
}

static const char *const sleeper[] = {"sleep", "100", NULL};

TEST(duration_runs_from_the_end_of_the_delay)
{
    const uint64_t start = hpci_now();
    struct cli_session *session =
        launch((struct cli_options){.command = sleeper,
                                    .delay_ns = 30 * HPCI_MILLISECOND,
                                    .duration_ns = 40 * HPCI_MILLISECOND});
    ck_assert(cli_session_paused(session));
    ck_assert_uint_ge(expect(session, CLI_START) - start, 30 * HPCI_MILLISECOND);
    ck_assert_uint_ge(expect(session, CLI_FINISH) - start, 70 * HPCI_MILLISECOND);
    ck_assert_int_eq(hpc_target_exit(cli_session_target(session))->signal, SIGTERM);
    ck_assert(!cli_session_interrupted(session));
    ck_assert_int_eq(cli_session_close(session), 0);
}

TEST(signals_toggle_and_end_each_of_several_sessions)
{
    for (int run = 0; run < 2; run++) {
        struct cli_session *session =
            launch((struct cli_options){.command = sleeper, .paused = true});
        raise(SIGUSR1);
        raise(SIGUSR1);
        raise(SIGTERM);
        expect(session, CLI_START);
        expect(session, CLI_STOP);
        expect(session, CLI_FINISH);
        ck_assert(cli_session_interrupted(session));
        ck_assert_int_eq(cli_session_close(session), 128 + SIGTERM);
    }
}

TEST(a_failure_of_the_tool_lets_the_command_finish)
{
    const char *const command[] = {"sh", "-c", "sleep 0.1; exit 7", NULL};
    struct cli_session *session = launch((struct cli_options){.command = command});
    struct cli_request request;
    cli_session_fail(session);
    ck_assert_int_eq(cli_session_next(session, &request, -1), 1);
    ck_assert_int_eq(request.kind, CLI_FINISH);
    cli_session_done(session);
    ck_assert_int_eq(hpc_target_exit(cli_session_target(session))->status, 7);
    ck_assert_int_eq(cli_session_close(session), 125);
}
