/* The command line of shikari record. */
#ifndef SHIKARI_RECORD_OPTIONS_H
#define SHIKARI_RECORD_OPTIONS_H

#include "base/buffer.h"
#include "cli/options.h"
#include "cli/simulate.h"

#include <stddef.h>

/* Zero and NULL mean "not given". The strings point into argv. */
struct record_options {
    struct cli_options shared;
    struct hpci_buffer events, shortcuts; /* the values of each -e and -s, joined by commas */
    struct hpci_buffer classes;           /* and of each --classes */
    const char *preset;
    const char *presets_file;
    uint64_t period;
    uint32_t frequency;
    size_t stack_bytes, buffer_bytes;
    uint64_t window_ns, hang_ns;
    enum cli_simulation simulation;
    const char *model;
    bool addresses;
    size_t leak_contents;
    bool thread_states, no_regions;
    bool jit;
    bool is_live; /* for shikari top */
    bool quiet;
    bool list_presets;
    bool help;
};

int record_options_parse(struct record_options *options, int argc, char **argv);
/* The same for shikari top, whose target is the machine unless one is named. */
int record_options_parse_live(struct record_options *options, int argc, char **argv);
/* Whether -p, -t, -a, -C or -G gives the target, and not a command alone. */
bool record_options_name_target(const struct record_options *options);
/* Whether the target is only some of the CPUs, on which a thread's states cannot be followed. */
bool record_options_choose_cpus(const struct record_options *options);
void record_options_free(struct record_options *options);

extern const char record_help[];

#endif
