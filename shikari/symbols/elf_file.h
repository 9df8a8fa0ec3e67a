/* An open ELF file that may belong to someone hostile. A zeroed one is closed. */
#ifndef SHIKARI_SYMBOLS_ELF_FILE_H
#define SHIKARI_SYMBOLS_ELF_FILE_H

#include "shikari/symbols/binary.h"

#include <gelf.h>

enum {
    ANY_ROOT = -1 /* as a root: the path is the tool's own */
};

struct elf_file {
    Elf *elf;
    uint8_t *image; /* the whole file, if it is in memory; then there is no descriptor */
    int fd;
    bool is_mapped;
    uint8_t build_id[BUILD_ID_MAX];
    uint32_t build_id_size;
    uint16_t machine;
    uint64_t entry;
    uint64_t size, inode;
    int64_t mtime_ns;
    uint32_t owner;
};

/* Opens a regular file, and nothing that could block. Under a `root` descriptor, the path cannot
 * leave that root. Returns the descriptor or a negative errno. */
int open_in_root(int root, const char *path, bool follow_links);

/* Takes over `fd`, which may be a negative errno. `path` only says whether the file is the
 * system's, which nobody truncates, so that it can be mapped. */
bool elf_file_open(struct elf_file *file, int fd, const char *path);
/* Takes over `image`, from malloc. */
bool elf_file_open_image(struct elf_file *file, uint8_t *image, size_t size);
void elf_file_close(struct elf_file *file);

/* Reads the whole file, which then survives being overwritten. Earlier Elf pointers go stale. */
void elf_file_copy(struct elf_file *file);

/* Whether the file was written since it was opened. */
bool elf_file_changed(const struct elf_file *file);

bool elf_file_has_build_id(const struct elf_file *file, const uint8_t *id, size_t size);
bool elf_file_read(const struct elf_file *file, uint64_t offset, void *bytes, size_t size);

/* The section of that name, if the file holds its contents. `header` may be NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

/* Lower-case hexadecimal. */
struct build_id_text {
    char text[2 * BUILD_ID_MAX + 1];
};

struct build_id_text build_id_text(const uint8_t *id, size_t size);

/* Takes pairs of hexadecimal digits, skipping dashes. Returns the size, at most BUILD_ID_MAX. */
uint32_t build_id_parse(const char *text, uint8_t *id);

#endif
