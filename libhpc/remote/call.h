/* The caller's side of one request. Each has a connection of its own, so there is no state for
 * threads to share, for a fork to copy, or for the program to close by mistake. */
#ifndef HPCI_REMOTE_CALL_H
#define HPCI_REMOTE_CALL_H

#include "remote/protocol.h"

enum {
    HPCI_CALL_TIMEOUT_MS = 2000
};

/* Connects *fd, which is made first if it is -1, and can be used again after a failure. Returns
 * 0, -ENOTCONN if nothing listens there, or another negative errno. */
int hpci_call_connect(int *fd, struct hpci_address address);

/* Who is at the other end; process 0 and user -1 if that is unknown. */
struct ucred hpci_call_peer(int fd);

void hpci_call_send(int fd, const struct hpci_packet *packet);

/* The tool's result, -ETIMEDOUT or -ECONNRESET. */
int hpci_call_await(int fd, uint64_t deadline);

/* Sets the last error for such a result, and returns it. */
int hpci_call_explain(int result);

#endif
