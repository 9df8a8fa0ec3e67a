/* The registers that matter to a measurement, with their fields, as data. */
#ifndef MONSTER_REGISTERS_DEFINITIONS_H
#define MONSTER_REGISTERS_DEFINITIONS_H

#include <stdbool.h>
#include <stdint.h>

enum field_kind {
    FIELD_NUMBER,
    FIELD_CODE,   /* a number that is shown in hexadecimal */
    FIELD_FAMILY, /* x86's family, which is the sum of its two parts */
    FIELD_SWITCH, /* one bit that --set may change */
};

struct register_field {
    const char *name;
    uint64_t mask; /* where it has gaps, its parts are put side by side */
    enum field_kind kind;
    const char *meaning;
};

enum register_source {
    REGISTER_CPUID,
    REGISTER_MSR,
    REGISTER_UNKNOWN_MSR, /* its meaning on this model is not known, so it is not touched */
    REGISTER_ARM_ID,      /* a file under the CPU's regs/identification */
    REGISTER_ARM_PMU,     /* a file under caps of the CPU's PMU */
    REGISTER_ARM_COUNTERS,
    REGISTER_ARM_HIDDEN,
};

enum cpuid_word {
    CPUID_EAX,
    CPUID_EBX,
    CPUID_ECX,
    CPUID_EDX,
    CPUID_WORDS,
};

struct register_definition {
    const char *name;
    /* Shell patterns for the start of a model such as "intel-6-97-atom", with spaces between. Of
     * the definitions that share a name, the first that fits is used. */
    const char *models;
    const struct register_field *fields; /* ends with a zero entry */
    enum register_source source;
    uint32_t number; /* of the MSR, or of CPUID's leaf */
    enum cpuid_word word;
    const char *file;
    const char *needs; /* a field of an earlier register; while it is 0, this one does not exist */

    /* For a register that each counter has. The counter's number is added to its name. */
    uint32_t counters;
    uint32_t stride;
    bool needs_is_count; /* `needs` says how many of them exist */
};

/* Ends with a zero entry. */
extern const struct register_definition register_definitions[];

#endif
