#include "simulate/program.h"

#include <elf.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's own limits on a script's first line, and on scripts that run scripts. */
enum {
    FIRST_LINE_SIZE = 256,
    MAX_INTERPRETERS = 4
};

static enum hpci_program_kind kind_of_path(int folder, const char *path, int depth);

static long read_at(int fd, void *into, size_t size, uint64_t offset)
{
    return syscall(SYS_pread64, fd, into, size, offset);
}

static bool gains_privilege(int fd, const struct stat *file)
{
    return (file->st_mode & S_ISUID && file->st_uid != getuid()) ||
           (file->st_mode & S_ISGID && file->st_mode & S_IXGRP && file->st_gid != getgid()) ||
           (getuid() != 0 && syscall(SYS_fgetxattr, fd, "security.capability", NULL, 0) > 0);
}

static enum hpci_program_kind kind_of_elf(int fd, const Elf64_Ehdr *header)
{
    Elf64_Phdr segment;
    char loader[FIRST_LINE_SIZE] = "";

    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != EM_X86_64)
        return HPCI_PROGRAM_OTHER_ARCHITECTURE;
    for (size_t i = 0; i < header->e_phnum; i++) {
        if (read_at(fd, &segment, sizeof segment, header->e_phoff + i * sizeof segment) !=
            sizeof segment)
            return HPCI_PROGRAM_SUITABLE;
        if (segment.p_type == PT_INTERP) {
            read_at(fd, loader, sizeof loader - 1, segment.p_offset);
            return strstr(loader, "ld-musl") ? HPCI_PROGRAM_OTHER_LIBC : HPCI_PROGRAM_SUITABLE;
        }
    }
    return HPCI_PROGRAM_STATIC;
}

static enum hpci_program_kind kind_of_file(int fd, const struct stat *file, int depth)
{
    union {
        Elf64_Ehdr elf;
        char line[FIRST_LINE_SIZE + 1];
    } start = {.line = ""};

    read_at(fd, start.line, FIRST_LINE_SIZE, 0);
    if (memcmp(start.line, ELFMAG, SELFMAG) == 0)
        return gains_privilege(fd, file) ? HPCI_PROGRAM_PRIVILEGED : kind_of_elf(fd, &start.elf);
    if (memcmp(start.line, "#!", 2) != 0 || depth == MAX_INTERPRETERS)
        return HPCI_PROGRAM_SUITABLE;
    char *const interpreter = start.line + 2 + strspn(start.line + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    return kind_of_path(AT_FDCWD, interpreter, depth + 1);
}

static enum hpci_program_kind kind_of_path(int folder, const char *path, int depth)
{
    struct stat file;

    if (syscall(SYS_newfstatat, folder, path, &file, AT_EMPTY_PATH) < 0 || !S_ISREG(file.st_mode))
        return HPCI_PROGRAM_SUITABLE;
    if (!*path)
        return kind_of_file(folder, &file, depth);
    const int fd = (int)syscall(SYS_openat, folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return gains_privilege(fd, &file) ? HPCI_PROGRAM_PRIVILEGED : HPCI_PROGRAM_SUITABLE;
    const enum hpci_program_kind kind = kind_of_file(fd, &file, depth);
    syscall(SYS_close, fd);
    return kind;
}

enum hpci_program_kind hpci_program_kind(int folder, const char *path)
{
    return kind_of_path(folder, path, 0);
}
