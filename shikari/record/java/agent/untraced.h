/* Hides the agent's work from a library that shikari has preloaded into the same JVM. */
#ifndef SHIKARI_RECORD_JAVA_AGENT_UNTRACED_H
#define SHIKARI_RECORD_JAVA_AGENT_UNTRACED_H

#include <stdbool.h>

/* A declaration: nothing is traced from here to the end of the block, which must run no Java. */
#define UNTRACED                                                                                   \
    __attribute__((cleanup(untraced_end), unused)) const bool untraced = untraced_begin()

/* Leaves out the blocks that the JVM itself allocates. */
void untraced_sampling(const void *address_in_jvm);

bool untraced_begin(void);
void untraced_end(const bool *began);

#endif
