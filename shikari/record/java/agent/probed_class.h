/* Rewrites a class file so that each of its methods reports its calls and returns. */
#ifndef SHIKARI_RECORD_JAVA_AGENT_PROBED_CLASS_H
#define SHIKARI_RECORD_JAVA_AGENT_PROBED_CLASS_H

#include <stdatomic.h>

#include "shikari/record/java/agent/probed_code.h"

/* The probes are native methods of this class. Every loader and module can reach java.lang. */
#define PROBE_CLASS "java/lang/ShikariProbes"
#define ENTER_PROBE "enter"
#define ENTER_PROBE_TYPE "(II)V"
#define LEAVE_PROBE "leave"
#define LEAVE_PROBE_TYPE "()V"

enum {
    NUMBER_STEP = 2 /* from one method's number to the next */
};

/* Appends the class file of PROBE_CLASS. */
void probed_class_write_probes(struct hpci_buffer *out);

/* The name of the class, with slashes, for the caller to free; or NULL. */
char *probed_class_name(const uint8_t *bytes, size_t size);

/* Fills the empty `out` with the class, whose methods take their numbers from `next_number`.
 * Returns how many are left without probes, or -1 if the file is malformed or its constant pool is
 * full. */
int32_t probed_class_write(struct hpci_buffer *out, const uint8_t *bytes, size_t size,
                           _Atomic uint32_t *next_number);

#endif
