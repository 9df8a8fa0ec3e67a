/* How much of its frame a compiled method has at an instruction, by the x86-64 prologues and
 * epilogues that HotSpot's compilers write. */
#ifndef SHIKARI_RECORD_JAVA_COMPILED_FRAME_H
#define SHIKARI_RECORD_JAVA_COMPILED_FRAME_H

#include "shikari/record/java/jvm.h"

struct compiled_frame {
    uint32_t return_offset; /* from the stack pointer to the return address */
    bool has_saved_fp;      /* just below that; otherwise the register still holds the caller's */
};

/* `offset` is that of an instruction of a JVM_COMPILED. */
struct compiled_frame compiled_frame_at(const struct jvm_code *code, uint64_t offset);

/* Whether the instruction that ends at `offset` can be a call. */
bool compiled_follows_call(const struct jvm_code *code, uint64_t offset);

#endif
