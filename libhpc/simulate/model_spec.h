/* The modelled processor, as --model and HPC_MODEL name it. */
#ifndef HPCI_SIMULATE_MODEL_SPEC_H
#define HPCI_SIMULATE_MODEL_SPEC_H

#include "simulate/interface.h"

/* The clock that turns modelled cycles into modelled time. */
#define HPCI_MODEL_HZ 3e9

struct hpci_model_name {
    char text[128];
};

/* Sets the caches and `baseline_cpuid` of `simulation`. NULL or "" is this machine's model. */
int hpci_model_parse(struct hpci_simulation *simulation, const char *spec);

/* The one spelling of a model, which parses to the same on any machine. */
struct hpci_model_name hpci_model_name(const struct hpci_simulation *simulation);

#endif
