#include "monster/import/event_record.h"

#include <hpc/common.h>
#include <inttypes.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "monster/import/files.h"

enum {
    MSR_OFFCORE_RESPONSE = 0x1a6,
    MSR_OFFCORE_RESPONSE_1 = 0x1a7,
    MSR_OFF_MODULE_RESPONSE = 0x3e0,
    MSR_LOAD_LATENCY = 0x3f6,
    MSR_FRONTEND = 0x3f7,
};

struct encoder {
    const json_t *record;
    struct hpci_buffer terms;
    int status;
};

/* Fields that are a term of the kernel's under another name. */
static const char *const plain_fields[][2] = {
    {"CounterMask", "cmask"},
    {"Invert", "inv"},
    {"EdgeDetect", "edge"},
    {"AnyThread", "any"},
    {"Equal", "eq"},
    {"PortMask", "ch_mask"},
    {"FCMask", "fc_mask"},
    {"EnAllCores", "enallcores"},
    {"SliceId", "sliceid"},
    {"EnAllSlices", "enallslices"},
    {"ThreadMask", "threadmask"},
    {"RdWrMask", "rdwrmask"},
};

/* Units that the kernel does not call uncore_UNIT. */
static const char *const units[][2] = {
    {"CBO", "uncore_cbox"},
    {"SBO", "uncore_sbox"},
    {"HAC_CBO", "uncore_hac_cbox"},
    {"QPI LL", "uncore_qpi"},
    {"UPI LL", "uncore_upi"},
    {"L3PMC", "amd_l3"},
    {"DFPMC", "amd_df"},
    {"UMCPMC", "amd_umc"},
    {"hisi_sccl,l3c", "hisi_sccl*_l3c*"},
    {"hisi_sccl,hha", "hisi_sccl*_hha*"},
    {"hisi_sccl,ddrc", "hisi_sccl*_ddrc*"},
};

/* The files give a fixed counter's event a made-up code, and the kernel takes only some of those.
 * For the others it takes the code of the same event on a general counter. */
static const struct {
    const char *name;
    uint64_t config;
} fixed_events[] = {
    {"INST_RETIRED.ANY", 0xc0},      {"CPU_CLK_UNHALTED.THREAD", 0x3c},
    {"CPU_CLK_UNHALTED.CORE", 0x3c}, {"CPU_CLK_UNHALTED.THREAD_ANY", 0x3c},
    {"CPU_CLK_UNHALTED.REF", 0x300}, {"TOPDOWN_BAD_SPECULATION.ALL", 0x73},
    {"TOPDOWN_FE_BOUND.ALL", 0x19c}, {"TOPDOWN_RETIRING.ALL", 0x2c2},
};

/* 0 if the field is missing. Of a list, the first: the kernel moves an event to the others. */
static uint64_t number(struct encoder *encoder, const char *key)
{
    const json_t *const field = json_object_get(encoder->record, key);
    const char *const text = files_field(encoder->record, key);
    char first[32];
    uint64_t value = 0;

    if (json_is_integer(field) && json_integer_value(field) >= 0)
        return (uint64_t)json_integer_value(field);
    if (!field || json_is_null(field))
        return 0;
    hpci_snprintf(first, sizeof first, "%.*s", (int)strcspn(text, ","), text);
    if (hpci_parse_u64(first, &value) < 0)
        encoder->status = hpci_fail(EINVAL, "its %s is not a number", key);
    return value;
}

static void add_term(struct encoder *encoder, const char *term, uint64_t value)
{
    if (value || !encoder->terms.size)
        hpci_buffer_printf(&encoder->terms, value < 10 ? "%s%s=%" PRIu64 : "%s%s=0x%" PRIx64,
                           encoder->terms.size ? "," : "", term, value);
}

static bool is_fixed(const json_t *record)
{
    return hpci_name_starts_with(files_field(record, "Counter"), "fixed");
}

