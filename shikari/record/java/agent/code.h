/* Describes the code that the JVM generates. */
#ifndef SHIKARI_RECORD_JAVA_AGENT_CODE_H
#define SHIKARI_RECORD_JAVA_AGENT_CODE_H

#include <jvmti.h>

void JNICALL code_on_method_load(jvmtiEnv *jvmti, jmethodID method, jint size, const void *start,
                                 jint map_length, const jvmtiAddrLocationMap *map,
                                 const void *compile_info);
void JNICALL code_on_method_unload(jvmtiEnv *jvmti, jmethodID method, const void *start);
void JNICALL code_on_stub(jvmtiEnv *jvmti, const char *name, const void *start, jint size);

#endif
