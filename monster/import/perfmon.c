/* Intel's perfmon files. A metric's formula is over aliases, which its record explains. */
#include <hpc/common.h>
#include <string.h>
#include <unistd.h>

#include "base/number.h"
#include "base/text.h"
#include "cli/exit.h"
#include "monster/import/event_record.h"
#include "monster/import/expression.h"
#include "monster/import/files.h"
#include "monster/import/formats.h"

struct context {
    struct import *import;
    const char *pmu;
    const json_t *latencies; /* Intel's own measurements, by event; may be NULL */
    const json_t *metric;
};

static const char *const constants[][2] = {
    {"HYPERTHREADING_ON", "(num-cpus > num-cores)"},
    {"THREADS_PER_CORE", "(num-cpus / num-cores)"},
    {"CORES_PER_SOCKET", "(num-cores / num-sockets)"},
    {"SOCKET_COUNT", "num-sockets"},
    {"system.sockets[0].cpus.count * system.socket_count", "num-cpus"},
    {"DURATIONTIMEINSECONDS", "seconds"},
    {"DURATIONTIMEINMILLISECONDS", "(1000 * seconds)"},
    {"SYSTEM_TSC_FREQ", "tsc-hz"},
    {"TSC", "{msr/tsc/}"},
};

/* The fields of the top-down register, and the kernel's events for them. */
static const char *const topdown_fields[][2] = {
    {"PERF_METRICS.RETIRING", "retiring"},
    {"PERF_METRICS.BAD_SPECULATION", "bad-spec"},
    {"PERF_METRICS.FRONTEND_BOUND", "fe-bound"},
    {"PERF_METRICS.BACKEND_BOUND", "be-bound"},
    {"PERF_METRICS.HEAVY_OPERATIONS", "heavy-ops"},
    {"PERF_METRICS.BRANCH_MISPREDICTS", "br-mispredict"},
    {"PERF_METRICS.FETCH_LATENCY", "fetch-lat"},
    {"PERF_METRICS.MEMORY_BOUND", "mem-bound"},
};

/* What stands before the number in EVENT:c1, and the term that takes it. A thread filter acts only
 * with tid_en. */
static const char *const numbered_modifiers[][2] = {
    {"c", "cmask"},         {"e", "edge"},
    {"i", "inv"},           {"eq", "eq"},
    {"u", "umask"},         {"ocr_msr_val=", "offcore_rsp"},
    {"opc=", "filter_opc"}, {"tid=", "tid_en=1,filter_tid"},
};

static bool is_topdown(const json_t *metric)
{
    return strcmp(files_field(metric, "Category"), "TMA") == 0;
}

static bool has_number_after(const char *text, const char *prefix, uint64_t *number)
{
    return hpci_starts_with(text, prefix) && hpci_parse_u64(text + strlen(prefix), number) == 0;
}

static const char *term_of_modifier(struct import *import, const char *modifier, const char *pmu)
{
    uint64_t number = 0;

    if (has_number_after(modifier, "filter1=", &number))
        return import_text(import, "config1=0x%llx", (unsigned long long)number << 32);
    for (size_t i = 0; i < HPCI_COUNT_OF(numbered_modifiers); i++)
        if (has_number_after(modifier, numbered_modifiers[i][0], &number))
            return import_text(import, "%s=0x%llx",
                               i == 0 ? event_record_threshold_term(pmu) : numbered_modifiers[i][1],
                               (unsigned long long)number);
    return NULL;
}

static int apply_modifier(struct import *import, const char *modifier, struct import_use *use)
{
    const struct import_event *const event = import_find_event(import, use->name, use->pmu);
    const char *const term = term_of_modifier(import, modifier, event ? event->pmu : use->pmu);

    if (term)
        use->terms = import_text(import, "%s,%s", use->terms, term);
    else if (hpci_same_name(modifier, "SUP") || hpci_same_name(modifier, "USER"))
        use->modifiers = hpci_same_name(modifier, "SUP") ? "k" : "u";
    else if (strcmp(modifier, "one_unit") == 0)
        use->first_box = true;
    else if (strcmp(modifier, "percore") == 0)
        return hpci_fail(ENOTSUP, "it needs the sum of %s over a core's threads", use->name);
    else if (strcmp(modifier, "perf_metrics") != 0)
        return hpci_fail(ENOTSUP, "the modifier :%s of %s is unknown", modifier, use->name);
    return 0;
}

static int write_latency(const struct context *context, const char *event, struct hpci_buffer *out)
{
    const json_t *const mean = json_object_get(json_object_get(context->latencies, event), "MEAN");

    if (!json_is_number(mean) || json_number_value(mean) < 0)
        return hpci_fail(EXPRESSION_UNMEASURED,
                         "it needs the retirement latency of %s, which only sampling gives", event);
    hpci_buffer_text(out, hpci_format_exact(json_number_value(mean)).text);
    return 0;
}

static int write_event(const struct context *context, const char *text, struct hpci_buffer *out)
{
    char *const copy = must(strdup(text));
    char *rest = copy;
    struct import_use use = {strsep(&rest, ":"), context->pmu, "", "", false};
    int status = 0;

    if (rest && strcmp(rest, "retire_latency") == 0) {
        status = write_latency(context, use.name, out);
    } else {
        for (const char *modifier; status == 0 && (modifier = strsep(&rest, ":"));)
            status = apply_modifier(context->import, modifier, &use);
        status = status < 0 ? status : import_write_use(context->import, &use, out);
    }
    free(copy);
    return status;
}

