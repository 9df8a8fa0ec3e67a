/* The files from which libhpc learns about a machine, as a script that writes them again. Only
 * what is listed here is copied, which keeps serial numbers and names out. */
#include "base/file.h"
#include "base/text.h"
#include "monster/selftest/selftest.h"

#include <glob.h>
#include <string.h>

enum {
    LARGEST_FILE = 16 << 20
};

#define PMU "/sys/bus/event_source/devices/*/"
#define CPU "/sys/devices/system/cpu/cpu[0-9]*/"

static const char *const patterns[] = {
    PMU "{type,cpus,cpumask,identifier,rdpmc,format/*,events/*,caps/*}",
    "/sys/devices/system/cpu/{online,possible}",
    CPU "topology/{physical_package_id,thread_siblings_list}",
    CPU "{cpufreq/cpuinfo_max_freq,cpufreq/base_frequency,acpi_cppc/nominal_freq}",
    CPU "cache/index*/{level,type,size,coherency_line_size,ways_of_associativity,shared_cpu_list}",
    "/sys/devices/system/node/{online,node[0-9]*/cpulist}",
    "/proc/sys/kernel/{perf_event_paranoid,perf_user_access,nmi_watchdog}",
    "/proc/sys/abi/sve_default_vector_length",
};

static const char *const cpuinfo_keys[] = {
    "processor", "vendor_id", "cpu family", "model", "stepping", "flags", "cpu MHz", "CPU ",
};

static void add_quoted(struct hpci_buffer *out, const char *text, size_t length)
{
    hpci_buffer_char(out, '\'');
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '\'')
            hpci_buffer_text(out, "'\\'");
        hpci_buffer_char(out, text[i]);
    }
    hpci_buffer_char(out, '\'');
}

static void put(struct hpci_buffer *out, const char *path, const struct hpci_buffer *text)
{
    const char *const name = hpci_base_name(path);
    const bool ends_line = text->size && text->data[text->size - 1] == '\n';

    hpci_buffer_text(out, "put \"$root\"");
    add_quoted(out, path, (size_t)(name - path - 1));
    hpci_buffer_char(out, ' ');
    add_quoted(out, name, strlen(name));
    hpci_buffer_char(out, '=');
    add_quoted(out, hpci_buffer_string(text), text->size - ends_line);
    hpci_buffer_char(out, '\n');
}

static void put_matches(struct hpci_buffer *out, const char *pattern)
{
    glob_t found = {0};

    glob(pattern, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct hpci_buffer text = {0};
        if (hpci_read_file(found.gl_pathv[i], LARGEST_FILE, &text) >= 0)
            put(out, found.gl_pathv[i], &text);
        hpci_buffer_free(&text);
    }
    globfree(&found);
}

/* An empty line ends the first CPU, which is the one that libhpc reads. */
static void put_cpuinfo(struct hpci_buffer *out)
{
    struct hpci_buffer all = {0}, kept = {0};

    hpci_read_file("/proc/cpuinfo", LARGEST_FILE, &all);
    for (char *rest = all.data, *line; (line = strsep(&rest, "\n")) && *line;)
        for (size_t i = 0; i < HPCI_COUNT_OF(cpuinfo_keys); i++)
            if (hpci_starts_with(line, cpuinfo_keys[i]))
                hpci_buffer_printf(&kept, "%s\n", line);
    put(out, "/proc/cpuinfo", &kept);
    hpci_buffer_free(&all);
    hpci_buffer_free(&kept);
}

void selftest_write_fixture(struct hpci_buffer *out, const struct hpc_machine *machine)
{
    int counters = 0;

    hpci_buffer_printf(out,
                       "# shellcheck shell=bash disable=SC2154\n"
                       "# Saved by monster selftest %s on Linux %.*s.\n",
                       hpc_version(), (int)strcspn(machine->kernel, "\n"), machine->kernel);
    put_cpuinfo(out);
    for (size_t i = 0; i < HPCI_COUNT_OF(patterns); i++)
        put_matches(out, patterns[i]);
    if (machine->is_virtual)
        hpci_buffer_text(out, "put \"$root/sys/class/dmi/id\" 'product_name=Virtual machine'\n");
    for (size_t i = 0; i < machine->pmu_count; i++)
        if (machine->pmus[i]->counters && (!counters || machine->pmus[i]->counters < counters))
            counters = machine->pmus[i]->counters;
    if (counters)
        hpci_buffer_printf(out, "rule counters %d\n", counters);
}
