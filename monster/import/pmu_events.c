/* Linux's tables for perf. A metric's formula is over events and other metrics, by name. */
#include <string.h>
#include <unistd.h>

#include "base/number.h"
#include "base/text.h"
#include "cli/exit.h"
#include "monster/import/event_record.h"
#include "monster/import/expression.h"
#include "monster/import/files.h"
#include "monster/import/formats.h"

enum {
    MAX_REFERENCE_DEPTH = 32,
    MAX_NAMES = 20000, /* in one metric, written out */
};

struct context {
    struct import *import;
    json_t *standard; /* the architecture's records, to which a core's refer */
    json_t *records;  /* the core's */
    const json_t *metric;
    int depth;
    int names;
};

static const char *const constants[][2] = {
    {"#SMT_on", "(num-cpus > num-cores)"},
    {"#core_wide", "0"}, /* the formula for counts of single threads, which suits any target */
    {"#num_cpus", "num-cpus"},
    {"#num_cpus_online", "num-cpus"},
    {"#num_cores", "num-cores"},
    {"#num_packages", "num-sockets"},
    {"#num_dies",
     "num-sockets"}, /* it divides the first box's count, and stands for one a socket */
    {"#slots", "slots-per-cycle"},
    {"#SYSTEM_TSC_FREQ", "tsc-hz"},
    {"duration_time", "seconds"},
    {"TSC", "{msr/tsc/}"},
};

static const char *const generic_events[] = {"cycles",   "cpu-cycles",    "instructions",
                                             "branches", "branch-misses", "ref-cycles"};

static int write_name(void *opaque, const char *name, struct hpci_buffer *out);

static void add_records(json_t *all, const char *folder)
{
    struct file_list files = files_list_json(folder);

    HPCI_EACH(path, &files.paths) {
        if (strcmp(hpci_base_name(*path), "metricgroups.json") == 0)
            continue;
        json_t *const records = files_read_records(*path, "events or metrics");
        if (json_array_extend(all, records) < 0)
            die_out_of_memory();
        json_decref(records);
    }
    files_free_list(&files);
}

/* With a NULL unit, of any. */
static json_t *find_record(const json_t *records, const char *key, const char *name,
                           const char *unit)
{
    for (size_t i = 0; *name && i < json_array_size(records); i++) {
        json_t *const record = json_array_get(records, i);
        if (hpci_same_name(files_field(record, key), name) &&
            (!unit || !*files_field(record, "Unit") || !strcmp(files_field(record, "Unit"), unit)))
            return record;
    }
    return NULL;
}

static void complete_from_standard(const struct context *context, json_t *record)
{
    const char *const name = files_field(record, "ArchStdEvent");
    json_t *standard = find_record(context->standard, "EventName", name, NULL);

    standard = standard ? standard : find_record(context->standard, "MetricName", name, NULL);
    if (standard)
        json_object_update_missing(record, standard);
    else if (*name && !json_object_get(record, "MetricExpr"))
        json_object_set_new(record, "EventName", json_string(name));
}

static const char *metric_pmu(const struct context *context)
{
    const char *const unit = files_field(context->metric, "Unit");

    return import_is_core(unit) && import_is_plain(unit, "_") ? unit : "cpu";
}

/* A metric may use a standard event that its core's own list leaves out. */
static bool is_event(struct context *context, const char *name, const char *pmu)
{
    if (import_find_event(context->import, name, pmu))
        return true;
    const json_t *const standard = find_record(context->standard, "EventName", name, NULL);
    if (standard)
        event_record_import(context->import, standard, "cpu");
    return standard;
}

/* One that the kernel names, and the tables do not. */
static int write_kernel_event(const char *pmu, const struct import_use *use,
                              struct hpci_buffer *out)
{
    if (!pmu || !import_is_plain(pmu, "_") || !import_is_plain(use->name, "_-=") ||
        (*use->terms && !import_is_plain(use->terms, "_,=")))
        return hpci_fail(ENOENT, "the files do not define its event %s", use->name);
    hpci_buffer_printf(out, "{%s/%s%s/%s}", pmu, use->name, use->terms, use->modifiers);
    return 0;
}

static bool is_kernel_event(const char *name)
{
    for (size_t i = 0; i < HPCI_COUNT_OF(generic_events); i++)
        if (strcmp(name, generic_events[i]) == 0)
            return true;
    return hpci_starts_with(name, "topdown-") || hpci_same_name(name, "slots");
}

/* PMU@EVENT,TERMS@MODIFIERS, EVENT@TERMS@ or EVENT:MODIFIERS, which this cuts up. */
static int write_event(struct context *context, char *text, struct hpci_buffer *out)
{
    char *const at = strchr(text, '@');
    if (at && memchr(text, '.', at - text)) {
        *at = ',';
        if (strchr(at, '@'))
            *strchr(at, '@') = ':';
    }
    const char *const pmu = strchr(text, '@') ? strsep(&text, "@") : NULL;
    char *const name = strsep(&text, pmu ? "@" : ":");
    char *const comma = strchrnul(name, ',');
    struct import_use use = {
        .name = name,
        .pmu = pmu && hpci_starts_with(pmu, "cpu_") ? pmu : metric_pmu(context),
        .terms = import_text(context->import, "%s", comma),
        .modifiers = text ? text + (*text == ':') : "",
        .first_box = pmu && !import_is_core(pmu) && hpci_name_ends_with(pmu, "_0"),
    };

    *comma = '\0';
    if (strchr(use.modifiers, 'R'))
        return hpci_fail(EXPRESSION_UNMEASURED,
                         "it needs the retirement latency of %s, which only sampling gives", name);
    if (use.modifiers[strspn(use.modifiers, "ukhGH")])
        return hpci_fail(ENOTSUP, "the modifier :%s of %s is unknown", use.modifiers, name);
    if (is_event(context, name, use.pmu) || (!pmu && !is_kernel_event(name)))
        return import_write_use(context->import, &use, out);
    return write_kernel_event(
        import_pmu(context->import, pmu && !import_is_core(pmu) ? pmu : use.pmu), &use, out);
}

