/* A folder in a JVM's /tmp, for what the JVM must reach and could not otherwise: a copy of the
 * agent, or a socket. */
#ifndef SHIKARI_RECORD_JAVA_AGENT_FOLDER_H
#define SHIKARI_RECORD_JAVA_AGENT_FOLDER_H

#define AGENT_FOLDER_COPY "shikari-java.so"
#define AGENT_FOLDER_SOCKET "socket"

struct agent_folder {
    int tmp; /* borrowed */
    int fd;
    char path[32]; /* as the JVM sees it */
};

/* These return a negative errno after hpci_fail(). */
int agent_folder_make(struct agent_folder *folder, int tmp);
int agent_folder_copy(const struct agent_folder *folder, const char *agent);
/* Returns a socket that anyone may connect to. */
int agent_folder_listen(const struct agent_folder *folder);

void agent_folder_remove(struct agent_folder *folder);

#endif
