/* Descriptors that the library keeps from one call to the next. The program may close them at any
 * time, as daemons do, and get their numbers again for files of its own. So each one is marked, and
 * is checked for the mark before every use. */
#ifndef HPCI_KERNEL_DESCRIPTOR_H
#define HPCI_KERNEL_DESCRIPTOR_H

#include <stdbool.h>
#include <stddef.h>

/* Above the numbers that programs and shells name in dup2(), and far from the next free one. */
enum {
    HPCI_HIGH_DESCRIPTOR = 256
};

/* Takes over a new descriptor, and returns its number from now on: never that of a standard stream,
 * nor one that was kept and not yet released. Returns -1 with errno set, also if `fd` is -1. */
int hpci_fd_keep(int fd);

/* The same, at HPCI_HIGH_DESCRIPTOR or above if the limit allows. */
int hpci_fd_keep_high(int fd);

/* Returns `fd` if it is still the one that was kept. Otherwise -1, on which any call gives EBADF.
 */
int hpci_fd_checked(int fd);

/* Closes it unless the program has. Ignores -1, keeps errno, and is no cancellation point. */
void hpci_fd_release(int fd);

/* How many are kept just now. */
size_t hpci_fds_kept(void);

/* Fails with EBADF, saying that the program has closed the descriptors of `owner`. */
int hpci_fail_closed(const char *owner);

#endif
