/* The simulator slows a program down, so a rate of simulated events is taken over modelled time. */
#ifndef HPCI_FORMULA_MODELLED_TIME_H
#define HPCI_FORMULA_MODELLED_TIME_H

#include "formula/leaves.h"

/* If the program reads a simulated event, makes its `seconds` the cycles over the model's clock. */
int hpci_use_modelled_time(struct hpci_program *program, struct hpci_leaves *leaves);

#endif
