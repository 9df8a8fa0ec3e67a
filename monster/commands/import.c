/* monster import: turns a vendor's event and metric files into a shortcut file. */
#include <fcntl.h>
#include <hpc/formula.h>
#include <hpc/machine.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/config_path.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/exit.h"
#include "cli/syntax.h"
#include "monster/commands/commands.h"
#include "monster/import/formats.h"
#include "monster/import/write.h"

static const char help[] =
    "  monster import perfmon                            Intel's files\n"
    "  monster import linux/tools/perf/pmu-events/arch   Linux's, for any vendor\n"
    "  monster import neoverse --cpu arm-41-d4f-r0p0     Arm's, for another machine\n"
    "\n"
    "Usage: monster import FOLDER [--cpu ID] [-o FILE]\n"
    "\n"
    "Turns a vendor's event and metric files into a shortcut file, so that their\n"
    "names work wherever an event or a shortcut does. Lists what it had to leave out.\n"
    "\n"
    "      --cpu ID       for that CPU, as `monster info` shows its id; not this one\n"
    "  -o, --output FILE  write there, and not where libhpc finds it by itself\n";

static bool has_map(struct import *import, const char *folder)
{
    return access(import_text(import, "%s/mapfile.csv", folder), F_OK) == 0;
}

/* Any folder from the top of Linux's source down to the architecture's will do. */
static const char *find_map(struct import *import, const char *top)
{
    static const char *const ways[] = {"", "/arch", "/pmu-events/arch", "/perf/pmu-events/arch",
                                       "/tools/perf/pmu-events/arch"};
    const char *const architecture = hpci_starts_with(import->cpu, "arm-") ? "arm64" : "x86";

    for (size_t i = 0; i < HPCI_COUNT_OF(ways); i++) {
        const char *const folder = import_text(import, "%s%s/%s", top, ways[i], architecture);
        if (has_map(import, folder))
            return folder;
    }
    return has_map(import, top) ? top : NULL;
}

static void read_folder(struct import *import, const char *top)
{
    struct stat status;

    if (stat(top, &status) < 0)
        die("cannot read the folder %s: %s", top, strerror(errno));
    if (!S_ISDIR(status.st_mode))
        die("%s is not a folder; name the folder that holds the vendor's files", top);
    const char *const folder = find_map(import, top);
    if (!folder) {
        telemetry_import(import, top);
        return;
    }
    struct mapfile map = mapfile_read(import, folder);
    if (hpci_name_ends_with(map.rows.items[0].path, ".json"))
        perfmon_import(import, &map);
    else
        pmu_events_import(import, folder, &map);
    HPCI_ARRAY_FREE(&map.rows);
}

static void choose_this_cpu(struct import *import)
{
    const struct hpc_machine *const machine = hpc_machine_describe();

    if (!machine)
        die_with_last_error();
    import->cpu = import_lower(import, machine->id);
    for (int with_cpu_0 = 1; with_cpu_0 >= 0; with_cpu_0--) {
        for (size_t i = 0; i < machine->pmu_count; i++) {
            const struct hpc_pmu *const pmu = machine->pmus[i];
            if (pmu->kind == HPC_PMU_CORE && (pmu->cpus[0] == '0') == with_cpu_0)
                or_die(HPCI_PUSH(&import->core_pmus, import_text(import, "%s", pmu->name)));
        }
    }
    hpc_machine_free(machine);
}

static const char *usual_path(struct import *import)
{
    char path[PATH_MAX];

    if (!hpci_import_path(path, sizeof path, import->cpu))
        die("there is no configuration folder; set HOME or XDG_CONFIG_HOME, or give -o FILE");
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        const char *const folder = import_text(import, "%.*s", (int)(slash - path), path);
        if (access(folder, F_OK) != 0 && mkdir(folder, 0777) < 0 && errno != EEXIST)
            die("cannot make the folder %s: %s", folder, strerror(errno));
    }
    return import_text(import, "%s", path);
}

/* A person's own shortcut file cannot be made again, as an import can. */
static void check_replaceable(const char *path)
{
    char start[sizeof IMPORT_FIRST_LINE] = "";
    struct stat status;

    if (lstat(path, &status) < 0)
        return;
    if (!S_ISREG(status.st_mode))
        die("%s is not a regular file; give -o a file's name, or - for standard output", path);
    const int fd = (int)or_die(hpci_open_regular(path));
    if (read(fd, start, sizeof start - 1) != 0 && strcmp(start, IMPORT_FIRST_LINE) != 0)
        die("%s is not an earlier import; remove it, or choose another name", path);
    close(fd);
}

