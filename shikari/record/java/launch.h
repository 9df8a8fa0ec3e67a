/* Gets the agent into the JVMs that a command starts. A JVM exits if it cannot load the agent that
 * its options name, so the file must be there for every descendant. */
#ifndef SHIKARI_RECORD_JAVA_LAUNCH_H
#define SHIKARI_RECORD_JAVA_LAUNCH_H

#include "shikari/record/java/agent_folder.h"
#include "shikari/record/java/jvms.h"

/* All zero has no copy. */
struct java_launch {
    bool has_copy;
    struct agent_folder folder;
};

/* Adds the JVM's option, as JAVA_TOOL_OPTIONS needs it. */
int java_launch_add_option(struct java_launch *launch, struct jvms *jvms, const char *agent,
                           struct hpci_buffer *out);

/* Removes the copy of the agent, unless a process that still runs has the option. */
void java_launch_end(struct java_launch *launch);

#endif
