#include "shikari/record/java/agent/untraced.h"

#include "shikari/record/preload/own_work.h"

#include <dlfcn.h>

static own_work_marker *mark;

__attribute__((constructor)) static void find_marker(void)
{
    mark = (own_work_marker *)dlsym(RTLD_DEFAULT, OWN_WORK_MARKER);
}

void untraced_sampling(const void *address_in_jvm)
{
    jvm_marker *mark_jvm = (jvm_marker *)dlsym(RTLD_DEFAULT, JVM_MARKER);

    if (mark_jvm)
        mark_jvm(address_in_jvm);
}

bool untraced_begin(void)
{
    return mark && mark(true);
}

void untraced_end(const bool *began)
{
    if (*began)
        mark(false);
}
