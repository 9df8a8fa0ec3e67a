/* shikari's commands. */
#ifndef SHIKARI_COMMANDS_TABLE_H
#define SHIKARI_COMMANDS_TABLE_H

struct command {
    const char *name;
    int (*run)(int argc, char **argv); /* argv[0] is the name; returns the exit status */
    const char *summary;
};

/* In the order of the help; ends with a NULL name. */
extern const struct command commands[];

#endif
