/* Whose requests a listener accepts. */
#ifndef HPCI_REMOTE_USERS_H
#define HPCI_REMOTE_USERS_H

#include <stdbool.h>
#include <sys/types.h>

/* Root is always accepted, so 0 serves for "no one more". */
struct hpci_users {
    uid_t own;
    uid_t behind_sudo;
    uid_t named;
};

/* `name` is a user's name or number, or NULL. Fails with EINVAL if there is no such user. */
int hpci_users_find(struct hpci_users *users, const char *name);

bool hpci_users_accept(const struct hpci_users *users, uid_t user);

#endif
