/* A key that reaches the tool under X11, whichever window has the focus. */
#ifndef CLI_GLOBAL_KEY_H
#define CLI_GLOBAL_KEY_H

#include <stdbool.h>

struct cli_global_key;

/* NULL on failure. errno is then ENXIO if there is no X11 to try: no display, or no xcb. */
struct cli_global_key *cli_global_key_open(const char *name);

/* Watch it edge-triggered: it stays readable once the server has gone. */
int cli_global_key_fd(const struct cli_global_key *key);

/* Takes one press, if there is one. A key that is held down counts once. */
bool cli_global_key_pressed(struct cli_global_key *key);

void cli_global_key_close(struct cli_global_key *key);

#endif
