/* The JVMTI agent that --jit loads into a JVM. It describes methods and generated code, and leaves
 * sampling and unwinding to shikari. Each load has a state of its own, so that several recordings
 * can watch one JVM. */
#ifndef SHIKARI_RECORD_JAVA_AGENT_AGENT_H
#define SHIKARI_RECORD_JAVA_AGENT_AGENT_H

#include "base/buffer.h"
#include "base/map.h"
#include "shikari/record/java/agent/hotspot.h"
#include "shikari/record/java/agent/protocol.h"

#include <jvmti.h>
#include <pthread.h>

/* Never freed, since a callback may still be running on another thread. */
struct agent {
    jvmtiEnv *jvmti;
    char *options;
    struct hotspot hotspot;
    pthread_mutex_t lock;      /* for what follows; never held during a call into the JVM */
    int socket, log;           /* -1 once shikari has gone */
    struct hpci_map described; /* from a jmethodID to its address at the time */
};

/* For callbacks. */
struct agent *agent_of(jvmtiEnv *jvmti);

/* A copy of the option's value for the caller to free, or NULL. */
char *agent_option(const struct agent *agent, const char *name);

/* Frees what JVMTI has allocated. NULL is allowed. */
static inline void agent_release(const struct agent *agent, void *memory)
{
    (*agent->jvmti)->Deallocate(agent->jvmti, memory);
}

#endif
