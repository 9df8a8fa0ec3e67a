/* Single keys from the terminal. Its settings come back at the close, at exit, on Ctrl-Z, on a
 * crash and after SIGKILL. Start other threads with hpci_thread_start(): two threads in the
 * handlers of Ctrl-Z and `fg` at once could save the changed settings as those to come back to. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <stdbool.h>

/* Returns a descriptor to watch edge-triggered, or -1 if there is no terminal. */
int cli_terminal_open(void);

/* Takes one key; -1 if there is none. */
int cli_terminal_key(void);

void cli_terminal_close(void);

/* False while the shell or another job has the terminal `fd`. */
bool cli_terminal_is_ours(int fd);

#endif
