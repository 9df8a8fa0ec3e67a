/* monster list: searches the events and shortcuts, and tries each. */
#include "base/escape.h"
#include "base/intern.h"
#include "base/json.h"
#include "base/table.h"
#include "base/text.h"
#include "cli/exit.h"
#include "cli/syntax.h"
#include "monster/commands/commands.h"
#include "monster/info/listing.h"

#include <hpc/events.h>
#include <hpc/machine.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "  monster list              shortcuts and common events, and which work here\n"
    "  monster list cache        all whose name or description has that word\n"
    "  monster list 'sched:*'    all whose name matches\n"
    "\n"
    "Usage: monster list [OPTIONS] [PATTERN]\n"
    "\n"
    "Lists shortcuts and events. \"Available\" means that a real open succeeded.\n"
    "\n"
    "  -a, --all             also vendor events and tracepoints, as with a pattern\n"
    "  --available           only those that work here\n"
    "  --format table|json\n"
    "  --names               only the names, one a line, and none is tried\n"
    "  --simulate            as `monster --simulate` knows them\n"
    "  --shortcut-file FILE  read more shortcuts\n";

/* The kernel takes tens of milliseconds to close a tracepoint. */
enum {
    MOST_TRACEPOINTS_TRIED = 40
};

static const struct {
    const char *key;
    const char *title;
} kinds[] = {
    [HPC_ENTRY_SHORTCUT] = {"shortcut", "Shortcuts"},
    [HPC_ENTRY_SET] = {"set", "Sets"},
    [HPC_ENTRY_HARDWARE] = {"hardware", "Hardware events"},
    [HPC_ENTRY_SOFTWARE] = {"software", "Software events"},
    [HPC_ENTRY_OS] = {"os", "Operating-system counters"},
    [HPC_ENTRY_PMU] = {"pmu", "Events of this machine's PMUs"},
    [HPC_ENTRY_VENDOR] = {"vendor", "The vendor's events"},
    [HPC_ENTRY_TRACEPOINT] = {"tracepoint", "Tracepoints"},
};

struct row {
    const struct hpc_entry *entry;
    bool tried;
    int flags;    /* negative if it is not available */
    size_t cause; /* then its number among the causes */
};

struct list {
    const char *pattern;
    const char *shortcut_file;
    bool all;
    bool only_available;
    bool json;
    bool names;
    bool simulated;
    hpc_catalog *catalog;
    HPCI_ARRAY(struct row) rows;
    struct hpci_intern causes;
    size_t counts[HPCI_COUNT_OF(kinds)]; /* of the entries that match, shown or not */
    struct hpci_buffer out;
};

static bool is_shown(const struct list *list, enum hpc_entry_kind kind)
{
    return list->all || list->pattern || list->names || kind < HPC_ENTRY_VENDOR;
}

static void try_row(struct list *list, struct row *row)
{
    const bool default_set =
        row->entry->kind == HPC_ENTRY_SET && !strcmp(row->entry->name, "default");

    row->tried = !default_set && (row->entry->kind != HPC_ENTRY_TRACEPOINT ||
                                  list->counts[HPC_ENTRY_TRACEPOINT] <= MOST_TRACEPOINTS_TRIED);
    row->flags = row->tried ? hpc_catalog_check(list->catalog, row->entry->name) : 0;
    if (row->flags < 0)
        row->cause = or_die(hpci_intern_text(&list->causes, listing_cause()));
}

static void gather(struct list *list)
{
    const struct hpc_catalog_opts opts = {sizeof opts, list->shortcut_file,
                                          list->simulated ? HPC_COUNTERS_SIMULATE : 0};
    size_t kept = 0;

    list->catalog = hpc_catalog_open(list->pattern, &opts);
    if (!list->catalog)
        die_with_last_error();
    for (const struct hpc_entry *entry; (entry = hpc_catalog_next(list->catalog));) {
        list->counts[entry->kind]++;
        if (is_shown(list, entry->kind))
            or_die(HPCI_PUSH(&list->rows, (struct row){.entry = entry}));
    }
    if (list->names && !list->only_available)
        return;
    HPCI_EACH(row, &list->rows) {
        try_row(list, row);
        if (!list->only_available || row->flags >= 0)
            list->rows.items[kept++] = *row;
    }
    list->rows.count = kept;
}

