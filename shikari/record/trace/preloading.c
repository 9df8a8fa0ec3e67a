#include "shikari/record/trace/preloading.h"

#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/record/own_library.h"

enum {
    MAX_INTERPRETERS = 5 /* as in the kernel */
};

#if defined(__x86_64__)
#define OWN_MACHINE EM_X86_64
#else
#define OWN_MACHINE EM_AARCH64
#endif

/* Replaces the path of a script by that of its interpreter. */
static bool follow_script(char *path)
{
    char line[256] = "";
    int fd = hpci_open_regular(path);
    const bool script = fd >= 0 && read(fd, line, sizeof line - 1) > 2 && !memcmp(line, "#!", 2);

    hpci_close(&fd);
    if (script) {
        const char *const start = line + 2 + strspn(line + 2, " \t");
        snprintf(path, PATH_MAX, "%.*s", (int)strcspn(start, " \t\n"), start);
    }
    return script;
}

static const char *obstacle_in_loader(Elf *elf, int fd, const char *path)
{
    char loader[256] = "";
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP &&
            pread(fd, loader, sizeof loader - 1, (off_t)segment.p_offset) > 0)
            return strstr(loader, "ld-musl") ? "is linked with musl; link it with glibc" : NULL;
    return hpci_starts_with(hpci_base_name(path), "ld-linux")
               ? NULL
               : "is statically linked; link it dynamically";
}

/* NULL if nothing stands in the way. */
static const char *obstacle_in_format(const char *path)
{
    const char *obstacle = NULL;
    int fd = hpci_open_regular(path);
    GElf_Ehdr header;

    elf_version(EV_CURRENT);
    Elf *const elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
    if (elf && gelf_getehdr(elf, &header)) {
        if (header.e_machine != OWN_MACHINE || header.e_ident[EI_CLASS] != ELFCLASS64)
            obstacle = "is built for another architecture; build it for this one";
        else
            obstacle = obstacle_in_loader(elf, fd, path);
    }
    elf_end(elf);
    hpci_close(&fd);
    return obstacle;
}

static const char *obstacle_in(const char *path)
{
    struct stat about;

    if (stat(path, &about) < 0)
        return NULL;
    if (about.st_mode & S_ISUID)
        return "is set-uid; run a copy without that bit";
    if ((about.st_mode & S_ISGID) && (about.st_mode & S_IXGRP))
        return "is set-gid; run a copy without that bit";
    if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        return "has file capabilities; run a copy without them";
    return obstacle_in_format(path);
}

const char *preloading_obstacle(char *path)
{
    for (int depth = 0; depth < MAX_INTERPRETERS && follow_script(path); depth++)
        continue;
    return obstacle_in(path);
}

int preloading_check(const struct source_request *request, const char *preset)
{
    char path[PATH_MAX];

    if (!request->command || !request->command_only)
        return hpci_fail(EINVAL,
                         "the preset %s preloads a library, so it cannot attach to what is already "
                         "running; use shikari record --preset %s -- COMMAND",
                         preset, preset);
    /* The launch reports a program that does not exist. */
    if (!hpci_find_program(request->command[0], path))
        return 0;
    const char *const obstacle = preloading_obstacle(path);
    if (!obstacle)
        return 0;
    return hpci_fail(ENOEXEC,
                     "the preset %s must preload a library, but %s %s, or use the preset time or "
                     "waits, which need none",
                     preset, path, obstacle);
}

static int prepend(struct recorder *recorder, const char *variable, const char *item)
{
    const char *const old = recorder_getenv(recorder, variable);
    struct hpci_buffer list = {0};

    hpci_buffer_printf(&list, "%s%s%s", item, old && *old ? ":" : "", old ? old : "");
    or_die(hpci_buffer_status(&list));
    const int status = recorder_setenv(recorder, variable, list.data);
    hpci_buffer_free(&list);
    return status;
}

/* LD_PRELOAD cannot quote, so such a path is reached through a descriptor that stays open. */
static int preload(struct recorder *recorder, const char *library)
{
    char alias[48];

    if (!strpbrk(library, " :"))
        return prepend(recorder, "LD_PRELOAD", library);
    const int fd = hpci_open_regular(library);
    snprintf(alias, sizeof alias, "/proc/%d/fd/%d", getpid(), fd);
    return fd < 0 ? fd : prepend(recorder, "LD_PRELOAD", alias);
}

int preloading_arrange(struct recorder *recorder, const char *preset)
{
    char *const library = own_library_find("/record/preload", preset);

    if (!library)
        return -ENOENT;
    const int status = preload(recorder, library);
    free(library);
    /* A program built with AddressSanitizer would refuse to start behind another library. */
    return status < 0 ? status : prepend(recorder, "ASAN_OPTIONS", "verify_asan_link_order=0");
}
