/* The set of binaries that binary.h declares. */
#include "base/file.h"
#include "cli/exit.h"
#include "shikari/store/memory.h"
#include "shikari/symbols/contents.h"
#include "shikari/symbols/debuginfod.h"
#include "shikari/symbols/generated.h"
#include "shikari/symbols/search.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

static int open_directory(const char *option, const char *path)
{
    int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return fd < 0 ? hpci_fail_errno("%s %s must be a directory", option, path) : fd;
}

static int set_search(struct binaries *set, const struct binary_search *search)
{
    for (size_t i = 0; i < search->debug_dir_count; i++) {
        int fd = open_directory("--debug-dir", search->debug_dirs[i]);
        if (fd < 0)
            return fd;
        close(fd);
        or_die(HPCI_PUSH(&set->debug_dirs, binaries_keep(set, search->debug_dirs[i])));
    }
    if (search->sysroot) {
        int fd = open_directory("--sysroot", search->sysroot);
        if (fd < 0)
            return fd;
        set->sysroot = fd;
    }
    set->debuginfod = search->debuginfod;
    return search->debuginfod ? fetch_check() : 0;
}

struct binaries *binaries_new(const struct binary_search *search)
{
    struct binaries *set = NEW_ARRAY(struct binaries, 1);
    set->sysroot = ANY_ROOT;
    set->created_ns = (int64_t)time(NULL) * 1000000000;
    set->unknown =
        binary_add(set, &(struct binary_identity){.kind = BINARY_UNKNOWN, .path = "[unknown]"});
    int error = search ? set_search(set, search) : 0;
    if (!error)
        return set;
    binaries_free(set);
    errno = -error;
    return NULL;
}

void binaries_free(struct binaries *binaries)
{
    if (!binaries)
        return;
    for (uint32_t i = 0; i < binaries->all.count; i++) {
        struct binary *binary = binaries->all.items[i];
        binary_forget_all(binary);
        generated_free(binary);
        free(binary->segments.items);
        free(binary);
    }
    for (uint32_t i = 0; i < binaries->roots.count; i++)
        close(binaries->roots.items[i].fd);
    hpci_close(&binaries->sysroot);
    hpci_intern_free(&binaries->texts);
    hpci_intern_free(&binaries->file_keys);
    hpci_map_free(&binaries->debug_index);
    free(binaries->all.items);
    free(binaries->by_key.items);
    free(binaries->roots.items);
    free(binaries->debug_dirs.items);
    free(binaries);
}

struct binary *binaries_kernel(struct binaries *binaries)
{
    if (!binaries->kernel) {
        struct binary_identity identity = {.kind = BINARY_KERNEL, .path = "[kernel]"};
        identity_set_boot(&identity);
        binaries->kernel = binary_add(binaries, &identity);
        binaries->kernel->was_mapped = true;
    }
    return binaries->kernel;
}

struct binary *binaries_unknown(struct binaries *binaries)
{
    return binaries->unknown;
}

struct binary *binaries_find(struct binaries *binaries, const struct binary_identity *identity)
{
    struct binary *binary = binary_add(binaries, identity);
    binary->is_used = true;
    struct elf_file file;
    if ((identity->kind == BINARY_FILE || identity->kind == BINARY_UNREAD ||
         identity->kind == BINARY_VDSO) &&
        search_binary(binary, &file))
        binary_attach(binary, &file);
    return binary;
}

struct binary *binaries_adopt(struct binaries *binaries, const char *path,
                              const struct elf_file *file)
{
    struct binary_identity identity = {.kind = BINARY_FILE, .path = path};
    identity_describe_file(&identity, file);
    struct binary *binary = binary_add(binaries, &identity);
    binary_attach(binary, file);
    return binary;
}
