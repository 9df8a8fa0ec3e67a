/* Writes compact JSON into a buffer. `key` is NULL inside an array and at the top. The writer has
 * no state: it places commas by the buffer's last byte, so flush a buffer only after a whole
 * top-level value or an opening bracket, or write the next comma yourself. */
#ifndef HPC_BASE_JSON_H
#define HPC_BASE_JSON_H

#include <stdint.h>

#include "base/buffer.h"

void hpci_json_object(struct hpci_buffer *out, const char *key);
void hpci_json_object_end(struct hpci_buffer *out);
void hpci_json_array(struct hpci_buffer *out, const char *key);
void hpci_json_array_end(struct hpci_buffer *out);

/* A NULL string, and a number that is not finite, are null. */
void hpci_json_string(struct hpci_buffer *out, const char *key, const char *value);
void hpci_json_number(struct hpci_buffer *out, const char *key, double value);
void hpci_json_integer(struct hpci_buffer *out, const char *key, int64_t value);
void hpci_json_unsigned(struct hpci_buffer *out, const char *key, uint64_t value);
void hpci_json_bool(struct hpci_buffer *out, const char *key, bool value);

#endif
