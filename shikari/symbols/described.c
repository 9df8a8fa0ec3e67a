#include "shikari/symbols/described.h"

#include "base/file.h"
#include "shikari/symbols/binary_private.h"
#include "shikari/symbols/generated.h"
#include "shikari/symbols/jit.h"
#include "shikari/symbols/search.h"

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

struct binary *described_file(struct binaries *set, const struct binary_identity *identity,
                              const struct local_proof *proof)
{
    struct binary *binary = binary_add(set, identity);

    binary->is_described = true;
    binary->proof = *proof;
    return binary;
}

/* A new file often gets the inode of the one that it replaces, but then another generation. */
static bool is_proven(const struct elf_file *file, const struct local_proof *proof)
{
    long generation = 0;

    if (file->inode != proof->inode || file->mtime_ns > proof->unchanged_since_ns)
        return false;
    return !proof->generation || ioctl(file->fd, FS_IOC_GETVERSION, &generation) != 0 ||
           (uint32_t)generation == (uint32_t)proof->generation;
}

static bool find(const struct binary *binary, struct elf_file *file)
{
    if (binary->identity.build_id_size)
        return search_binary(binary, file);
    if (binary->proof.is_own_vdso)
        return search_vdso(file);
    if (!binary->proof.inode ||
        !elf_file_open(file, open_in_root(ANY_ROOT, binary->identity.path, true)))
        return false;
    if (!is_proven(file, &binary->proof))
        elf_file_close(file);
    return file->elf;
}

void described_find(struct binary *binary)
{
    struct elf_file file;

    if (find(binary, &file)) {
        if (binary->identity.kind == BINARY_UNREAD)
            binary->identity.kind = BINARY_FILE;
        identity_describe_file(&binary->identity, &file);
        binary_attach(binary, &file);
    } else {
        binary->is_missing = binary->names.has_symbols = true;
    }
    binary->was_mapped = true;
}

bool described_is_missing(const struct binary *binary)
{
    return binary->is_missing;
}

struct binary *described_kernel_part(struct binaries *set, const char *name)
{
    struct binary *binary =
        binary_add(set, &(struct binary_identity){.kind = BINARY_KERNEL, .path = name});

    binary->was_mapped = binary->names.has_symbols = true;
    return binary;
}

struct binary *described_jit(struct binaries *set, uint32_t pid, bool is_this_boot)
{
    struct binary_identity identity = {
        .kind = BINARY_JIT, .path = "[jit]", .pid = pid, .uid = geteuid()};

    if (is_this_boot) {
        identity_set_boot(&identity);
        identity.machine = JIT_MACHINE;
    }
    struct binary *binary = binary_add(set, &identity);
    binary->was_mapped = true;
    return binary;
}

void described_add_dump(struct binary *jit, const char *path, uint64_t inode)
{
    struct stat status;
    int fd = open_in_root(ANY_ROOT, path, false);

    if (fd >= 0 && fstat(fd, &status) == 0 && status.st_ino == inode)
        generated_add_dump(jit, path, fd);
    else
        hpci_close(&fd);
}
