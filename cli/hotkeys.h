/* --hotkey: the terminal's keys, the global key, and the status line that explains them. */
#ifndef CLI_HOTKEYS_H
#define CLI_HOTKEYS_H

#include <stdbool.h>

enum cli_hotkey {
    CLI_HOTKEY_NONE,
    CLI_HOTKEY_TOGGLE,
    CLI_HOTKEY_QUIT,
};

/* All zero is closed, and every call then does nothing. */
struct cli_hotkeys {
    bool has_terminal;
    struct cli_global_key *global;
    const char *global_name;
};

/* Adds their descriptors to `epoll`. `global_name` is NULL for the default, which may be missing
 * so long as there is a terminal. */
int cli_hotkeys_open(struct cli_hotkeys *hotkeys, const char *global_name, int epoll);

enum cli_hotkey cli_hotkeys_next(struct cli_hotkeys *hotkeys);

/* `label` is NULL while paused. */
void cli_hotkeys_show(const struct cli_hotkeys *hotkeys, const char *label);

void cli_hotkeys_close(struct cli_hotkeys *hotkeys);

#endif
