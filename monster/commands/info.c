/* monster info: the machine, and what this user can measure on it. */
#include "monster/info/info.h"

#include "base/array.h"
#include "cli/exit.h"
#include "cli/syntax.h"
#include "monster/commands/commands.h"
#include "monster/info/listing.h"

#include <hpc/events.h>
#include <string.h>

static const char help[] =
    "  monster info\n"
    "  monster info --format json\n"
    "\n"
    "Usage: monster info [--format table|json]\n"
    "\n"
    "Describes the processor, its caches and its PMUs. Then it tries each kind of\n"
    "measuring, and gives the cause and the smallest cure for those that fail.\n";

static const struct trial {
    const char *key;
    const char *title;
    enum hpc_ability ability;
    const char *shortcut; /* tried instead, if there is one */
} trials[] = {
    {"software", "software events of your own programs", HPC_CAN_COUNT, NULL},
    {"hardware", "the CPU's hardware counters", HPC_CAN_COUNT_CPU, NULL},
    {"simulated", "simulated counters (--simulate)", HPC_CAN_SIMULATE, NULL},
    {"kernel", "time in the kernel", HPC_CAN_COUNT_KERNEL, NULL},
    {"machine", "whole CPUs and cgroups (-a, -C, -G)", HPC_CAN_COUNT_MACHINE, NULL},
    {"other_users", "other users' processes", HPC_CAN_COUNT_OTHERS, NULL},
    {.key = "bandwidth", .title = "memory bandwidth", .shortcut = "bandwidth"},
    {.key = "power", .title = "energy and power", .shortcut = "power"},
    {"tracepoints", "tracepoints", HPC_CAN_TRACE, NULL},
    {"kernel_symbols", "kernel functions by name", HPC_CAN_NAME_KERNEL, NULL},
};

static void try_abilities(struct ability *abilities)
{
    hpc_catalog *const catalog = hpc_catalog_open(NULL, NULL);

    if (!catalog)
        die_with_last_error();
    for (size_t i = 0; i < HPCI_COUNT_OF(trials); i++) {
        const int status = trials[i].shortcut ? hpc_catalog_check(catalog, trials[i].shortcut)
                                              : hpc_machine_check(trials[i].ability);
        abilities[i] = (struct ability){trials[i].key, trials[i].title,
                                        status < 0 ? must(strdup(listing_cause())) : NULL};
    }
    hpc_catalog_close(catalog);
}

static void write_info(struct hpci_buffer *out, bool json)
{
    struct ability abilities[HPCI_COUNT_OF(trials)];
    const struct info info = {hpc_machine_describe(), abilities, HPCI_COUNT_OF(abilities)};

    if (!info.machine)
        die_with_last_error();
    try_abilities(abilities);
    (json ? info_write_json : info_write_text)(out, &info);
    for (size_t i = 0; i < HPCI_COUNT_OF(abilities); i++)
        free(abilities[i].obstacle);
    hpc_machine_free(info.machine);
}

int monster_info(int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static const struct cli_syntax syntax = {"monster info", ":h", options, NULL};
    struct hpci_buffer out = {0};
    bool json = false;

    optind = 0;
    for (int64_t key; (key = or_die(cli_next_option(&syntax, argc, argv))) != 0;) {
        if (key == 'h') {
            hpci_buffer_text(&out, help);
            return listing_finish(&out);
        }
        json = listing_wants_json(optarg);
    }
    if (optind < argc)
        die("info takes no argument; to search events, use `monster list %s`", argv[optind]);
    write_info(&out, json);
    return listing_finish(&out);
}
