/* The native methods that probed classes call. They report through the library that the preset
 * calls preloads, as the probes of native code do. */
#ifndef SHIKARI_RECORD_JAVA_AGENT_PROBES_H
#define SHIKARI_RECORD_JAVA_AGENT_PROBES_H

#include "shikari/record/java/agent/agent.h"

/* A method is identified from the stack at its first call. But those of the boot loader may run
 * while a virtual thread is being mounted, when a look at the stack would wait for ever. They have
 * odd numbers, and must be identified beforehand. */
enum {
    FIRST_BOOT_NUMBER = 1
};

void probes_identify_methods(jclass class);

/* While the JVM loads the agent. Fails in a process without the library. */
bool probes_prepare(struct agent *agent, JavaVM *vm);

/* Defines PROBE_CLASS, once the JVM is initialised. */
bool probes_define(JNIEnv *jni);

#endif
