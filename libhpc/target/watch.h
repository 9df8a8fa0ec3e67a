/* One descriptor that wakes a poll when a process or thread may have ended. */
#ifndef HPCI_TARGET_WATCH_H
#define HPCI_TARGET_WATCH_H

#include <stdbool.h>

struct hpci_watch {
    int fd;      /* stays the same, whatever is watched */
    int trigger; /* a pidfd or a timer inside it, or -1 */
    bool ticking;
};

int hpci_watch_open(struct hpci_watch *watch);

/* Watches one process in place of the last. With 0, or where the kernel has no pidfd (before 5.3),
 * the descriptor wakes at short intervals instead. */
int hpci_watch_process(struct hpci_watch *watch, int pid);

/* Returns whether the descriptor woke within the timeout. */
bool hpci_watch_wait(const struct hpci_watch *watch, int timeout_ms);

void hpci_watch_close(struct hpci_watch *watch);

#endif
