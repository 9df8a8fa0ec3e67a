/* An open ELF file that may belong to someone hostile. A zeroed one is closed. */
#ifndef SHIKARI_SYMBOLS_ELF_FILE_H
#define SHIKARI_SYMBOLS_ELF_FILE_H

#include "base/array.h"
#include "shikari/symbols/binary.h"
#include "shikari/symbols/safe_open.h"

#include <gelf.h>
#include <sys/types.h>

struct elf_file {
    Elf *elf;
    uint8_t *image; /* the whole file, if it is in memory; then there is no descriptor */
    int fd;
    bool is_mapped;  /* only the system's files are, which nobody truncates */
    bool is_partial; /* read from a process, which has only what the loader needs */
    bool is_own;     /* this user's, and in no container */
    uint8_t build_id[BUILD_ID_MAX];
    uint32_t build_id_size;
    uint16_t machine;
    uint64_t entry;
    uint64_t size, inode;
    int64_t mtime_ns;
    uint32_t owner;
    uint64_t load_address;         /* of a partial one; otherwise 0 */
    HPCI_ARRAY32(void *) unpacked; /* the contents of sections; see unpack.h */
};

/* Takes over `fd`, which may be a negative errno. Refuses a file that would take far more memory
 * than disk, through holes or compression. */
bool elf_file_open(struct elf_file *file, int fd);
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

/* The same for ".debug_" and `name`, which GNU's older compression spells ".zdebug_". */
bool elf_file_has_dwarf(const struct elf_file *file, const char *name);

bool elf_file_has_sections(const struct elf_file *file);

/* The first segment of a type, and the loaded segment whose part of the file holds an address. */
bool elf_file_segment(const struct elf_file *file, uint32_t type, GElf_Phdr *segment);
bool elf_file_segment_at(const struct elf_file *file, uint64_t address, GElf_Phdr *segment);

/* Where the file holds what is loaded at an address, or 0. */
uint64_t elf_file_offset_of(const struct elf_file *file, uint64_t address);

/* What is loaded at an address: `size` bytes, or fewer if the segment ends. It lives while the file
 * is open. NULL if the file holds nothing there. */
Elf_Data *elf_file_data_at(const struct elf_file *file, uint64_t address, uint64_t size,
                           Elf_Type type);

/* The string at an offset, or NULL if it does not end within the data, which may be NULL. */
const char *elf_data_text(const Elf_Data *data, uint64_t offset);

/* Of a supplementary DWARF file: the one that `file` needs, or with `is_one` the file itself, whose
 * checksum serves as its build ID. Returns the checksum's size, 0 for no such file, or -1. */
ssize_t elf_file_supplement(const struct elf_file *file, bool is_one, const char **path,
                            const void **checksum);

/* Lower-case hexadecimal. */
struct build_id_text {
    char text[2 * BUILD_ID_MAX + 1];
};

struct build_id_text build_id_text(const uint8_t *id, size_t size);

/* Takes pairs of hexadecimal digits, skipping dashes. Returns the size, at most BUILD_ID_MAX. */
uint32_t build_id_parse(const char *text, uint8_t *id);

#endif