static void encode_extra_register(struct encoder *encoder)
{
    const uint64_t index = number(encoder, "MSRIndex");
    const uint64_t value = index ? number(encoder, "MSRValue") : 0;

    if (index == MSR_OFFCORE_RESPONSE || index == MSR_OFFCORE_RESPONSE_1)
        add_term(encoder, "offcore_rsp", value);
    else if (index == MSR_LOAD_LATENCY)
        add_term(encoder, "ldlat", value);
    else if (index == MSR_FRONTEND)
        add_term(encoder, "frontend", value);
    else if (index == MSR_OFF_MODULE_RESPONSE)
        add_term(encoder, "config1", value);
    else if (index)
        encoder->status = hpci_fail(ENOTSUP, "it needs the unknown register 0x%" PRIx64, index);
}

/* PEBS is the key until Ice Lake, and Precise with CollectPEBSRecord from then on. */
static void encode_precision(struct encoder *encoder)
{
    const uint64_t pebs = number(encoder, "PEBS");

    if (pebs == 2 || number(encoder, "CollectPEBSRecord") == 3 ||
        number(encoder, "MSRIndex") == MSR_LOAD_LATENCY)
        hpci_buffer_text(&encoder->terms, ",precision=required");
    else if (pebs || number(encoder, "Precise"))
        hpci_buffer_text(&encoder->terms, ",precision=optional");
}

static void encode_core(struct encoder *encoder, const char *name)
{
    uint64_t code = number(encoder, "EventCode");
    uint64_t mask = number(encoder, "UMask") | number(encoder, "UMaskExt") << 8;

    for (size_t i = 0; !code && i < HPCI_COUNT_OF(fixed_events); i++) {
        if (hpci_same_name(name, fixed_events[i].name)) {
            code = fixed_events[i].config & 0xff;
            mask = fixed_events[i].config >> 8;
        }
    }
    add_term(encoder, "event", code);
    add_term(encoder, "umask", mask);
    encode_extra_register(encoder);
}

static void encode_filter(struct encoder *encoder)
{
    const char *const filter = files_field(encoder->record, "Filter");
    const uint64_t value = number(encoder, "FILTER_VALUE");

    if (strchr(filter, '=') && import_is_plain(filter, "_,="))
        hpci_buffer_printf(&encoder->terms, ",%s", filter);
    else if (value && hpci_same_name(filter, "Filter1"))
        add_term(encoder, "config1", value << 32);
    else if (value || strchr(filter, '='))
        encoder->status = hpci_fail(ENOTSUP, "its filter is of an unknown kind");
}

static void encode_uncore(struct encoder *encoder, const char *pmu)
{
    /* An I/O stack's extended mask only repeats these two. */
    const bool by_port = number(encoder, "PortMask") || number(encoder, "FCMask");
    const uint64_t mask = (number(encoder, "UMask") | number(encoder, "UMaskExt") << 8) &
                          (by_port ? 0xff : UINT64_MAX);
    const uint64_t code = number(encoder, "EventCode");
    const uint64_t extended = number(encoder, "ExtSel");

    if (hpci_same_name(files_field(encoder->record, "CounterType"), "FREERUN")) {
        encoder->status = hpci_fail(ENOTSUP, "the files give no code for a free-running counter");
    } else if (is_fixed(encoder->record)) {
        add_term(encoder, "event", 0xff);
    } else if (json_object_get(encoder->record, "ConfigCode")) {
        add_term(encoder, "config", number(encoder, "ConfigCode"));
    } else if (extended || (strcmp(pmu, "uncore_pcu") == 0 && mask <= 0xff)) {
        /* The kernel has no term for these bits, or not on every model. */
        add_term(encoder, "config", code | mask << 8 | extended << 21);
    } else {
        add_term(encoder, "event", code);
        add_term(encoder, "umask", mask);
    }
    encode_filter(encoder);
}

