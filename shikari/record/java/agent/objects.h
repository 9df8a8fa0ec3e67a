/* Samples the objects that the JVM allocates, for the preset allocations. */
#ifndef SHIKARI_RECORD_JAVA_AGENT_OBJECTS_H
#define SHIKARI_RECORD_JAVA_AGENT_OBJECTS_H

#include "shikari/record/java/agent/agent.h"

/* Does nothing unless the agent has OBJECTS_OPTION. */
void objects_start(struct agent *agent, JavaVM *vm);

#endif
