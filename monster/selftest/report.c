/* What the self-test prints. It names no host, user or path, so that it can be pasted in public. */
#include "base/file.h"
#include "base/text.h"
#include "cli/exit.h"
#include "cli/row_writer.h"
#include "monster/info/info.h"
#include "monster/info/listing.h"
#include "monster/output/quantity.h"
#include "monster/selftest/selftest.h"

#include <string.h>
#include <unistd.h>

enum {
    EXIT_WRONG = 1
};

/* Beside CSV or JSON, prose goes to stderr. */
static void write_prose(struct hpci_buffer *text, enum format format)
{
    FILE *const stream = format == FORMAT_TABLE ? stdout : stderr;

    or_die(hpci_buffer_status(text));
    fflush(stdout);
    fputs(hpci_buffer_string(text), stream);
    fflush(stream);
    hpci_buffer_free(text);
}

static struct ability try_ability(const char *title, enum hpc_ability ability)
{
    const bool can = hpc_machine_check(ability) == 0;

    return (struct ability){.title = title, .obstacle = can ? NULL : must(strdup(listing_cause()))};
}

void selftest_report_machine(const struct selftest *test, enum format format)
{
    struct ability abilities[3];
    struct hpci_buffer out = {0}, paranoid = {0};

    abilities[0] = try_ability("the CPU's hardware counters", HPC_CAN_COUNT_CPU);
    abilities[1] = try_ability("time in the kernel", HPC_CAN_COUNT_KERNEL);
    abilities[2] = try_ability("whole CPUs", HPC_CAN_COUNT_MACHINE);
    hpci_read_file("/proc/sys/kernel/perf_event_paranoid", 64, &paranoid);
    hpci_buffer_printf(&out, "%-20smonster %s\n%-20s%s, perf_event_paranoid %s\n", "Version",
                       hpc_version(), "Privilege", geteuid() ? "an ordinary user" : "root",
                       paranoid.size ? hpci_trim(paranoid.data) : "unknown");
    info_write_text(&out, &(struct info){test->machine, abilities, HPCI_COUNT_OF(abilities)});
    hpci_buffer_char(&out, '\n');
    write_prose(&out, format);
    for (size_t i = 0; i < HPCI_COUNT_OF(abilities); i++)
        free(abilities[i].obstacle);
    hpci_buffer_free(&paranoid);
}

static void write_number(struct row_writer *writer, const struct result *result, double value)
{
    if (result->verdict == NOT_CHECKED)
        row_writer_absent(writer);
    else
        row_writer_value(writer, hpci_format_exact(value).text,
                         quantity_format(value, "", PRECISION_SHORT, false).text);
}

static void write_row(struct row_writer *writer, const struct result *result, bool is_simulated)
{
    static const char *const verdicts[] = {
        [NOT_CHECKED] = "not-checked", [RIGHT] = "ok", [WRONG] = "wrong"};
    const bool stands_out = writer->format == FORMAT_TABLE && result->verdict == WRONG;

    row_writer_text(writer, result->pmu);
    row_writer_text(writer, result->name);
    row_writer_text(writer, result->workload);
    write_number(writer, result, result->range.expected);
    write_number(writer, result, result->range.low);
    write_number(writer, result, result->range.high);
    write_number(writer, result, result->measured);
    row_writer_text(writer, result->unit);
    row_writer_text(writer, stands_out ? "WRONG" : verdicts[result->verdict]);
    row_writer_bool(writer, is_simulated && !result->needs_no_pmu);
    row_writer_text(writer, result->reason);
}

static void write_rows(const struct selftest *test, enum format format)
{
    const bool has_core_types = *test->results.items[0].pmu;
    const struct row_column columns[] = {
        {has_core_types ? "PMU" : NULL, "pmu", HPCI_LEFT},
        {"name", "name", HPCI_LEFT},
        {"workload", "workload", HPCI_LEFT},
        {"expected", "expected", HPCI_RIGHT},
        {"low", "low", HPCI_RIGHT},
        {"high", "high", HPCI_RIGHT},
        {"measured", "measured", HPCI_RIGHT},
        {NULL, "unit", HPCI_LEFT},
        {"verdict", "verdict", HPCI_LEFT},
        {NULL, "simulated", HPCI_LEFT},
        {NULL, "reason", HPCI_LEFT},
    };
    struct row_writer writer = {.format = format, .file = stdout};

    row_writer_columns(&writer, columns, HPCI_COUNT_OF(columns));
    HPCI_EACH(result, &test->results)
        if (format != FORMAT_TABLE || result->verdict != NOT_CHECKED)
            write_row(&writer, result, test->simulates);
    row_writer_end(&writer);
}

static bool share_reason(const struct result *a, const struct result *b)
{
    return a->verdict == b->verdict && strcmp(a->reason, b->reason) == 0;
}

static void add_name(struct hpci_buffer *names, const struct result *result)
{
    hpci_buffer_printf(names, "%s%s", names->size ? ", " : "", result->name);
    if (*result->workload)
        hpci_buffer_printf(names, " (%s)", result->workload);
    if (*result->pmu)
        hpci_buffer_printf(names, " on %s", result->pmu);
}

/* Lists the results that have the reason of `first`, unless an earlier one has it too. */
static void write_reason(struct hpci_buffer *out, const struct selftest *test,
                         const struct result *first)
{
    struct hpci_buffer names = {0};

    HPCI_EACH(result, &test->results) {
        if (share_reason(result, first) && result < first)
            return;
        if (share_reason(result, first))
            add_name(&names, result);
    }
    listing_paragraph(out, "  ", hpci_buffer_string(&names));
    listing_paragraph(out, "      ", first->reason);
    hpci_buffer_free(&names);
}

static void write_reasons(struct hpci_buffer *out, const struct selftest *test,
                          enum verdict verdict, const char *heading)
{
    HPCI_EACH(result, &test->results) {
        if (result->verdict != verdict)
            continue;
        hpci_buffer_text(out, heading);
        heading = "";
        write_reason(out, test, result);
    }
}

int selftest_report(const struct selftest *test, enum format format)
{
    size_t counts[WRONG + 1] = {0}, of_hardware = 0;
    struct hpci_buffer out = {0};

    HPCI_EACH(result, &test->results) {
        counts[result->verdict]++;
        of_hardware += result->verdict != NOT_CHECKED && !result->needs_no_pmu;
    }
    write_rows(test, format);
    if (format == FORMAT_TABLE) {
        write_reasons(&out, test, NOT_CHECKED, "\nNot checked\n");
        write_reasons(&out, test, WRONG,
                      "\nWrong, with the cause or with what the range allows for\n");
    }
    hpci_buffer_printf(&out, "\n%zu ok, %zu wrong, %zu not checked.\n", counts[RIGHT],
                       counts[WRONG], counts[NOT_CHECKED]);
    const bool has_checked = counts[RIGHT] || counts[WRONG];
    if (!has_checked)
        hpci_buffer_text(&out, "Nothing was checked.\n");
    else if (test->simulates)
        hpci_buffer_text(&out, "This checked the simulator, and no hardware counter.\n");
    else if (!of_hardware)
        hpci_buffer_text(&out, "No hardware counter was checked.\n");
    write_prose(&out, format);
    return counts[WRONG] ? EXIT_WRONG : has_checked ? 0 : EXIT_TOOL_FAILED;
}
