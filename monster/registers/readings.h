/* The registers of some CPUs, as they were read. */
#ifndef MONSTER_REGISTERS_READINGS_H
#define MONSTER_REGISTERS_READINGS_H

#include "cli/ids.h"
#include "monster/registers/definitions.h"

struct reading {
    const struct register_definition *definition;
    char name[32];
    char model[32]; /* of the CPU, such as "intel-6-97-atom" */
    int cpu;
    uint32_t number;
    uint64_t value;
    char *cause; /* why there is no value, and the cure; NULL if there is one */
};

struct readings {
    HPCI_ARRAY(struct reading) all; /* CPU by CPU */
    bool is_virtual;
};

void readings_take(struct readings *readings, const cli_id_list *cpus);
void readings_free(struct readings *readings);

uint64_t reading_field(const struct reading *reading, const struct register_field *field);

/* Sets the last error for a failure of x86.h's access to an MSR, and returns `status`. */
int readings_explain_msr(int status);

#endif
