/* Where a recording goes: a new private file, or a stream. */
#ifndef SHIKARI_STORE_DESTINATION_H
#define SHIKARI_STORE_DESTINATION_H

#include <stdbool.h>

struct destination {
    int fd;
    bool created;  /* a regular file of our making */
    bool kept_old; /* what was there before is now PATH.old */
};

/* Returns 0 or a negative errno. */
int destination_open(struct destination *destination, const char *path);

/* Undoes what opening did to the folder. */
void destination_discard(const struct destination *destination, const char *path);

#endif
