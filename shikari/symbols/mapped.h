/* Gets hold of what a live process has mapped, before it can be deleted or replaced. */
#ifndef SHIKARI_SYMBOLS_MAPPED_H
#define SHIKARI_SYMBOLS_MAPPED_H

#include "shikari/symbols/spaces.h"

/* Whether a mapping with this path has no file behind it. */
bool mapped_is_anonymous(const char *path);

/* Opens the very file of a mapping, whatever it holds. Returns a descriptor or a negative errno. */
int mapped_open(const struct map_event *event);

/* The folder that holds that file, for openat() and the like; or -1. */
int mapped_open_folder(const struct map_event *event);

/* NULL for memory that is not a file's, where only a JIT compiler can have put code. */
struct binary *mapped_binary(struct binaries *set, const struct map_event *event);

/* Call before the first address in a binary is handed out. Its identity is final afterwards. */
void mapped_use(struct binary *binary);

/* Lets go of a file that was overwritten, so that it gives no wrong names. */
void mapped_verify(struct binary *binary);

#endif
