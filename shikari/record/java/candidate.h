/* What /proc tells of a running process that may be a JVM. HotSpot opens its attach socket when it
 * gets SIGQUIT. That signal ends most other programs, and a JVM that is not ready for it. */
#ifndef SHIKARI_RECORD_JAVA_CANDIDATE_H
#define SHIKARI_RECORD_JAVA_CANDIDATE_H

#include <stdbool.h>
#include <stdint.h>

struct candidate {
    int pid;
    uint32_t own_pid; /* in its PID namespace */
    uint32_t uid, gid;
    bool is_jvm, is_stopped;
    const char *obstacle; /* why it must not get the signal, with the cure; or NULL */
};

/* Waits a few seconds for a JVM that is still starting. */
struct candidate candidate_examine(int pid);

#endif
