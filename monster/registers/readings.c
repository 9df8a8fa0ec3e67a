#include "monster/registers/readings.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "cli/exit.h"
#include "monster/registers/arm.h"
#include "monster/registers/x86.h"

enum {
    CORE_TYPE_ATOM = 0x20,
    CORE_TYPE_CORE = 0x40,
};

/* The reading of one CPU. */
struct reader {
    struct readings *readings;
    const struct hpc_machine *machine; /* on Arm only: to describe it disturbs the counters */
    size_t first;                      /* of this CPU's readings */
    struct reading blank;
};

static uint64_t gather_bits(uint64_t value, uint64_t mask)
{
    uint64_t gathered = 0;

    for (int bit = 63; bit >= 0; bit--)
        if (mask >> bit & 1)
            gathered = gathered << 1 | (value >> bit & 1);
    return gathered;
}

uint64_t reading_field(const struct reading *reading, const struct register_field *field)
{
    const uint64_t bits = gather_bits(reading->value, field->mask);

    return field->kind == FIELD_FAMILY ? (bits & 0xf) + (bits >> 4) : bits;
}

static const char *vendor_name(uint32_t ebx)
{
    return memcmp(&ebx, "Genu", sizeof ebx) == 0   ? "intel"
           : memcmp(&ebx, "Auth", sizeof ebx) == 0 ? "amd"
           : memcmp(&ebx, "Hygo", sizeof ebx) == 0 ? "hygon"
                                                   : "x86";
}

/* Each CPU is asked itself, because the cores of a hybrid chip differ. */
static int identify(int cpu, char *model, size_t size)
{
    uint32_t vendor[CPUID_WORDS], version[CPUID_WORDS], hybrid[CPUID_WORDS];
    int status = x86_cpuid(cpu, 0, vendor);

    if (status == 0)
        status = x86_cpuid(cpu, 1, version);
    if (status != 0) {
        snprintf(model, size, "%s", status == -ENOSYS ? "arm" : "x86");
        return status;
    }

    const uint32_t eax = version[CPUID_EAX];
    const uint32_t type = x86_cpuid(cpu, 0x1a, hybrid) == 0 ? hybrid[CPUID_EAX] >> 24 : 0;

    snprintf(model, size, "%s-%x-%02x%s", vendor_name(vendor[CPUID_EBX]),
             (eax >> 8 & 0xf) + (eax >> 20 & 0xff), (eax >> 4 & 0xf) | (eax >> 12 & 0xf0),
             type == CORE_TYPE_ATOM   ? "-atom"
             : type == CORE_TYPE_CORE ? "-core"
                                      : "");
    return 0;
}

/* A pattern fits whole parts of the model, so intel-6-5 does not fit intel-6-55. */
static bool fits(const char *patterns, const char *model)
{
    char pattern[64], ended[64];

    snprintf(ended, sizeof ended, "%s-", model);
    while (*patterns) {
        const size_t length = strcspn(patterns, " ");

        snprintf(pattern, sizeof pattern, "%.*s-*", (int)length, patterns);
        if (fnmatch(pattern, ended, 0) == 0)
            return true;
        patterns += length + (patterns[length] == ' ');
    }
    return false;
}

/* 0 if the field was not read. */
static uint64_t earlier_field(const struct reader *reader, const char *name)
{
    for (size_t i = reader->first; i < reader->readings->all.count; i++) {
        const struct reading *reading = &reader->readings->all.items[i];

        for (const struct register_field *field = reading->definition->fields; field->name; field++)
            if (!reading->cause && strcmp(field->name, name) == 0)
                return reading_field(reading, field);
    }
    return 0;
}

int readings_explain_msr(int status)
{
    switch (-status) {
    case ENOENT:
    case ENXIO:
        return hpci_fail(-status, "there is no /dev/cpu/N/msr; run `sudo modprobe msr`, or give a "
                                  "container that device");
    case EACCES:
    case EPERM:
        return hpci_fail(-status, "/dev/cpu/N/msr is for root, with CAP_SYS_RAWIO; use sudo");
    case EIO:
        return hpci_fail(EIO, "the processor or the hypervisor refuses it; a virtual machine has "
                              "only the registers that its host passes on");
    default:
        return hpci_fail(-status, "cannot use /dev/cpu/N/msr: %s", strerror(-status));
    }
}

