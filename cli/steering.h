/* Turns what programs and the user ask for into the starts and stops that a tool must make. */
#ifndef CLI_STEERING_H
#define CLI_STEERING_H

#include "cli/spans.h"

#include <hpc/listener.h>
#include <stdbool.h>

struct cli_steering {
    struct cli_spans spans; /* what is wanted */
    bool delayed;           /* nothing is measured meanwhile */
    bool measuring;         /* what the tool has been told */
    char label[HPC_LABEL_MAX + 1];
};

int cli_steering_init(struct cli_steering *steering, bool paused, bool delayed);

/* Takes a start, stop or toggle, and returns the answer for its sender. */
int cli_steering_obey(struct cli_steering *steering, const struct hpc_request *request);

/* A toggle from a key or a signal. */
void cli_steering_toggle(struct cli_steering *steering);

/* Whether the tool has been told all that is wanted. */
bool cli_steering_is_settled(const struct cli_steering *steering);

/* Takes one step towards that: flips `measuring`, and for a start sets `label`. */
void cli_steering_step(struct cli_steering *steering);

void cli_steering_free(struct cli_steering *steering);

#endif
