/* Puts probes into one method: a call before its first instruction, and one before each return. */
#ifndef SHIKARI_RECORD_JAVA_AGENT_PROBED_CODE_H
#define SHIKARI_RECORD_JAVA_AGENT_PROBED_CODE_H

#include "shikari/record/java/agent/class_bytes.h"

enum {
    ENTER_PROBE_BYTES = 8, /* the method's own first instruction has this index */
    MAX_PROBED_METHODS = 1 << 22,
};

struct code_probes {
    const struct constant_pool *pool;
    uint32_t enter, leave; /* the two methods, in the constant pool */
    uint32_t number;       /* `enter` gets it as two arguments: the bits from 15 up, and the rest */
};

/* The number in the probe with which the bytecodes begin, or else UINT32_MAX. */
uint32_t probed_code_number(const uint8_t *code, size_t size);

/* Appends the body of a Code attribute, with probes. Fails, after appending anything, if the
 * attribute is malformed or the code would pass the JVM's limits on its size or on a branch. */
bool probed_code_write(struct hpci_buffer *out, struct class_input in,
                       const struct code_probes *probes);

#endif
