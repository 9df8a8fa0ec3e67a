/* What is behind the handles of binary.h. For symbols/ alone. */
#ifndef SHIKARI_SYMBOLS_BINARY_PRIVATE_H
#define SHIKARI_SYMBOLS_BINARY_PRIVATE_H

#include "base/array.h"
#include "base/intern.h"
#include "shikari/symbols/eh_frame.h"
#include "shikari/symbols/go_table.h"
#include "shikari/symbols/python.h"

enum {
    LOST_ROOT = -2
};

struct segment {
    uint64_t offset, size, address;
};

/* Each part is read when it is first asked for; see contents.h. */
struct names {
    bool has_symbols, has_variables, has_stubs, has_debug_file, has_dwarf, has_lines;
    struct symbol_table symbols, variables, bounds, slots, stubs;
    struct elf_file debug_file, embedded, shared_file;
    Dwarf *dwarf, *shared_dwarf;
    struct line_index *lines;
};

struct binary {
    struct binaries *set;
    struct binary_identity identity;
    uint32_t index;
    const char *problem;

    struct elf_file file;
    struct elf_file overwritten; /* the former `file`, kept for the rules that point into it */
    HPCI_ARRAY32(struct segment) segments; /* the executable ones */
    uint64_t lowest, highest; /* the linker's addresses of all that is loaded, with .bss */
    int root;                 /* the process's root, or for JIT code its /tmp, if not negative */
    bool was_mapped;          /* seen in a process, rather than described by a recording */
    bool is_used;             /* an address has pointed to it */

    bool is_described, is_missing; /* see described.h */
    struct local_proof proof;

    bool has_eh_table, has_eh_frame, has_debug_frame, has_plt_bounds; /* each was looked for */
    struct symbol_table plt_bounds;
    struct eh_table eh_table;
    bool knows_language;
    struct go_table *go;     /* NULL in other languages */
    enum python_kind python; /* 0 until it is asked for */
    Dwarf_CFI *eh_frame, *debug_frame;
    struct names names;
    struct generated *generated; /* for JIT code, or NULL; see generated.h */

    const void *catalog; /* the last that it was added to, and its id there */
    uint32_t catalog_id;
    const char *catalog_path; /* tells a new catalog at the same address from the old one */
};

struct root {
    int fd;
    uint64_t device, inode;
};

struct binaries {
    HPCI_ARRAY32(struct binary *) all;
    struct binary *kernel, *unknown, *vdso;
    struct hpci_intern texts;
    int64_t created_ns;

    struct hpci_intern file_keys; /* of mapped files; by_key has the binary of each */
    HPCI_ARRAY32(struct binary *) by_key;
    uint32_t opened_since_sweep;
    size_t copied_bytes;
    HPCI_ARRAY32(struct root) roots; /* of containers, and private /tmp directories */

    HPCI_ARRAY32(const char *) debug_dirs;
    int sysroot;
    bool debuginfod;
    int fetch_error; /* the errno of a server that gave no answer, or 0 */
    bool has_debug_index;
    struct hpci_map debug_index; /* from the hash of a build ID to the text of a path */
};

/* A copy that lives as long as the set. */
const char *binaries_keep(struct binaries *set, const char *text);

/* Takes over `fd`, which may be negative, and returns the set's one descriptor for that directory.
 * Returns ANY_ROOT if it is the tool's `own`, and LOST_ROOT if the set holds too many. */
int binaries_keep_directory(struct binaries *set, int fd, const char *own);

/* Sets the problem, unless the binary has one. That of a file begins with its path and " has no ",
 * by which it is found and withdrawn once it is mended. */
void binary_complain(struct binary *binary, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

struct binary *binary_add(struct binaries *set, const struct binary_identity *identity);

/* Takes over the file. */
void binary_attach(struct binary *binary, const struct elf_file *file);

/* The linker's address for a file offset in an executable segment. */
static inline uint64_t binary_address_at(const struct binary *binary, uint64_t offset)
{
    if (!binary->segments.count)
        return offset;
    const struct segment *segment = binary->segments.items + binary->segments.count - 1;
    while (segment > binary->segments.items && offset < segment->offset)
        segment--;
    return offset - segment->offset + segment->address;
}

/* Sets all that an identity takes from its file. */
void identity_describe_file(struct binary_identity *identity, const struct elf_file *file);

/* Puts the ID of this boot in place of a build ID. */
void identity_set_boot(struct binary_identity *identity);
bool identity_is_this_boot(const struct binary_identity *identity);

#endif
