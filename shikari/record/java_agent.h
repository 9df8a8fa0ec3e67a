/* The recorder's side of --jit for Java: getting the agent in, and saying where that failed. */
#ifndef SHIKARI_RECORD_JAVA_AGENT_H
#define SHIKARI_RECORD_JAVA_AGENT_H

#include "base/clock.h"
#include "shikari/record/java/launch.h"

#include <hpc/target.h>

/* How long a sample may wait for the description of its code, which the JVM reports late. Before
 * the JVM has started nothing can be described. */
#define JAVA_BRIEF_WAIT (30 * HPCI_MILLISECOND)
#define JAVA_USUAL_WAIT (400 * HPCI_MILLISECOND)
#define JAVA_LONGEST_WAIT (2 * HPCI_SECOND)

struct recorder;

/* All zero is a recording without --jit. */
struct java_agent {
    struct jvms *jvms;
    struct java_launch launch;
    char *problem;  /* why JVMs get no agent at all; or NULL */
    bool has_noted; /* a JVM that could not be attached to */
};

/* For a command, once the source has been created. */
void java_agent_launch(struct recorder *recorder);

/* For running processes. Returns whether any is a JVM. One that refuses the agent gets a note. */
bool java_agent_attach(struct recorder *recorder, const hpc_target *target);

/* After the last sample. */
void java_agent_note(struct recorder *recorder);

void java_agent_free(struct java_agent *agent);

#endif
