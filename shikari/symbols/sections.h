/* The sections of an ELF file, checked against its length and classed as binutils' size does. */
#ifndef SHIKARI_SYMBOLS_SECTIONS_H
#define SHIKARI_SYMBOLS_SECTIONS_H

#include "shikari/store/sizes.h"
#include "shikari/symbols/elf_file.h"

struct section {
    const char *name; /* lives while the file is open */
    enum size_kind kind;
    uint64_t size;
    bool is_stored; /* it takes room in the file, unlike .bss */
    /* Its symbols are found by address. Those of an object file, and thread-local ones, have only
     * an offset in their section. */
    bool has_address;
    uint64_t address;
    uint64_t position; /* the sum of the sizes of the sections before it */
};

struct sections {
    HPCI_ARRAY32(struct section) all; /* by ELF's index */
    bool are_segments;                /* the file lists no sections, so its segments stand in */
    uint64_t header_bytes;            /* ELF's header, and the tables of segments and sections */
    uint64_t padding_bytes;           /* what neither those nor any section holds */
};

/* Returns 0, or a negative errno if the file is damaged or no binary. `name` is for messages. Free
 * `all` whatever the result. */
int sections_of_file(const struct elf_file *file, const char *name, struct sections *sections);

#endif
