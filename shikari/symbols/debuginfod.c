#include "shikari/symbols/debuginfod.h"

#include "base/error.h"

#include <dlfcn.h>
#include <stdlib.h>

typedef void *begin_function(void);
typedef int find_function(void *client, const unsigned char *id, int size, char **path);
typedef void end_function(void *client);

static void *client_library(void)
{
    static void *library;
    if (!library)
        library = dlopen("libdebuginfod.so.1", RTLD_NOW);
    return library;
}

int fetch_check(void)
{
    const char *servers = getenv("DEBUGINFOD_URLS");
    if (!servers || !*servers)
        return hpci_fail(EINVAL, "--debuginfod has no server to ask; set DEBUGINFOD_URLS");
    if (!client_library())
        return hpci_fail(ENOENT, "--debuginfod needs libdebuginfod.so.1; install libdebuginfod1");
    return 0;
}

int fetch_file(enum fetched what, const uint8_t *build_id, size_t size)
{
    void *library = client_library();
    if (!library || !size)
        return -ENOENT;
    begin_function *begin = (begin_function *)dlsym(library, "debuginfod_begin");
    end_function *end = (end_function *)dlsym(library, "debuginfod_end");
    find_function *find = (find_function *)dlsym(
        library, what == FETCH_BINARY ? "debuginfod_find_executable" : "debuginfod_find_debuginfo");
    void *client = begin && end && find ? begin() : NULL;
    if (!client)
        return -ENOENT;
    int fd = find(client, build_id, (int)size, NULL);
    end(client);
    return fd;
}
