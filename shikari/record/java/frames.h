/* Unwinds HotSpot's frames on x86-64, from a copy of the stack. */
#ifndef SHIKARI_RECORD_JAVA_FRAMES_H
#define SHIKARI_RECORD_JAVA_FRAMES_H

#include "shikari/record/unwind/runtime.h"

/* Elsewhere stacks follow frame pointers. */
#define JAVA_UNWINDS (ARCH_MACHINE == EM_X86_64)

/* For struct unwind_runtime, with a struct jvm. */
enum step java_follow_frames(void *jvm, struct runtime_walk *out);

#endif