/* The operand for a name that is no event of the files, or NULL. */
static const char *special_operand(const struct context *context, const char *name)
{
    double number = 0;

    /* The top-down formulas mean by this name the ticks in the time measured. */
    if (strcmp(name, "SYSTEM_TSC_FREQ") == 0 && is_topdown(context->metric))
        return "(tsc-hz * seconds)";
    for (size_t i = 0; i < HPCI_COUNT_OF(constants); i++)
        if (strcmp(name, constants[i][0]) == 0)
            return constants[i][1];
    for (size_t i = 0; i < HPCI_COUNT_OF(topdown_fields); i++)
        if (strcmp(name, topdown_fields[i][0]) == 0)
            return import_text(context->import, "{%s/topdown-%s/}", context->pmu,
                               topdown_fields[i][1]);
    if (hpci_parse_double(name, &number) == 0)
        return import_text(context->import, "%s", hpci_format_exact(number).text);
    return NULL;
}

static const char *name_of_alias(const json_t *list, const char *alias)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (strcmp(files_field(json_array_get(list, i), "Alias"), alias) == 0)
            return files_field(json_array_get(list, i), "Name");
    return NULL;
}

static int write_alias(void *opaque, const char *alias, struct hpci_buffer *out)
{
    const struct context *const context = opaque;
    const char *const event = name_of_alias(json_object_get(context->metric, "Events"), alias);
    const char *const constant =
        name_of_alias(json_object_get(context->metric, "Constants"), alias);
    const char *const name = event ? event : constant ? constant : alias;
    const char *const operand = special_operand(context, name);

    if (operand) {
        hpci_buffer_text(out, operand);
        return 0;
    }
    if (event)
        return write_event(context, event, out);
    if (strcmp(name, "CHAS_PER_SOCKET") == 0)
        return import_write_cha_count(context->import, out);
    if (strchr(alias, '['))
        return hpci_fail(ENOTSUP, "it needs the count of one socket alone");
    return hpci_fail(ENOTSUP, "it needs %s, which is unknown", name);
}

/* The top-down tree gives a set for each level, and one for each node's children. */
static void join_sets(struct import *import, const json_t *metric)
{
    const char *const parent = files_field(metric, "ParentCategory");
    const json_int_t level = json_integer_value(json_object_get(metric, "Level"));
    const char *const groups = files_field(metric, "MetricGroup");
    const char *const name = files_field(metric, "MetricName");

    import_join_sets(import, groups, "");
    if (*parent)
        import_join_sets(import, import_text(import, "tma_%s", import_lower(import, parent)), "");
    if (*parent || (is_topdown(metric) && !hpci_starts_with(name, "Info_") &&
                    !hpci_starts_with(name, "Bottleneck_")))
        import_join_sets(import, import_text(import, "tma_L%lld", (long long)level), "");
}

static void import_metric(struct context *context, const json_t *record)
{
    struct import *const import = context->import;
    const char *const name = files_field(record, "MetricName");
    struct import_metric metric = {
        .name =
            is_topdown(record) ? import_text(import, "tma_%s", import_lower(import, name)) : name,
        .unit = files_field(record, "UnitOfMeasure"),
        .description = files_field(record, "BriefDescription"),
    };

    context->metric = record;
    import_convert(import, &metric, files_field(record, "Formula"),
                   &(struct expression_names){write_alias, context});
    import_add_metric(import, metric);
    join_sets(import, record);
}

static const char *core_pmu(const struct mapfile_row *row)
{
    if (hpci_same_name(row->role, "LowPower_Atom"))
        return "cpu_lowpower";
    if (hpci_same_name(row->role, "Atom"))
        return "cpu_atom";
    return hpci_same_name(row->role, "Core") ? "cpu_core" : "cpu";
}

static bool has_events(const struct mapfile_row *row)
{
    if (strcmp(row->type, "uncore experimental") == 0)
        return access(row->path, F_OK) == 0;
    return strcmp(row->type, "core") == 0 || strcmp(row->type, "hybridcore") == 0 ||
           strcmp(row->type, "uncore") == 0;
}

static void import_events(struct import *import, const struct mapfile_row *row)
{
    json_t *const records = files_read_records(row->path, "Events");

    for (size_t i = 0; i < json_array_size(records); i++)
        event_record_import(import, json_array_get(records, i), core_pmu(row));
    json_decref(records);
}

static void import_metrics(struct import *import, const struct mapfile_row *row,
                           const json_t *latencies)
{
    json_t *const records = files_read_records(row->path, "Metrics");
    struct context context = {import, import_pmu(import, core_pmu(row)),
                              json_object_get(latencies, "Data"), NULL};

    for (size_t i = 0; context.pmu && i < json_array_size(records); i++)
        import_metric(&context, json_array_get(records, i));
    json_decref(records);
}

void perfmon_import(struct import *import, const struct mapfile *map)
{
    json_t *latencies = NULL;

    HPCI_EACH(row, &map->rows) {
        if (has_events(row))
            import_events(import, row);
        else if (strcmp(row->type, "retire latency") == 0 && !latencies)
            latencies = files_read_json(row->path);
    }
    HPCI_EACH(row, &map->rows)
        if (strcmp(row->type, "metrics") == 0)
            import_metrics(import, row, latencies);
    json_decref(latencies);
}
