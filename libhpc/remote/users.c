#include "remote/users.h"

#include "base/error.h"

#include <pwd.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

static bool parse_uid(const char *text, uid_t *uid)
{
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || number >= UINT32_MAX)
        return false;
    *uid = (uid_t)number;
    return true;
}

int hpci_users_find(struct hpci_users *users, const char *name)
{
    *users = (struct hpci_users){.own = geteuid()};
    const char *behind_sudo = secure_getenv("SUDO_UID");
    if (behind_sudo)
        parse_uid(behind_sudo, &users->behind_sudo);
    if (!name || parse_uid(name, &users->named))
        return 0;
    struct passwd entry;
    struct passwd *found = NULL;
    char strings[16384];
    getpwnam_r(name, &entry, strings, sizeof strings, &found);
    if (!found)
        return hpci_fail(EINVAL, "there is no user '%s'; give a login name or a number", name);
    users->named = found->pw_uid;
    return 0;
}

bool hpci_users_accept(const struct hpci_users *users, uid_t user)
{
    return user == 0 || user == users->own || user == users->behind_sudo || user == users->named;
}
