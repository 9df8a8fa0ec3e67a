/* Files at paths that a measured program or a recording chose. */
#ifndef SHIKARI_SYMBOLS_SAFE_OPEN_H
#define SHIKARI_SYMBOLS_SAFE_OPEN_H

#include <limits.h>
#include <stdbool.h>

enum {
    ANY_ROOT = -1 /* as a root: the path is the tool's own */
};

/* Opens a regular file, and nothing that could block. Under a `root` descriptor, the path cannot
 * leave that root, except by `follow_links` before Linux 5.6. Returns the descriptor or a negative
 * errno: -EINVAL for another kind of file. */
int open_in_root(int root, const char *path, bool follow_links);

/* The same for any kind of file, which it does not open: the descriptor is one of O_PATH, or -1. */
int find_in_root(int root, const char *path, bool follow_links);

/* Where an open file really is, with no link in the path. Fails if the tool has no path to it, as
 * for a deleted file or a container's. */
bool local_path_of(int fd, char path[PATH_MAX]);

/* Whether every user may read the file. The path must have no link in it. */
bool path_is_public(const char *path);

#endif
