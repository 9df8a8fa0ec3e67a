/* The files and other regions that hold code, each known by its identity and not by its path.
 * Nothing in symbols/ or unwind/ is thread-safe: use a set and all that came from it on one thread
 * at a time. */
#ifndef SHIKARI_SYMBOLS_BINARY_H
#define SHIKARI_SYMBOLS_BINARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BUILD_ID_MAX 32

enum binary_kind {
    BINARY_FILE,    /* addresses are the linker's, as objdump shows them */
    BINARY_UNREAD,  /* a file that could not be read while recording: addresses are file offsets */
    BINARY_VDSO,    /* addresses are the linker's */
    BINARY_KERNEL,  /* with its modules; addresses are absolute */
    BINARY_JIT,     /* one process's anonymous code; addresses are absolute */
    BINARY_UNKNOWN, /* whatever lies in no mapping; addresses are absolute */
};

/* All that a recording needs in order to find a binary again. */
struct binary_identity {
    enum binary_kind kind;
    /* As the process saw it; "[vdso]", "[kernel]", "[jit]" or "[unknown]" for the other kinds. */
    const char *path;
    /* The kernel's is the ID of this boot, because its addresses hold for one boot only. */
    uint8_t build_id[BUILD_ID_MAX];
    uint32_t build_id_size;
    uint16_t machine; /* ELF e_machine */
    uint64_t size;    /* JIT: how many earlier programs in the process generated code */
    int64_t mtime_ns; /* JIT: when the process was first seen, to tell a stale perf map */
    uint32_t pid;     /* JIT: the process, as it numbers itself */
    uint32_t uid;     /* who owns the file; for JIT code, who must own the perf map */
};

/* What tells a file that has no recorded build ID. All zero for another machine's. */
struct local_proof {
    uint64_t inode, generation; /* the latter may be 0 */
    int64_t unchanged_since_ns;
    bool is_own_vdso;
};

struct binary;
struct binaries;

/* A point in the code that means the same in every process. */
struct code_address {
    struct binary *binary; /* never NULL */
    uint64_t address;
};

/* Where else to look for binaries and their debug files. The strings are copied. */
struct binary_search {
    const char *const *debug_dirs; /* searched before /usr/lib/debug */
    size_t debug_dir_count;
    const char *sysroot; /* a copy of the recorded machine's root, or NULL */
    bool debuginfod;     /* ask the servers in DEBUGINFOD_URLS */
};

/* `search` may be NULL. Reads no file. Fails, with NULL, on a directory that does not exist. */
struct binaries *binaries_new(const struct binary_search *search);
void binaries_free(struct binaries *binaries);

struct binary *binaries_kernel(struct binaries *binaries);
struct binary *binaries_unknown(struct binaries *binaries);

/* The binary that a recording describes. If no file with that identity is found, its addresses
 * get no names, and binary_problem() says why. */
struct binary *binaries_find(struct binaries *binaries, const struct binary_identity *identity);

/* The binary in a file that the user named, which it takes over. Nothing is looked for but its
 * debug file. */
struct elf_file;
struct binary *binaries_adopt(struct binaries *binaries, const char *path,
                              const struct elf_file *file);

/* Final once a code_address has pointed to the binary. It lives as long as the set. */
const struct binary_identity *binary_identity(const struct binary *binary);

/* Counts from 0 within the set, so that callers can keep their own data in an array. */
uint32_t binary_index(const struct binary *binary);

/* Why names are missing, with the cure, or NULL. Ask after naming. */
const char *binary_problem(const struct binary *binary);

#endif
