/* The names that enum hpc_value_flag has in CSV, in JSON and in saved runs. */
#ifndef HPC_BASE_VALUE_FLAGS_H
#define HPC_BASE_VALUE_FLAGS_H

#include <stdint.h>

#include "base/buffer.h"

/* Appends the names of the flags, with spaces between. */
void hpci_value_flags_text(struct hpci_buffer *out, uint32_t flags);

/* Appends the names as a JSON array; `key` is as in base/json.h. */
void hpci_value_flags_json(struct hpci_buffer *out, const char *key, uint32_t flags);

/* The flag of that name; 0 for NULL, and for a name that a later version brought. */
uint32_t hpci_value_flag_named(const char *name);

#endif
