/* Describes methods: their names, their lines, and where their bytecodes lie. */
#ifndef SHIKARI_RECORD_JAVA_AGENT_METHODS_H
#define SHIKARI_RECORD_JAVA_AGENT_METHODS_H

#include "shikari/record/java/agent/agent.h"

/* Call it, in a callback, before sending a record that holds the id. It is quick for a method that
 * has been described and not redefined since. */
void methods_describe(struct agent *agent, jmethodID method);

void methods_describe_loaded(struct agent *agent, JNIEnv *jni);

void JNICALL methods_on_class_prepare(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class);

#endif