/* strcmp_cpuid_str(ID) is whether this is that core, in that revision or a later one. */
static int write_revision_test(const char *cpu, const char *argument, struct hpci_buffer *out)
{
    const struct arm_id other = mapfile_arm_register(argument);
    struct arm_id own;
    const bool same =
        mapfile_arm_id(cpu, &own) && own.implementer == other.implementer && own.part == other.part;

    if (same && own.revision < 0)
        return hpci_fail(EINVAL, "it depends on the core's revision, which the id leaves out");
    hpci_buffer_char(out, same && own.revision >= other.revision ? '1' : '0');
    return 0;
}

static int write_call(const struct context *context, const char *call, struct hpci_buffer *out)
{
    if (hpci_starts_with(call, "strcmp_cpuid_str("))
        return write_revision_test(context->import->cpu, strchr(call, '(') + 1, out);
    if (hpci_starts_with(call, "source_count(UNC_CHA_"))
        return import_write_cha_count(context->import, out);
    return hpci_fail(ENOTSUP, "it needs %s, which only perf knows", call);
}

/* It is written out, because its own definition has a scale that other formulas do not want. */
static int write_metric(struct context *context, const json_t *metric, struct hpci_buffer *out)
{
    if (context->depth == MAX_REFERENCE_DEPTH)
        return hpci_fail(ELOOP, "it is defined in terms of itself");
    context->depth++;
    const int status = expression_convert(files_field(metric, "MetricExpr"),
                                          &(struct expression_names){write_name, context}, out);
    context->depth--;
    return status;
}

static const char *constant_operand(const struct context *context, const char *name)
{
    /* The top-down formulas mean the ticks in the time measured, once and not for each CPU. */
    if ((hpci_same_name(name, "TSC") || strcmp(name, "msr@tsc@") == 0) &&
        hpci_starts_with(files_field(context->metric, "MetricName"), "tma_"))
        return "(tsc-hz * seconds)";
    /* The firmware has this table only if there is persistent memory. */
    if (strcmp(name, "#has_pmem") == 0)
        return context->import->core_pmus.count &&
                       access("/sys/firmware/acpi/tables/NFIT", F_OK) == 0
                   ? "1"
                   : "0";
    for (size_t i = 0; i < HPCI_COUNT_OF(constants); i++)
        if (hpci_same_name(name, constants[i][0]))
            return constants[i][1];
    return NULL;
}

static int write_name(void *opaque, const char *name, struct hpci_buffer *out)
{
    struct context *const context = opaque;
    const char *const constant = constant_operand(context, name);

    if (++context->names > MAX_NAMES)
        return hpci_fail(E2BIG, "it is too long, or defined in terms of itself");
    if (constant) {
        hpci_buffer_text(out, constant);
        return 0;
    }
    if (*name == '#' || strchr(name, '('))
        return write_call(context, name, out);
    const json_t *const metric =
        import_find_event(context->import, name, metric_pmu(context))
            ? NULL
            : find_record(context->records, "MetricName", name, metric_pmu(context));
    if (metric)
        return write_metric(context, metric, out);
    char *const copy = must(strdup(name));
    const int status = write_event(context, copy, out);
    free(copy);
    return status;
}

/* ScaleUnit is a factor and then a unit: "100%". Both core types' metrics have the same names. */
static void import_metric(struct context *context, const json_t *record)
{
    struct import *const import = context->import;
    const char *const scale_unit = files_field(record, "ScaleUnit");
    const char *const suffix = strcmp(files_field(record, "Unit"), "cpu_atom") == 0 ? "_atom" : "";
    struct import_metric metric = {
        .name = import_text(import, "%s%s", files_field(record, "MetricName"), suffix),
        .description = files_field(record, "BriefDescription"),
    };
    const double scale = hpci_strtod(scale_unit, &metric.unit);
    const char *formula = files_field(record, "MetricExpr");

    if (metric.unit > scale_unit && scale != 1)
        formula = import_text(import, "%s * (%s)", hpci_format_exact(scale).text, formula);
    context->metric = record;
    context->names = 0;
    if (!import_pmu(import, metric_pmu(context)))
        return;
    import_convert(import, &metric, formula, &(struct expression_names){write_name, context});
    import_add_metric(import, metric);
    import_join_sets(import, files_field(record, "MetricGroup"), suffix);
}

void pmu_events_import(struct import *import, const char *folder, const struct mapfile *map)
{
    struct context context = {
        .import = import,
        .standard = must(json_array()),
        .records = must(json_array()),
    };

    add_records(context.standard, folder);
    add_records(context.records, map->rows.items[0].path); /* the later rows are fall-backs */
    for (size_t i = 0; i < json_array_size(context.records); i++) {
        json_t *const record = json_array_get(context.records, i);
        complete_from_standard(&context, record);
        if (json_object_get(record, "EventName"))
            event_record_import(import, record, "cpu");
    }
    for (size_t i = 0; i < json_array_size(context.records); i++)
        if (json_object_get(json_array_get(context.records, i), "MetricName"))
            import_metric(&context, json_array_get(context.records, i));
    json_decref(context.standard);
    json_decref(context.records);
}
