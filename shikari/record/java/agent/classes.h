/* Gives probes to the chosen classes as they are loaded, for the preset calls. */
#ifndef SHIKARI_RECORD_JAVA_AGENT_CLASSES_H
#define SHIKARI_RECORD_JAVA_AGENT_CLASSES_H

#include "shikari/record/java/agent/agent.h"

/* While the JVM loads the agent. Does nothing unless CLASSES_VARIABLE is set. */
void classes_start(struct agent *agent, JavaVM *vm);

#endif
