/* The frames of Java stacks. A *position* is a line of a method, with the lines at which it was
 * inlined, or a stub. A frame's address stands for its position and not for an instruction,
 * so it means the same whichever tier ran the line, and wherever the code has moved since. */
#ifndef SHIKARI_RECORD_JAVA_POSITIONS_H
#define SHIKARI_RECORD_JAVA_POSITIONS_H

#include "shikari/record/java/jvm.h"
#include "shikari/store/catalog.h"
#include "shikari/symbols/jit.h"

/* Each gives an address for the JVM's binary of generated code, with POSITION_BIT. A `method` or
 * `code` of NULL gives a position without a name. */
uint64_t position_in_method(struct jvm *jvm, const struct method *method, int32_t bci);
uint64_t position_in_code(struct jvm *jvm, struct jvm_code *code, uint64_t address);

/* Names the catalog's frame of such an address. */
void position_name_frame(const struct jvm *jvm, struct catalog *catalog, uint32_t frame);

#endif
