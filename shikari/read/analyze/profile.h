/* Opens a recording for analysis: every frame has a name afterwards. */
#ifndef SHIKARI_READ_ANALYZE_PROFILE_H
#define SHIKARI_READ_ANALYZE_PROFILE_H

#include "shikari/store/recording.h"

/* Where else to look for names. With any of these, frames that have no line are named again. */
struct profile_options {
    const char *debug_dir;
    const char *sysroot;
    bool debuginfod;
    bool without_code; /* for a command that shows no instructions */
    bool of_sizes;     /* the file is a binary, whose sizes make the recording */
};

/* Reads `path` ("-" is standard input), ours or another tool's, into an uninitialised `recording`,
 * showing progress on a terminal. Frames without names get them from the binaries, or else
 * "library+0xADDRESS". A damaged file succeeds, with recording->damage set. `options` may be NULL.
 * Returns 0, or a negative errno with nothing to free. */
int profile_open(struct recording *recording, const char *path,
                 const struct profile_options *options);

/* Names each frame that has no name by its library and address. */
void profile_name_the_rest(struct catalog *catalog);

#endif
