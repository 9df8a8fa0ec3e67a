/* Names of keys, such as "ctrl+alt+p" or "F9", in the numbers of the X11 protocol. */
#ifndef CLI_KEY_NAME_H
#define CLI_KEY_NAME_H

#include <stdint.h>

#define CLI_DEFAULT_GLOBAL_KEY "ctrl+alt+p"

struct cli_key {
    uint32_t keysym; /* 0 for the name "none" */
    uint16_t modifiers;
};

/* Any letter case; parts are joined by + or -. */
int cli_key_parse(const char *text, struct cli_key *key);

#endif