static void write_json_row(struct list *list, const struct row *row)
{
    struct hpci_buffer *const out = &list->out;

    hpci_json_object(out, NULL);
    hpci_json_string(out, "name", row->entry->name);
    hpci_json_string(out, "kind", kinds[row->entry->kind].key);
    hpci_json_string(out, "unit", row->entry->unit);
    hpci_json_string(out, "description", row->entry->description);
    hpci_json_string(out, "formula", *row->entry->formula ? row->entry->formula : NULL);
    if (row->tried)
        hpci_json_bool(out, "available", row->flags >= 0);
    else
        hpci_json_string(out, "available", NULL);
    hpci_json_string(out, "reason",
                     row->flags < 0 ? hpci_intern_get(&list->causes, row->cause) : NULL);
    hpci_json_bool(out, "user_only", row->flags > 0 && (row->flags & HPC_VALUE_USER_ONLY));
    hpci_json_bool(out, "machine_wide", row->flags > 0 && (row->flags & HPC_VALUE_MACHINE_WIDE));
    hpci_json_bool(out, "simulated", row->flags > 0 && (row->flags & HPC_VALUE_SIMULATED));
    hpci_json_object_end(out);
}

static void write_json(struct list *list)
{
    hpci_json_object(&list->out, NULL);
    hpci_json_string(&list->out, "format", "monster-list");
    hpci_json_integer(&list->out, "version", LISTING_JSON_VERSION);
    hpci_json_array(&list->out, "entries");
    HPCI_EACH(row, &list->rows)
        write_json_row(list, row);
    hpci_json_array_end(&list->out);
    hpci_json_object_end(&list->out);
    hpci_buffer_char(&list->out, '\n');
}

static const char *availability(const struct row *row)
{
    if (!row->tried)
        return "not tried";
    if (row->flags & HPC_VALUE_SIMULATED)
        return "simulated";
    if (row->flags & HPC_VALUE_USER_ONLY)
        return "user mode";
    return row->flags & HPC_VALUE_MACHINE_WIDE ? "machine-wide" : "yes";
}

static void add_table_row(struct hpci_table *table, const struct row *row)
{
    const struct hpc_entry *const entry = row->entry;

    hpci_table_cellf(table, "  %s", entry->name);
    if (row->flags < 0)
        hpci_table_cellf(table, "no [%zu]", row->cause + 1);
    else
        hpci_table_cell(table, availability(row));
    hpci_table_cell(table, entry->unit);
    if (*entry->description)
        hpci_table_cell(table, entry->description);
    for (int i = 0; i < 3 && *entry->description && *entry->formula; i++)
        hpci_table_cell(table, "");
    if (*entry->formula || !*entry->description)
        hpci_table_cellf(table, "%s%s", *entry->formula ? "= " : "", entry->formula);
}

static void write_kind(struct list *list, enum hpc_entry_kind kind)
{
    struct hpci_table table = {.width = hpci_terminal_width(STDOUT_FILENO),
                               .bold_titles = hpci_terminal_has_colour(STDOUT_FILENO)};
    bool any = false;

    hpci_table_column(&table, kinds[kind].title, HPCI_LEFT);
    hpci_table_column(&table, "available", HPCI_LEFT);
    hpci_table_column(&table, "unit", HPCI_LEFT);
    hpci_table_column(&table, "description", HPCI_LEFT_CUT);
    HPCI_EACH(row, &list->rows) {
        if (row->entry->kind == kind) {
            add_table_row(&table, row);
            any = true;
        }
    }
    if (any) {
        hpci_buffer_text(&list->out, list->out.size ? "\n" : "");
        or_die(hpci_table_render(&table, &list->out));
    }
    hpci_table_free(&table);
}

