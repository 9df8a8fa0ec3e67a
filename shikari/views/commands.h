/* The commands that print views. argv[0] is the command's name; each returns the exit status. */
#ifndef SHIKARI_VIEWS_COMMANDS_H
#define SHIKARI_VIEWS_COMMANDS_H

/* In the first line of JSON output. */
enum {
    VIEWS_JSON_VERSION = 1
};

int shikari_report(int argc, char **argv);
int shikari_compare(int argc, char **argv);
int shikari_merge(int argc, char **argv);

#endif
