/* How a recording holds the sizes of a binary, for `shikari size`. A sample is a portion of the
 * file. Its stack is the section, the source file if that is known, and the function or variable.
 */
#ifndef SHIKARI_STORE_SIZES_H
#define SHIKARI_STORE_SIZES_H

#include "shikari/store/recording.h"

#define EVENT_SIZE "size"

#define WEIGHT_LOADED_BYTES "bytes"
#define WEIGHT_FILE_BYTES "file-bytes"

#define DETAIL_SECTION "section"
#define DETAIL_SIZE_KIND "kind" /* size_kind_name() */
#define DETAIL_SOURCE_FILE "file"

/* The first three are the columns of binutils' size. */
enum size_kind {
    SIZE_TEXT,
    SIZE_DATA,
    SIZE_BSS,
    SIZE_UNLOADED,
};

const char *size_kind_name(enum size_kind kind);

bool recording_holds_sizes(const struct recording *recording);

/* The loaded bytes of that kind. */
uint64_t size_of_kind(const struct recording *recording, enum size_kind kind);

#endif
