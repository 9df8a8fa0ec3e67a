/* Reading a command line's options, the same way in every command of both tools. */
#ifndef CLI_SYNTAX_H
#define CLI_SYNTAX_H

#include <getopt.h>

/* A word that users bring from elsewhere, and what to say to it. */
struct cli_habit {
    const char *word;
    const char *advice;
};

struct cli_syntax {
    const char *command;            /* "shikari record" */
    const char *letters;            /* as for getopt, with ":" first, after any "+" */
    const struct option *options;   /* ends with a zero entry */
    const struct cli_habit *habits; /* likewise; or NULL */
};

/* As getopt_long, from optind = 0 on. Returns an option's key, 0 after the last, or -EINVAL with
 * the cause in hpc_last_error(). An abbreviation is refused, since a later option could take it
 * away.
 * `--list-options` prints the long ones for the shell's completion, and exits. */
int cli_next_option(const struct cli_syntax *syntax, int argc, char **argv);

/* The advice for a word, or NULL. */
const char *cli_habit_advice(const struct cli_habit *habits, const char *word);

#endif