static int fail_missing(const struct reader *reader)
{
    return hpci_fail(ENODATA, "CPUID says that this processor lacks it%s",
                     reader->readings->is_virtual
                         ? "; a virtual machine has only what its host passes on, such as a PMU"
                         : "");
}

static int read_cpuid(const struct reader *reader, struct reading *reading)
{
    uint32_t words[CPUID_WORDS] = {0};
    const int status = x86_cpuid(reading->cpu, reading->number, words);

    reading->value = words[reading->definition->word];
    if (status == -ENODATA)
        return fail_missing(reader);
    return status < 0 ? hpci_fail(-status, "monster may not run on that CPU, so it cannot identify "
                                           "it; leave the cpuset, or choose others with -C")
                      : 0;
}

static int read_value(const struct reader *reader, struct reading *reading)
{
    const struct register_definition *definition = reading->definition;
    int status;

    if (definition->needs && !earlier_field(reader, definition->needs))
        return fail_missing(reader);
    switch (definition->source) {
    case REGISTER_CPUID:
        return read_cpuid(reader, reading);
    case REGISTER_MSR:
        status = x86_read_msr(reading->cpu, reading->number, &reading->value);
        return status < 0 ? readings_explain_msr(status) : 0;
    case REGISTER_UNKNOWN_MSR:
        return hpci_fail(ENOTSUP, "monster does not know the prefetchers' switches on this model; "
                                  "look for them in the firmware's settings");
    default:
        return arm_read(reader->machine, definition, reading->cpu, &reading->value);
    }
}

/* Registers that do not exist get one reading, which says so. */
static uint32_t instances(const struct reader *reader, const struct register_definition *definition)
{
    const uint64_t reported = definition->counters ? earlier_field(reader, definition->needs) : 0;

    if (!reported)
        return 1;
    return definition->needs_is_count && reported < definition->counters ? (uint32_t)reported
                                                                         : definition->counters;
}

static void read_register(struct reader *reader, const struct register_definition *definition)
{
    for (uint32_t i = 0, count = instances(reader, definition); i < count; i++) {
        struct reading reading = reader->blank;

        reading.definition = definition;
        reading.number = definition->number + i * definition->stride;
        if (definition->counters)
            snprintf(reading.name, sizeof reading.name, "%s%u", definition->name, i);
        else
            snprintf(reading.name, sizeof reading.name, "%s", definition->name);
        if (read_value(reader, &reading) < 0)
            reading.cause = must(strdup(hpc_last_error()));
        or_die(HPCI_PUSH(&reader->readings->all, reading));
    }
}

static void read_cpu(struct reader *reader, int cpu)
{
    const char *last_name = "";

    reader->first = reader->readings->all.count;
    reader->blank.cpu = cpu;
    if (identify(cpu, reader->blank.model, sizeof reader->blank.model) == -ENOSYS &&
        !reader->machine && !(reader->machine = hpc_machine_describe()))
        die_with_last_error();
    for (const struct register_definition *next = register_definitions; next->name; next++) {
        if (strcmp(next->name, last_name) == 0 || !fits(next->models, reader->blank.model))
            continue;
        last_name = next->name;
        read_register(reader, next);
        reader->readings->is_virtual |= earlier_field(reader, "hypervisor") != 0;
    }
}

void readings_take(struct readings *readings, const cli_id_list *cpus)
{
    struct reader reader = {.readings = readings};

    HPCI_EACH(cpu, cpus)
        read_cpu(&reader, *cpu);
    hpc_machine_free(reader.machine);
}

void readings_free(struct readings *readings)
{
    HPCI_EACH(reading, &readings->all)
        free(reading->cause);
    HPCI_ARRAY_FREE(&readings->all);
}
