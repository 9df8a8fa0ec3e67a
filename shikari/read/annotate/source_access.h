/* Which files root may show as source. A binary or a recording chose their paths, and the text may
 * go into a report that is passed on. Other users are limited by their permissions alone. */
#ifndef SHIKARI_READ_ANNOTATE_SOURCE_ACCESS_H
#define SHIKARI_READ_ANNOTATE_SOURCE_ACCESS_H

#include <stdint.h>

/* Both return a descriptor or a negative errno: -EPERM where the rules refuse. */

/* A file that everyone can read, or a source file of `owner`. */
int source_open_named(const char *path, uint32_t owner);

/* Any file in a directory that the user gave; but through a link, only as above. */
int source_open_below(const char *directory, const char *rest);

#endif
