/* The agent's end of the channel that protocol.h describes. */
#ifndef SHIKARI_RECORD_JAVA_AGENT_LOG_H
#define SHIKARI_RECORD_JAVA_AGENT_LOG_H

#include "shikari/record/java/agent/agent.h"

bool log_open(struct agent *agent);
void log_close(struct agent *agent);

/* Begins a record in `out` with these bytes. Append the rest, and pass the result to log_end(). */
size_t log_begin(struct hpci_buffer *out, uint32_t kind, const void *bytes, size_t size);
void log_end(struct hpci_buffer *out, size_t record);

/* Sends the records, from any thread, and frees `out`. Returns whether they were sent. If shikari
 * has gone, it turns off all of the agent's events. */
bool log_write(struct agent *agent, struct hpci_buffer *out);

#endif
