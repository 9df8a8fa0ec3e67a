#include "cli/steering.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

int cli_steering_init(struct cli_steering *steering, bool paused, bool delayed)
{
    *steering = (struct cli_steering){.delayed = delayed, .measuring = !paused && !delayed};
    return paused ? 0 : cli_spans_start(&steering->spans, 0, 0, "");
}

static const char *wanted_label(const struct cli_steering *steering)
{
    return steering->delayed ? NULL : cli_spans_label(&steering->spans);
}

/* What the user asks for overrides the program's spans, and a start cuts the delay short. */
static int obey_user(struct cli_steering *steering, enum hpc_request_kind kind, const char *label)
{
    if (kind == HPC_REQUEST_STOP || (kind == HPC_REQUEST_TOGGLE && wanted_label(steering))) {
        cli_spans_stop(&steering->spans, 0, 0);
        return 0;
    }
    steering->delayed = false;
    return cli_spans_start(&steering->spans, 0, 0, label);
}

int cli_steering_obey(struct cli_steering *steering, const struct hpc_request *request)
{
    if (request->from_control)
        return obey_user(steering, request->kind, request->label);
    if (request->kind == HPC_REQUEST_STOP) {
        cli_spans_stop(&steering->spans, request->pid, request->tid);
        return 0;
    }
    int result = cli_spans_start(&steering->spans, request->pid, request->tid, request->label);
    return result == 0 && steering->delayed ? -EAGAIN : result;
}

void cli_steering_toggle(struct cli_steering *steering)
{
    obey_user(steering, HPC_REQUEST_TOGGLE, "");
}

bool cli_steering_is_settled(const struct cli_steering *steering)
{
    const char *wanted = wanted_label(steering);
    return steering->measuring ? wanted && strcmp(wanted, steering->label) == 0 : !wanted;
}

void cli_steering_step(struct cli_steering *steering)
{
    const char *wanted = wanted_label(steering);
    steering->measuring = !steering->measuring && wanted;
    if (steering->measuring)
        snprintf(steering->label, sizeof steering->label, "%s", wanted);
}

void cli_steering_free(struct cli_steering *steering)
{
    cli_spans_free(&steering->spans);
}
