/* The catalogue of events and shortcuts.
 *
 * Events are spelt as perf spells them (cycles, cycles:u, r01c2, cpu/event=0xc0/, msr/tsc/,
 * sched:sched_switch, mem:0x401000:x), or as libpfm and the vendors do (MEM_LOAD_RETIRED.L3_MISS).
 *
 * Shortcuts are named formulas. The user's own come from $XDG_CONFIG_HOME/libhpc/shortcuts and
 * from the file that HPC_SHORTCUTS names, and shadow the built-in ones. */
#ifndef HPC_EVENTS_H
#define HPC_EVENTS_H

#include <hpc/common.h>
#include <hpc/counters.h>

/* A search of the names that this machine knows. */
typedef struct hpc_catalog hpc_catalog;

/* Where a name comes from. */
enum hpc_entry_kind {
    HPC_ENTRY_SHORTCUT,
    HPC_ENTRY_SET,      /* several shortcuts under one name */
    HPC_ENTRY_HARDWARE, /* a CPU event with the same name on every family */
    HPC_ENTRY_SOFTWARE,
    HPC_ENTRY_OS,     /* kept by the operating system: needs no PMU or privilege */
    HPC_ENTRY_PMU,    /* named in sysfs */
    HPC_ENTRY_VENDOR, /* named by libpfm, by PAPI or by an import */
    HPC_ENTRY_TRACEPOINT,
};

/* One event or shortcut. No text is NULL; what does not apply is "". */
struct hpc_entry {
    const char *name; /* as hpc_counters_open() takes it */
    const char *description;
    const char *unit;
    const char *formula; /* a shortcut's formula on this machine, or a set's members */
    uint32_t kind;       /* enum hpc_entry_kind */
};

/* The options of hpc_catalog_open(). */
struct hpc_catalog_opts {
    size_t size;
    const char *shortcut_file; /* read in addition to the user's usual shortcut files */
    uint64_t flags; /* 0, or HPC_COUNTERS_SIMULATE for the names as the simulator knows them */
};

/* Lists the entries whose name or description contains `pattern`, in any letter case; a pattern
 * with * or ? must match the whole name, and NULL matches all. It opens no counter. Any thread or
 * forked child may call it. */
HPC_API hpc_catalog *hpc_catalog_open(const char *pattern, const struct hpc_catalog_opts *opts);

/* The next entry, in order of kind, or NULL after the last. It is valid until the catalogue is
 * closed. One thread at a time may call it, also in a forked child. */
HPC_API const struct hpc_entry *hpc_catalog_next(hpc_catalog *catalog);

/* Really opens, and closes again, all that `what` needs (a list, as for hpc_counters_open()): on
 * the calling thread, or on the machine for events that count only there. Returns the
 * hpc_value_flag bits that its values would carry (user only, machine-wide, simulated), or a
 * negative errno with the cause and the cure in hpc_last_error(). One thread at a time may call it,
 * also in a forked child. */
HPC_API int hpc_catalog_check(hpc_catalog *catalog, const char *what);

/* Frees the catalogue and its entries. NULL is ignored. No other thread may still be using it; a
 * forked child frees only its own copy. */
HPC_API void hpc_catalog_close(hpc_catalog *catalog);

#endif