/* The kernel has moved a client's uncore clock from one PMU to another. */
static const char *clock_pmu(const char *cpu)
{
    static const char *const in_first_cbox[] = {"3c", "3d", "45", "46", "47", "4e",
                                                "5e", "8e", "9e", "a5", "a6"};

    for (size_t i = 0; i < HPCI_COUNT_OF(in_first_cbox); i++)
        if (hpci_starts_with(cpu, "intel-6-") && hpci_starts_with(cpu + 8, in_first_cbox[i]))
            return "uncore_cbox_0";
    return "uncore_c[ln][oc][cu]*"; /* uncore_clock or uncore_cncu */
}

static const char *pmu_of_unit(struct import *import, const char *unit)
{
    for (size_t i = 0; i < HPCI_COUNT_OF(units); i++)
        if (hpci_same_name(unit, units[i][0]))
            return units[i][1];
    if (hpci_same_name(unit, "NCU") || hpci_same_name(unit, "CLOCK"))
        return clock_pmu(import->cpu);
    if (!import_is_plain(unit, "_"))
        return NULL;
    const bool bare = import_is_core(unit) || !hpci_starts_with(import->cpu, "intel");
    return import_text(import, "%s%s", bare ? "" : "uncore_", import_lower(import, unit));
}

/* With SMT off, an event may have more counters, and the kernel knows which is the case. */
static uint64_t general_counters(const json_t *record)
{
    const char *at = files_field(record, "CounterHTOff");
    uint64_t mask = 0;

    for (at = *at ? at : files_field(record, "Counter"); *at >= '0' && *at <= '9';) {
        const unsigned long counter = strtoul(at, NULL, 10);
        mask |= counter < 32 ? UINT64_C(1) << counter : 0;
        at += strspn(at, "0123456789");
        at += strspn(at, ", ");
    }
    return mask;
}

/* OFFCORE_RESPONSE:request=A:response=B is OFFCORE_RESPONSE.A.B, as in perf. */
static const char *dotted_name(struct import *import, const char *name)
{
    static const char start[] = "OFFCORE_RESPONSE:request=";
    static const char middle[] = ":response=";
    const char *const request = hpci_starts_with(name, start) ? name + strlen(start) : NULL;
    const char *const response = request ? strstr(request, middle) : NULL;

    return response ? import_text(import, "OFFCORE_RESPONSE.%.*s.%s", (int)(response - request),
                                  request, response + strlen(middle))
                    : name;
}

const char *event_record_threshold_term(const char *pmu)
{
    return import_is_core(pmu) || strstr(pmu, "arb") ? "cmask" : "thresh";
}

static void encode(struct encoder *encoder, struct import_event *event)
{
    const bool core = import_is_core(event->pmu);

    if (core)
        encode_core(encoder, event->name);
    else
        encode_uncore(encoder, event->pmu);
    for (size_t i = 0; i < HPCI_COUNT_OF(plain_fields); i++)
        add_term(encoder, i == 0 ? event_record_threshold_term(event->pmu) : plain_fields[i][1],
                 number(encoder, plain_fields[i][0]));
    if (core)
        encode_precision(encoder);
    event->counters = core ? general_counters(encoder->record) : 0;
}

void event_record_import(struct import *import, const json_t *record, const char *core_pmu)
{
    const char *const unit = files_field(record, "Unit");
    const char *const pmu = *unit ? pmu_of_unit(import, unit) : core_pmu;
    const char *const brief = files_field(record, "BriefDescription");
    struct encoder encoder = {.record = record};
    struct import_event event = {
        .name = dotted_name(import, files_field(record, "EventName")),
        .pmu = pmu ? pmu : "",
        .description = *brief ? brief : files_field(record, "PublicDescription"),
    };

    encode(&encoder, &event);
    if (!pmu)
        event.problem = "its unit is unknown";
    else if (encoder.status < 0)
        event.problem = import_text(import, "%s", hpc_last_error());
    else if (!json_object_get(record, "EventCode") && !json_object_get(record, "ConfigCode") &&
             !json_object_get(record, "Counter"))
        event.problem = "it has no code";
    event.terms = import_text(import, "%s", hpci_buffer_string(&encoder.terms));
    hpci_buffer_free(&encoder.terms);
    import_add_event(import, event);
}
