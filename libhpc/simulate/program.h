/* Whether the dynamic loader would put the simulator into a program. The module asks too, at each
 * exec, so nothing here allocates, takes a lock or is a cancellation point. */
#ifndef HPCI_SIMULATE_PROGRAM_H
#define HPCI_SIMULATE_PROGRAM_H

enum hpci_program_kind {
    HPCI_PROGRAM_SUITABLE, /* or not to be read or run, which the exec will tell */
    HPCI_PROGRAM_STATIC,
    HPCI_PROGRAM_PRIVILEGED, /* set-uid, set-gid, or with file capabilities */
    HPCI_PROGRAM_OTHER_ARCHITECTURE,
    HPCI_PROGRAM_OTHER_LIBC,
};

/* `path` is relative to the descriptor `folder`, as for openat. A script is judged by its
 * interpreter. */
enum hpci_program_kind hpci_program_kind(int folder, const char *path);

#endif
