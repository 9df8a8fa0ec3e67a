/* The two things that JVMTI does not tell: the size of compiled code's frames, and where a method's
 * bytecodes lie. HotSpot exports the layout of its structures for debuggers. Nothing is written. */
#ifndef SHIKARI_RECORD_JAVA_AGENT_HOTSPOT_H
#define SHIKARI_RECORD_JAVA_AGENT_HOTSPOT_H

#include "shikari/record/java/agent/protocol.h"

#include <jvmti.h>

enum hotspot_fact {
    CODE_HEAPS, /* these three are addresses */
    CODE_START,
    CODE_END,
    ARRAY_LENGTH,
    ARRAY_ITEMS,
    HEAP_MEMORY,
    HEAP_SEGMENT_MAP,
    HEAP_SEGMENT_SHIFT,
    SPACE_LOW,
    SPACE_HIGH,
    BLOCK_BYTES,
    BLOB_FRAME_WORDS,
    METHOD_CONSTANTS,
    CONSTANTS_CODE_SIZE,
    CONSTANTS_BYTES,
    HOTSPOT_FACTS
};

struct hotspot {
    uint32_t abilities, release;
    uint64_t facts[HOTSPOT_FACTS]; /* offsets of fields, and sizes */
};

void hotspot_examine(struct hotspot *hotspot, jvmtiEnv *jvmti);

/* Once the JVM has started. */
struct java_ready hotspot_ready(const struct hotspot *hotspot);

/* Each gives 0 for what is not known. */
uint32_t hotspot_frame_bytes(const struct hotspot *hotspot, const void *code);
uint64_t hotspot_method_address(const struct hotspot *hotspot, uint64_t id);
/* Fills in the address and the bytecodes, from the id. */
void hotspot_locate_method(const struct hotspot *hotspot, struct java_method *method);

#endif
