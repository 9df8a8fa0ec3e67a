#include "shikari/read/annotate/source_roots.h"

#include "base/array.h"
#include "base/buffer.h"
#include "shikari/read/annotate/source_access.h"

#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <string.h>

#define JVM_SOURCES "[!/]*.@(java|kt|scala|groovy|clj)"

/* Maven's and Gradle's src/main/java and the like, also in modules; and the JDK's own modules. */
static const char *const roots[] = {
    "", "src/*/*/", "*/", "src/*/", "*/src/*/*/", "*/*/src/*/*/",
};

static void add_literally(struct hpci_buffer *pattern, const char *text)
{
    for (; *text; text++) {
        if (strchr("*?[\\", *text))
            hpci_buffer_char(pattern, '\\');
        hpci_buffer_char(pattern, *text);
    }
}

static int open_by_pattern(const char *directory, const char *root, const char *path)
{
    struct hpci_buffer pattern = {0};
    glob_t found = {0};
    int fd = -ENOENT;

    add_literally(&pattern, directory);
    hpci_buffer_printf(&pattern, "/%s", root);
    add_literally(&pattern, path);
    if (glob(hpci_buffer_string(&pattern), 0, NULL, &found) == 0)
        fd = source_open_below(directory, found.gl_pathv[0] + strlen(directory));
    globfree(&found);
    hpci_buffer_free(&pattern);
    return fd;
}

int source_open_in_roots(const char *directory, const char *path)
{
    int fd = -ENOENT;

    if (fnmatch(JVM_SOURCES, path, FNM_EXTMATCH) != 0 || strstr(path, "../"))
        return fd;
    for (size_t i = 0; fd < 0 && i < HPCI_COUNT_OF(roots); i++)
        fd = open_by_pattern(*directory ? directory : ".", roots[i], path);
    return fd;
}
