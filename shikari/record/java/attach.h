/* Loads the agent into a JVM that is already running, through HotSpot's attach socket. */
#ifndef SHIKARI_RECORD_JAVA_ATTACH_H
#define SHIKARI_RECORD_JAVA_ATTACH_H

#include "shikari/record/java/candidate.h"
#include "shikari/record/java/jvms.h"

/* Returns once the agent has described all that the JVM holds. The message of a failure calls the
 * JVM "it". No file stays behind but the JVM's own socket, which it removes when it exits. */
int attach_agent(struct jvms *jvms, const struct candidate *jvm, const char *agent);

#endif
