/* Which columns can really be counted here, found out by opening their events. */
#ifndef HPCI_FORMULA_TRIAL_H
#define HPCI_FORMULA_TRIAL_H

#include "formula/column_list.h"

/* Returns the hpc_value_flag bits that the column would carry, or a negative errno with the cause
 * as the last error. The column list must not have been packed. */
int hpci_trial_column(const struct hpci_draft *draft, const struct hpci_leaves *leaves);

/* Fills an empty column list with what opens of the default set, and `note` with what does not. */
int hpci_trial_default_set(struct hpci_column_list *columns, struct hpci_scope *scope,
                           struct hpci_buffer *note);

#endif
