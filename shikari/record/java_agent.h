/* The recorder's side of --jit for Java: getting the agent in, and saying where that failed. */
#ifndef SHIKARI_RECORD_JAVA_AGENT_H
#define SHIKARI_RECORD_JAVA_AGENT_H

#include <hpc/target.h>
#include <stdbool.h>

struct recorder;

/* For a command, once the source has been created. */
void java_agent_launch(struct recorder *recorder);

/* For running processes. Returns whether any is a JVM. One that refuses the agent gets a note. */
bool java_agent_attach(struct recorder *recorder, const hpc_target *target);

/* After the last sample. */
void java_agent_note(struct recorder *recorder);

#endif
