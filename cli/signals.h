/* The signals that steer a session, as a stream. Handlers rather than a signalfd, so that they
 * work whichever threads exist already. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include <stdbool.h>

struct cli_signal {
    int number;
    bool from_terminal; /* then the command got it too */
};

/* Returns a descriptor that polls readable while signals wait, or a negative errno. Call it after
 * the command is forked, so that the command ignores what the tool's parent meant it to. */
int cli_signals_open(void);

bool cli_signals_next(struct cli_signal *signal);

/* The last signal since the open that asked for the end, whether or not it was taken; or 0. */
int cli_signals_ending(void);

/* Makes the descriptor readable. */
void cli_signals_wake(void);

void cli_signals_close(void);

#endif
