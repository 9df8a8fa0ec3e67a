#include "base/limits.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/resource.h>

struct limit {
    int resource;
    atomic_bool raised;
    _Atomic rlim_t original;
};

static struct limit descriptors = {.resource = RLIMIT_NOFILE};
static struct limit locked_memory = {.resource = RLIMIT_MEMLOCK};

static bool raise_limit(struct limit *limit)
{
    struct rlimit now;
    if (getrlimit(limit->resource, &now) < 0 || now.rlim_cur >= now.rlim_max)
        return false;
    limit->original = now.rlim_cur;
    limit->raised = true;
    now.rlim_cur = now.rlim_max;
    int cause = errno; /* callers go on to explain the failure that brought them here */
    bool gained = setrlimit(limit->resource, &now) == 0;
    errno = cause;
    return gained;
}

static void restore_limit(const struct limit *limit)
{
    struct rlimit now;
    if (!limit->raised || getrlimit(limit->resource, &now) < 0 || now.rlim_cur != now.rlim_max)
        return;
    now.rlim_cur = limit->original;
    setrlimit(limit->resource, &now);
}

bool hpci_raise_descriptor_limit(void)
{
    return raise_limit(&descriptors);
}

bool hpci_raise_locked_memory_limit(void)
{
    return raise_limit(&locked_memory);
}

void hpci_restore_limits(void)
{
    restore_limit(&descriptors);
    restore_limit(&locked_memory);
}
