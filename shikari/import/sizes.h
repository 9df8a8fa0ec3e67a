/* Makes a recording of where the bytes of a binary go, as store/sizes.h describes. */
#ifndef SHIKARI_IMPORT_SIZES_H
#define SHIKARI_IMPORT_SIZES_H

#include "shikari/store/recording.h"
#include "shikari/symbols/binary.h"

/* Fills an uninitialised `recording` from an ELF file or an archive of them, with every frame
 * named. Returns 0, or a negative errno with nothing to free. */
int sizes_read(struct recording *recording, const char *path, struct binaries *binaries);

#endif
