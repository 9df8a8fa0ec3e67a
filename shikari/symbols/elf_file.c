#include "shikari/symbols/elf_file.h"

#include "base/file.h"
#include "base/text.h"
#include "shikari/store/memory.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#if __has_include(<linux/openat2.h>)
#include <linux/openat2.h>
#else
struct open_how {
    uint64_t flags, mode, resolve;
};
#define RESOLVE_NO_SYMLINKS 0x04
#define RESOLVE_IN_ROOT 0x10
#endif
#ifndef SYS_openat2
#define SYS_openat2 437
#endif

/* These hold "regular" files whose reading blocks or has effects. */
static bool is_kernel_interface(int fd)
{
    struct statfs system;
    if (fstatfs(fd, &system) != 0)
        return true;
    return system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC ||
           system.f_type == DEBUGFS_MAGIC || system.f_type == TRACEFS_MAGIC;
}

/* O_PATH opens no device and waits for no FIFO. */
static int find_in_root(int root, const char *path, bool follow_links)
{
    int flags = O_PATH | O_CLOEXEC | (follow_links ? 0 : O_NOFOLLOW);
    struct open_how how = {
        .flags = (uint64_t)flags,
        .resolve = (root >= 0 ? RESOLVE_IN_ROOT : 0) | (follow_links ? 0 : RESOLVE_NO_SYMLINKS),
    };
    int fd = (int)syscall(SYS_openat2, root >= 0 ? root : AT_FDCWD, path, &how, sizeof how);
    if (fd >= 0 || (errno != ENOSYS && errno != EPERM && errno != EAGAIN))
        return fd;
    /* Before Linux 5.6, and in some sandboxes. The callers' checks of identity remain. */
    return root >= 0 ? openat(root, path + strspn(path, "/"), flags) : open(path, flags);
}

int open_in_root(int root, const char *path, bool follow_links)
{
    int found = find_in_root(root, path, follow_links);
    if (found < 0)
        return -errno;
    int fd = -EINVAL;
    struct stat status;
    if (fstat(found, &status) == 0 && S_ISREG(status.st_mode) && !is_kernel_interface(found)) {
        char link[32];
        snprintf(link, sizeof link, "/proc/self/fd/%d", found);
        /* O_NONBLOCK: the owner's lease would make the open wait. */
        fd = open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (fd < 0)
            fd = -errno;
    }
    close(found);
    return fd;
}

static int64_t mtime_of(const struct stat *status)
{
    return (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000 +
                     (uint64_t)status->st_mtim.tv_nsec);
}

static bool read_header(struct elf_file *file)
{
    GElf_Ehdr header;
    if (!file->elf || elf_kind(file->elf) != ELF_K_ELF || !gelf_getehdr(file->elf, &header))
        return false;
    file->machine = header.e_machine;
    file->entry = header.e_entry;
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);
    if (size > 0) {
        file->build_id_size = size < BUILD_ID_MAX ? (uint32_t)size : BUILD_ID_MAX;
        memcpy(file->build_id, id, file->build_id_size);
    }
    return true;
}

/* A mapped file that someone truncates would kill the tool with SIGBUS. */
static bool is_safe_to_map(const struct stat *status, const char *path)
{
    return status->st_uid == 0 && !(status->st_mode & (S_IWGRP | S_IWOTH)) &&
           hpci_starts_with(path, "/usr/") && !hpci_starts_with(path, "/usr/local/") &&
           !hpci_starts_with(path, "/usr/src/");
}

bool elf_file_open(struct elf_file *file, int fd, const char *path)
{
    *file = (struct elf_file){0};
    if (fd < 0)
        return false;
    struct stat status;
    if (fstat(fd, &status) == 0 && elf_version(EV_CURRENT) != EV_NONE) {
        *file = (struct elf_file){.fd = fd,
                                  .is_mapped = is_safe_to_map(&status, path),
                                  .size = (uint64_t)status.st_size,
                                  .inode = status.st_ino,
                                  .mtime_ns = mtime_of(&status),
                                  .owner = status.st_uid};
        file->elf = elf_begin(fd, file->is_mapped ? ELF_C_READ_MMAP : ELF_C_READ, NULL);
    }
    if (read_header(file))
        return true;
    elf_end(file->elf);
    close(fd);
    *file = (struct elf_file){0};
    return false;
}

bool elf_file_open_image(struct elf_file *file, uint8_t *image, size_t size)
{
    elf_version(EV_CURRENT);
    *file = (struct elf_file){
        .elf = elf_memory((char *)image, size), .image = image, .fd = -1, .size = size};
    if (read_header(file))
        return true;
    elf_end(file->elf);
    free(image);
    *file = (struct elf_file){0};
    return false;
}

void elf_file_close(struct elf_file *file)
{
    if (!file->elf)
        return;
    elf_end(file->elf);
    free(file->image);
    hpci_close(&file->fd);
    *file = (struct elf_file){0};
}

void elf_file_copy(struct elf_file *file)
{
    if (!file->elf || file->image)
        return;
    uint8_t *image = new_zeroed(file->size, 1);
    Elf *elf = NULL;
    if (elf_file_read(file, 0, image, file->size))
        elf = elf_memory((char *)image, file->size);
    if (!elf) {
        free(image);
        return;
    }
    elf_end(file->elf);
    hpci_close(&file->fd);
    file->elf = elf;
    file->image = image;
}

bool elf_file_changed(const struct elf_file *file)
{
    struct stat status;
    if (!file->elf || file->image)
        return false;
    return fstat(file->fd, &status) != 0 || (uint64_t)status.st_size != file->size ||
           mtime_of(&status) != file->mtime_ns;
}

bool elf_file_has_build_id(const struct elf_file *file, const uint8_t *id, size_t size)
{
    if (size > BUILD_ID_MAX)
        size = BUILD_ID_MAX;
    return size && file->build_id_size == size && memcmp(file->build_id, id, size) == 0;
}

bool elf_file_read(const struct elf_file *file, uint64_t offset, void *bytes, size_t size)
{
    if (!file->elf || offset > file->size || size > file->size - offset)
        return false;
    if (!file->image)
        return pread(file->fd, bytes, size, (off_t)offset) == (ssize_t)size;
    memcpy(bytes, file->image + offset, size);
    return true;
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (!file->elf || elf_getshdrstrndx(file->elf, &names) != 0)
        return NULL;
    GElf_Shdr unused;
    if (!header)
        header = &unused;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS)
            continue;
        const char *found = elf_strptr(file->elf, names, header->sh_name);
        if (found && strcmp(found, name) == 0)
            return section;
    }
    return NULL;
}

static const char hex_digits[] = "0123456789abcdef";

struct build_id_text build_id_text(const uint8_t *id, size_t size)
{
    struct build_id_text result = {{0}};
    for (size_t i = 0; i < size && i < BUILD_ID_MAX; i++) {
        result.text[2 * i] = hex_digits[id[i] >> 4];
        result.text[2 * i + 1] = hex_digits[id[i] & 15];
    }
    return result;
}

uint32_t build_id_parse(const char *text, uint8_t *id)
{
    uint32_t size = 0;
    for (; size < BUILD_ID_MAX; text += 2) {
        text += strspn(text, "-");
        const char *high = text[0] ? strchr(hex_digits, text[0]) : NULL;
        const char *low = high && text[1] ? strchr(hex_digits, text[1]) : NULL;
        if (!low)
            break;
        id[size++] = (uint8_t)((high - hex_digits) << 4 | (low - hex_digits));
    }
    return size;
}