static int check_readable(const char *path)
{
    const struct hpc_formula_opts opts = {.size = sizeof opts, .shortcut_file = path};
    hpc_formula *const formula = hpc_formula_compile("one=1", &opts);
    const int status = formula ? 0 : -EINVAL;

    hpc_formula_free(formula);
    return status;
}

/* An earlier import stays until the new one is whole, and the library has read it. */
static void replace_file(struct import *import, const char *path, const struct hpci_buffer *text)
{
    const char *const draft = import_text(import, "%s.%d.new", path, (int)getpid());
    const int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

    if (fd < 0)
        die("cannot write %s: %s", path, strerror(errno));
    int status = hpci_write_all(fd, path, text->data, text->size);
    if (status == 0 && fsync(fd) < 0)
        status = hpci_fail_errno("cannot write %s", path);
    close(fd);
    if (status == 0)
        status = check_readable(draft);
    if (status == 0 && rename(draft, path) < 0)
        status = hpci_fail_errno("cannot write %s", path);
    if (status < 0) {
        unlink(draft);
        die_with_last_error();
    }
}

static void report_problem(FILE *out, const char *kind, const char *name, const char *problem)
{
    struct hpci_buffer line = {0};

    hpci_escape_terminal(&line, name);
    hpci_buffer_text(&line, ": ");
    hpci_escape_terminal(&line, problem);
    fprintf(out, "Left out the %s %s\n", kind, hpci_buffer_string(&line));
    hpci_buffer_free(&line);
}

static void report(const struct import *import, FILE *out)
{
    size_t events[2] = {0}; /* outside the cores, and in them */
    size_t converted[2] = {0};
    size_t metrics = 0;

    HPCI_EACH(event, &import->events) {
        events[import_is_core(event->pmu)]++;
        converted[import_is_core(event->pmu)] += !event->problem;
        if (event->problem)
            report_problem(out, "event", event->name, event->problem);
    }
    HPCI_EACH(metric, &import->metrics) {
        metrics += !metric->problem;
        if (metric->problem)
            report_problem(out, "metric", metric->name, metric->problem);
    }
    fprintf(
        out,
        "Imported for %s: %zu of %zu core events, %zu of %zu uncore events, %zu of %zu metrics\n",
        import->cpu, converted[1], events[1], converted[0], events[0], metrics,
        import->metrics.count);
}

static bool has_converted_event(const struct import *import)
{
    HPCI_EACH(event, &import->events)
        if (!event->problem)
            return true;
    return false;
}

static void save(struct import *import, const char *output)
{
    struct hpci_buffer text = {0};

    import_write(import, &text);
    or_die(hpci_buffer_status(&text));
    if (output && strcmp(output, "-") == 0) {
        fwrite(text.data, 1, text.size, stdout);
        report(import, stderr);
    } else {
        const char *const path = output ? output : usual_path(import);
        if (output)
            check_replaceable(path);
        replace_file(import, path, &text);
        report(import, stdout);
        fflush(stdout);
        say("wrote %s; %s", path,
            output ? "give it to --shortcut-file" : "`monster list PATTERN` searches the names");
    }
    hpci_buffer_free(&text);
}

static const char *parse_cpu(struct import *import, const char *text)
{
    if (!import_is_plain(text, "-") || strchr(text, '-') == strrchr(text, '-'))
        die("--cpu takes an id as `monster info` shows it, such as intel-6-8f-8, amd-19-11-1 or "
            "arm-41-d4f-r0p0, not '%s'",
            text);
    return import_lower(import, text);
}

int monster_import(int argc, char **argv)
{
    static const struct option options[] = {
        {"cpu", required_argument, NULL, 'c'},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static const struct cli_syntax syntax = {"monster import", ":o:h", options, NULL};
    struct import import = {0};
    const char *output = NULL;
    const char *cpu = NULL;

    optind = 0;
    for (int64_t key; (key = or_die(cli_next_option(&syntax, argc, argv))) != 0;) {
        if (key == 'h') {
            fputs(help, stdout);
            return finish_stdout(0);
        }
        *(key == 'o' ? &output : &cpu) = optarg;
    }
    if (argc - optind != 1)
        die("import takes one folder; `monster import --help` shows which kinds");
    if (cpu)
        import.cpu = parse_cpu(&import, cpu);
    else
        choose_this_cpu(&import);
    read_folder(&import, argv[optind]);
    if (!has_converted_event(&import)) {
        report(&import, stderr);
        die("%s has no usable event for %s, so nothing was written", argv[optind], import.cpu);
    }
    save(&import, output);
    import_free(&import);
    return finish_stdout(0);
}
