#include "base/number.h"
#include "monster/info/info.h"
#include "monster/info/listing.h"

#include <stdio.h>
#include <string.h>

/* A heading, and the text that is being gathered to stand beside it. */
struct page {
    struct hpci_buffer *out;
    const struct hpc_machine *machine;
    const char *heading;
    struct hpci_buffer line;
};

static void end_line(struct page *page)
{
    char lead[32];

    if (!page->line.size)
        return;
    snprintf(lead, sizeof lead, "%-20s", page->heading);
    listing_paragraph(page->out, lead, hpci_buffer_string(&page->line));
    hpci_buffer_truncate(&page->line, 0);
    page->heading = "";
}

static void begin(struct page *page, const char *heading)
{
    end_line(page);
    page->heading = heading;
}

/* Adds one of the line's comma-separated facts. */
HPCI_PRINTF(2, 3) static void add(struct page *page, const char *format, ...)
{
    va_list arguments;

    hpci_buffer_text(&page->line, page->line.size ? ", " : "");
    va_start(arguments, format);
    hpci_buffer_vprintf(&page->line, format, arguments);
    va_end(arguments);
}

static void add_count(struct page *page, size_t count, const char *thing)
{
    add(page, "%zu %s%s", count, thing, count == 1 ? "" : "s");
}

static struct hpci_number binary_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    struct hpci_number size;
    double value = (double)bytes;
    size_t unit = 0;

    for (; value >= 1024 && unit + 1 < sizeof units / sizeof *units; unit++)
        value /= 1024;
    hpci_snprintf(size.text, sizeof size.text, "%.4g %s", value, units[unit]);
    return size;
}

static void add_cpu_ranges(struct page *page)
{
    const struct hpc_cpu *const *const cpus = page->machine->cpus;

    for (size_t first = 0, last = 0; first < page->machine->cpu_count; first = ++last) {
        while (last + 1 < page->machine->cpu_count && cpus[last + 1]->id == cpus[last]->id + 1)
            last++;
        hpci_buffer_printf(&page->line, "%s%d", first ? "," : " online (", cpus[first]->id);
        if (last > first)
            hpci_buffer_printf(&page->line, "-%d", cpus[last]->id);
    }
    hpci_buffer_char(&page->line, ')');
}

static void write_processor(struct page *page)
{
    const struct hpc_machine *const machine = page->machine;

    begin(page, "Processor");
    add(page, "%s (%s)", *machine->model ? machine->model : "unnamed", machine->id);
    begin(page, "System");
    add(page, "Linux %s on %s", machine->kernel, machine->architecture);
    if (machine->is_virtual)
        add(page, "in a virtual machine");
    add(page, "%s of memory", binary_size(machine->memory_bytes).text);
    begin(page, "Topology");
    add_count(page, machine->socket_count, "socket");
    if (machine->node_count)
        add_count(page, machine->node_count, "NUMA node");
    add_count(page, machine->core_count, "core");
    add_count(page, machine->cpu_count, "CPU");
    add_cpu_ranges(page);
    begin(page, "Frequency");
    if (machine->base_hz)
        add(page, "%.2f GHz", (double)machine->base_hz / 1e9);
    if (machine->max_hz)
        add(page, "up to %.2f GHz", (double)machine->max_hz / 1e9);
}

static void write_caches(struct page *page)
{
    begin(page, "Caches");
    for (size_t i = 0; i < page->machine->cache_count; i++) {
        const struct hpc_cache *const cache = page->machine->caches[i];
        add(page, "L%d %s: %d x %s", cache->level, cache->type, cache->instances,
            cache->bytes ? binary_size(cache->bytes).text : "unknown size");
        if (cache->ways)
            add(page, "%d-way", cache->ways);
        if (cache->line_bytes)
            add(page, "%d-byte lines", cache->line_bytes);
        end_line(page);
    }
}

static void write_cores(struct page *page)
{
    begin(page, "Core PMUs");
    for (size_t i = 0; i < page->machine->pmu_count; i++) {
        const struct hpc_pmu *const pmu = page->machine->pmus[i];
        if (pmu->kind != HPC_PMU_CORE)
            continue;
        add(page, "%s%s%s", pmu->name, *pmu->cpus ? " on CPUs " : "", pmu->cpus);
        if (pmu->counters)
            add(page, "%d general and %d fixed counters", pmu->counters, pmu->fixed_counters);
        end_line(page);
    }
    if (*page->heading)
        add(page, "none");
}

/* The length of a name without its instance number or address. */
static int family_length(const char *name)
{
    const char *const suffix = strrchr(name, '_');
    const bool numbered = suffix && suffix[1] >= '0' && suffix[1] <= '9';

    return (int)(numbered ? (size_t)(suffix - name) : strlen(name));
}

static bool same_family(const struct hpc_pmu *a, const struct hpc_pmu *b)
{
    return family_length(a->name) == family_length(b->name) &&
           strncmp(a->name, b->name, family_length(a->name)) == 0;
}

static void write_pmus(struct page *page, const char *heading, bool memory)
{
    const struct hpc_pmu *const *const pmus = page->machine->pmus;

    begin(page, heading);
    for (size_t first = 0, end = 1; first < page->machine->pmu_count; first = end++) {
        while (end < page->machine->pmu_count && same_family(pmus[first], pmus[end]))
            end++;
        const struct hpc_pmu *const pmu = pmus[first];
        if (pmu->kind == HPC_PMU_CORE || (pmu->kind == HPC_PMU_MEMORY) != memory)
            continue;
        if (end - first > 1)
            add(page, "%zu x %.*s", end - first, family_length(pmu->name), pmu->name);
        else
            add(page, "%s", pmu->name);
        if (memory && strchr(pmu->cpus, ','))
            hpci_buffer_printf(&page->line, " (each read on CPUs %s)", pmu->cpus);
    }
    if (!page->line.size)
        add(page, "none");
}

static void write_abilities(struct hpci_buffer *out, const struct info *info)
{
    const char *previous = "";

    hpci_buffer_text(out, "\nWhat this user can measure here\n");
    for (size_t i = 0; i < info->ability_count; i++) {
        const struct ability *const ability = &info->abilities[i];
        listing_paragraph(out, ability->obstacle ? "  no   " : "  yes  ", ability->title);
        if (ability->obstacle)
            listing_paragraph(out, "         ",
                              strcmp(ability->obstacle, previous) ? ability->obstacle : "the same");
        previous = ability->obstacle ? ability->obstacle : "";
    }
}

void info_write_text(struct hpci_buffer *out, const struct info *info)
{
    struct page page = {.out = out, .machine = info->machine};

    write_processor(&page);
    write_caches(&page);
    write_cores(&page);
    write_pmus(&page, "Memory controllers", true);
    write_pmus(&page, "Other PMUs", false);
    end_line(&page);
    hpci_buffer_free(&page.line);
    write_abilities(out, info);
}