static void write_footnotes(struct list *list)
{
    const size_t vendor = list->counts[HPC_ENTRY_VENDOR];
    const size_t tracepoints = list->counts[HPC_ENTRY_TRACEPOINT];
    char lead[32];

    for (size_t i = 0; !list->only_available && i < list->causes.all.count; i++) {
        snprintf(lead, sizeof lead, "[%zu] ", i + 1);
        hpci_buffer_text(&list->out, i ? "" : "\n");
        listing_paragraph(&list->out, lead, hpci_intern_get(&list->causes, i));
    }
    if (!is_shown(list, HPC_ENTRY_VENDOR) && vendor + tracepoints)
        hpci_buffer_printf(&list->out, "\nA pattern, or --all, also finds %zu %s%s%s.\n",
                           vendor + tracepoints, vendor ? "vendor events" : "",
                           vendor && tracepoints ? " and " : "", tracepoints ? "tracepoints" : "");
    else if (tracepoints > MOST_TRACEPOINTS_TRIED)
        hpci_buffer_printf(&list->out, "\nTracepoints are tried when at most %d match.\n",
                           MOST_TRACEPOINTS_TRIED);
}

/* Trying the pattern as a name gives the nearest names; a glob may have met a hidden tracefs. */
static bool has_obstacle(const struct list *list)
{
    if (!list->pattern)
        return false;
    if (!strpbrk(list->pattern, "*?"))
        return hpc_catalog_check(list->catalog, list->pattern) < 0;
    return strchr(list->pattern, ':') && hpc_machine_check(HPC_CAN_TRACE) < 0;
}

static void explain_no_match(const struct list *list)
{
    if (list->only_available && list->causes.all.count)
        say("nothing that matches is available here; without --available, the list says why");
    else if (has_obstacle(list))
        say("nothing matches: %s", hpc_last_error());
    else
        say("no listed name or description matches '%s'", list->pattern ? list->pattern : "");
}

static void write_table(struct list *list)
{
    if (!list->rows.count) {
        explain_no_match(list);
        return;
    }
    for (size_t kind = 0; kind < HPCI_COUNT_OF(kinds); kind++)
        write_kind(list, (enum hpc_entry_kind)kind);
    write_footnotes(list);
}

static void write_names(struct list *list)
{
    HPCI_EACH(row, &list->rows) {
        hpci_escape_terminal(&list->out, row->entry->name);
        hpci_buffer_char(&list->out, '\n');
    }
}

/* Returns false if help was asked for. */
static bool parse(struct list *list, int argc, char **argv)
{
    static const struct option options[] = {
        {"all", no_argument, NULL, 'a'},
        {"available", no_argument, NULL, 'v'},
        {"format", required_argument, NULL, 'f'},
        {"names", no_argument, NULL, 'n'},
        {"shortcut-file", required_argument, NULL, 's'},
        {"simulate", no_argument, NULL, 'm'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static const struct cli_syntax syntax = {"monster list", ":ah", options, NULL};

    optind = 0;
    for (int64_t key; (key = or_die(cli_next_option(&syntax, argc, argv))) != 0;) {
        if (key == 'h')
            return false;
        list->all |= key == 'a';
        list->only_available |= key == 'v';
        list->names |= key == 'n';
        list->simulated |= key == 'm';
        list->json = key == 'f' ? listing_wants_json(optarg) : list->json;
        list->shortcut_file = key == 's' ? optarg : list->shortcut_file;
    }
    if (argc - optind > 1)
        die("list takes one pattern; put quotes around one with spaces or a *");
    list->pattern = argv[optind];
    return true;
}

int monster_list(int argc, char **argv)
{
    struct list list = {0};

    if (!parse(&list, argc, argv)) {
        hpci_buffer_text(&list.out, help);
        return listing_finish(&list.out);
    }
    gather(&list);
    if (list.names)
        write_names(&list);
    else if (list.json)
        write_json(&list);
    else
        write_table(&list);
    hpc_catalog_close(list.catalog);
    hpci_intern_free(&list.causes);
    HPCI_ARRAY_FREE(&list.rows);
    return listing_finish(&list.out);
}
