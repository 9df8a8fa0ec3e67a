/* The status line: the last line of the terminal, redrawn in place. It holds the hotkey's state
 * and the tool's progress. Where stderr is no terminal it is never drawn. Any thread may call. */
#ifndef CLI_STATUS_H
#define CLI_STATUS_H

/* Shows progress, such as "12,000 samples". Redraws at most ten times a second. */
void cli_status_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Shows the session's state before the progress; "" for none. Redraws at once. */
void cli_status_state(const char *state);

/* Bracket any other writing to the terminal with these two. They nest. */
void cli_status_hide(void);
void cli_status_show(void);

/* Erases the line and forgets its text. */
void cli_status_clear(void);

#endif
