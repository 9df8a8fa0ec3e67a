/* What every command that reads a recording shares: -i, -o, --weight, mining, filters, names.
 *
 *     struct reading reading;
 *     int status = reading_parse(&reading, &command, argc, argv);
 *     if (status != READING_GO_ON)
 *         return status;
 *     int error = reading_open(&reading);
 *     if (!error)
 *         error = show(&reading.mined, reading.out);
 *     return reading_close(&reading, error);
 */
#ifndef SHIKARI_READ_VIEWS_READING_H
#define SHIKARI_READ_VIEWS_READING_H

#include "shikari/read/analyze/mining.h"
#include "shikari/read/analyze/profile.h"

#include <getopt.h>
#include <stdio.h>

enum {
    READING_GO_ON = -1
};

/* A command's own options. Their codes are below 1000; -i, -o and -h are taken. */
struct reading_command {
    const char *name;             /* "export" */
    const char *help;             /* opens with examples; two lines on shared options follow it */
    const char *short_options;    /* as for getopt, or NULL */
    const struct option *options; /* ends with a zero entry; or NULL */
    /* Returns 0, or hpci_fail(...). */
    int (*take_option)(void *context, int code, const char *argument);
    void *context;
    int max_operands;    /* below 2, the recording may come before them, in place of -i */
    bool shows_formulas; /* takes -s, and mines all weights: see analyze/formulas.h */
    bool shows_objects;  /* takes --by object, which sets `ending` */
    bool does_not_mine;  /* leaves the shared options out of the help */
};

struct reading {
    const char *command;
    const char *input;  /* -i; "shikari.data" by default */
    const char *output; /* -o; NULL or "-" for standard output */
    char **operands;
    int operand_count;
    struct profile_options names;
    struct mining mining;
    const char *group;   /* what the command will group by, or NULL */
    const char *ending;  /* the detail, such as the object, in which each stack is to end */
    bool uses_jit_names; /* for output that people read, or by --jit-names */

    /* Set by reading_open. */
    struct recording recording;
    struct mined mined;
    FILE *out;
};

/* argv[0] is the command's name; under "size" the inputs are binaries. Returns READING_GO_ON, or
 * the exit status after --help or a mistake, which it has reported. */
int reading_parse(struct reading *reading, const struct reading_command *command, int argc,
                  char **argv);

/* For `shikari help mining`. */
extern const char reading_mining_help[];

/* Reads the input, mines it and opens the output. Returns 0 or a negative errno. */
int reading_open(struct reading *reading);

/* Adds the details that no file holds, if the group or a --where names one. reading_open does it.
 */
int reading_add_details(const struct reading *reading, struct recording *recording);

/* Applies analyze/jit_names.h to all the inputs or to none. reading_open does it. */
void reading_choose_jit_names(const struct reading *reading, struct recording *recordings,
                              size_t count);

/* Applies --at, and chooses the weight that a question about leaks implies. reading_open does it.
 * `index` is 1 for the second of two recordings, and otherwise 0. */
int reading_prepare_heap(const struct reading *reading, struct recording *recording, size_t index);

/* For a command whose operands are its inputs: refuses -i. */
int reading_take_only_operands(struct reading *reading);

/* Refuses an output that is one of the inputs. */
int reading_check_output(const struct reading *reading, const char *path);

/* The last step of reading_open, for a command that reads its inputs itself. */
int reading_open_output(struct reading *reading);

/* Says so if the recording is damaged. Returns whether it is. */
bool reading_tell_damage(const struct recording *recording, const char *path);

/* Prints lost samples, cut stacks and the like to stderr, for output that has no place for them. */
void reading_warn(const struct reading *reading);

/* Reports hpc_last_error() if `error` is negative, checks that the output was written, frees
 * everything and returns the exit status: 0, 3 for a damaged file (with a message) or 125. */
int reading_close(struct reading *reading, int error);

#endif
