/* Binaries that another tool's file describes. Its processes are gone, or on another machine, so
 * nothing is taken from /proc, and a file serves only if it is shown to be the one that ran. */
#ifndef SHIKARI_SYMBOLS_DESCRIBED_H
#define SHIKARI_SYMBOLS_DESCRIBED_H

#include "shikari/symbols/binary.h"

/* A file or the vDSO, of which `identity` has the kind, the path and perhaps the build ID. It is
 * looked for when an address first points to it. */
struct binary *described_file(struct binaries *set, const struct binary_identity *identity,
                              const struct local_proof *proof);

/* For mapped_use(). */
void described_find(struct binary *binary);

/* Whether an address pointed to the binary, and no file was found. naming_run() does not warn of
 * these, because in a file from another machine they are the rule. */
bool described_is_missing(const struct binary *binary);

/* A part of a kernel whose symbols are not at hand. All its code has the one name. */
struct binary *described_kernel_part(struct binaries *set, const char *name);

/* /tmp is searched for its perf map only if the process ran since this machine's boot. */
struct binary *described_jit(struct binaries *set, uint32_t pid, bool is_this_boot);

/* Gives that binary the jitdump at `path`, if it is still the file that the process mapped. */
void described_add_dump(struct binary *jit, const char *path, uint64_t inode);

#endif
