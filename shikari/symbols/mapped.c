#include "shikari/symbols/mapped.h"

#include "base/file.h"
#include "base/procfs.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/symbols/contents.h"
#include "shikari/symbols/described.h"
#include "shikari/symbols/loaded.h"
#include "shikari/symbols/search.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_IDLE_FILES = 8192, /* held in case they are sampled; each may pin a deleted file */
    MAX_COPIED_FILE = 16 << 20,
    MAX_COPIED_TOTAL = 256 << 20,
};

bool mapped_is_anonymous(const char *path)
{
    return path[0] != '/' || hpci_starts_with(path, "//anon") ||
           hpci_starts_with(path, "/dev/zero") || hpci_starts_with(path, "/anon_hugepage") ||
           hpci_starts_with(path, "/SYSV");
}

/* Every 64-bit process has the same one as the tool. */
static struct binary *vdso(struct binaries *set, const struct map_event *event)
{
    struct elf_file file;
    if (event->start <= UINT32_MAX)
        return set->unknown;
    if (!set->vdso && search_vdso(&file)) {
        struct binary_identity identity = {.kind = BINARY_VDSO, .path = "[vdso]"};
        identity_describe_file(&identity, &file);
        set->vdso = binary_add(set, &identity);
        set->vdso->was_mapped = true;
        binary_attach(set->vdso, &file);
    }
    return set->vdso ? set->vdso : set->unknown;
}

/* Takes over `fd`, which may be negative, and puts it in `found` if it is the mapped file. */
typedef bool file_test(const struct map_event *event, int fd, void *found);

static bool try_inode(const struct map_event *event, int fd, void *found)
{
    struct stat status;
    if (fd >= 0 && (fstat(fd, &status) != 0 || status.st_ino != event->inode))
        hpci_close(&fd);
    *(int *)found = fd;
    return fd >= 0;
}

static bool try_file(const struct map_event *event, int fd, void *found)
{
    struct elf_file *file = found;
    if (!elf_file_open(file, fd))
        return false;
    /* Devices are not compared: overlayfs and btrfs give stat() another than the mapping's. */
    if (event->build_id_size ? elf_file_has_build_id(file, event->build_id, event->build_id_size)
                             : !event->inode || event->inode == file->inode)
        return true;
    elf_file_close(file);
    return false;
}

/* These links lead to the very file, deleted or not. map_files needs privilege. */
static bool try_proc_links(const struct map_event *event, file_test *test, void *file)
{
    const int id = hpci_proc_live_id((int)event->pid);
    char link[80];
    snprintf(link, sizeof link, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, id, event->start,
             event->start + event->length);
    if (test(event, open_in_root(ANY_ROOT, link, true), file))
        return true;
    snprintf(link, sizeof link, "/proc/%d/exe", id);
    return (event->inode || event->build_id_size) &&
           test(event, open_in_root(ANY_ROOT, link, true), file);
}

/* The process may still hold the descriptor that it mapped, as it does with a memfd. */
static bool try_descriptors(const struct map_event *event, file_test *test, void *file)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%d/fd", hpci_proc_live_id((int)event->pid));
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(folder));) {
        char target[PATH_MAX];
        ssize_t length = readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1);
        target[length > 0 ? length : 0] = '\0';
        if (!hpci_starts_with(target, event->path))
            continue;
        snprintf(path, sizeof path, "/proc/self/fd/%d/%s", dirfd(folder), entry->d_name);
        found = test(event, open_in_root(ANY_ROOT, path, true), file);
    }
    closedir(folder);
    return found;
}

static bool try_memory(struct binaries *set, const struct map_event *event, struct elf_file *file)
{
    if (set->copied_bytes > MAX_COPIED_TOTAL || !loaded_read_image(event, file))
        return false;
    set->copied_bytes += file->size;
    if (event->build_id_size && !elf_file_has_build_id(file, event->build_id, event->build_id_size))
        elf_file_close(file);
    return file->elf;
}

static int open_root(int pid)
{
    char link[32];
    snprintf(link, sizeof link, "/proc/%d/root", pid);
    return open(link, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* The kernel's paths hold no symbolic link, so one that appears there is not followed. */
static bool open_mapped(struct binaries *set, const struct map_event *event, struct elf_file *file,
                        int *kept_root)
{
    int root = open_root((int)event->pid);
    if (root < 0)
        root = open_root(hpci_proc_live_id((int)event->pid));
    bool found = (root >= 0 && try_file(event, open_in_root(root, event->path, false), file)) ||
                 try_proc_links(event, try_file, file) ||
                 try_file(event, open_in_root(ANY_ROOT, event->path, false), file);
    *kept_root = binaries_keep_directory(set, root, "/");
    /* A short process in a container may be gone, but another has shown the way in. */
    for (uint32_t i = set->roots.count; !found && root < 0 && i-- > 0;) {
        found = try_file(event, open_in_root(set->roots.items[i].fd, event->path, false), file);
        *kept_root = found ? set->roots.items[i].fd : ANY_ROOT;
    }
    if (found || root < 0 || !(event->inode || event->build_id_size))
        return found;
    return try_descriptors(event, try_file, file) || try_memory(set, event, file);
}

int mapped_open(const struct map_event *event)
{
    int fd = -1;
    int root = open_root(hpci_proc_live_id((int)event->pid));
    bool found = (root >= 0 && try_inode(event, open_in_root(root, event->path, false), &fd)) ||
                 try_proc_links(event, try_inode, &fd) ||
                 try_inode(event, open_in_root(ANY_ROOT, event->path, false), &fd) ||
                 try_descriptors(event, try_inode, &fd);
    hpci_close(&root);
    return found ? fd : -ENOENT;
}

static int open_folder_in(int root, const struct map_event *event)
{
    char path[PATH_MAX];
    const char *name = hpci_base_name(event->path);
    struct stat status;
    snprintf(path, sizeof path, "%.*s", (int)(name - event->path), event->path);
    int fd = find_in_root(root, path, false);
    if (fd >= 0 &&
        (fstatat(fd, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || status.st_ino != event->inode))
        hpci_close(&fd);
    return fd;
}

int mapped_open_folder(const struct map_event *event)
{
    int root = open_root(hpci_proc_live_id((int)event->pid));
    int fd = open_folder_in(root >= 0 ? root : ANY_ROOT, event);
    hpci_close(&root);
    return fd;
}

/* Keeps the files that were never sampled to a part of the descriptor limit, newest first. Those
 * that it closes are looked for again if a sample comes. */
static void close_idle_files(struct binaries *set)
{
    struct rlimit limit = {.rlim_cur = 1024};
    getrlimit(RLIMIT_NOFILE, &limit);
    rlim_t keep = limit.rlim_cur / 4 < MAX_IDLE_FILES ? limit.rlim_cur / 4 : MAX_IDLE_FILES;
    if (++set->opened_since_sweep < keep / 2)
        return;
    set->opened_since_sweep = 0;
    rlim_t idle = 0;
    for (uint32_t i = set->all.count; i-- > 0;) {
        struct binary *binary = set->all.items[i];
        if (!binary->is_used && binary->file.elf && !binary->file.image && ++idle > keep)
            elf_file_close(&binary->file);
    }
}

static struct binary **slot_for(struct binaries *set, const struct map_event *event)
{
    struct hpci_buffer key = {0};
    const uint64_t numbers[] = {event->device, event->inode, event->generation};
    hpci_buffer_add(&key, event->path, strlen(event->path) + 1);
    if (event->build_id_size)
        hpci_buffer_add(&key, event->build_id, event->build_id_size);
    else
        hpci_buffer_add(&key, numbers, sizeof numbers);
    int64_t number = key.failed ? -1 : hpci_intern_bytes(&set->file_keys, key.data, key.size);
    hpci_buffer_free(&key);
    if (number < 0)
        die_out_of_memory();
    if (number == set->by_key.count)
        or_die(HPCI_PUSH(&set->by_key, NULL));
    return &set->by_key.items[number];
}

/* An inode that is not held open may have been given to another file. */
static bool is_current(const struct binary *binary, const struct map_event *event)
{
    if (!binary || !binary->file.elf || elf_file_changed(&binary->file))
        return false;
    return event->build_id_size || !binary->file.image;
}

static struct binary *add_unread(struct binaries *set, const struct map_event *event)
{
    struct binary_identity identity = {.kind = BINARY_UNREAD, .path = event->path};
    if (event->build_id_size && event->build_id_size <= BUILD_ID_MAX) {
        identity.build_id_size = (uint32_t)event->build_id_size;
        memcpy(identity.build_id, event->build_id, event->build_id_size);
    }
    return binary_add(set, &identity);
}

/* Takes over the file. `known` is what had this path and key before, or NULL. */
static struct binary *add_file(struct binaries *set, const char *path, struct binary *known,
                               struct elf_file *file)
{
    struct binary_identity identity = {.kind = BINARY_FILE, .path = path};
    identity_describe_file(&identity, file);
    bool is_same = known && known->identity.kind == BINARY_FILE &&
                   known->identity.size == file->size && known->identity.mtime_ns == file->mtime_ns;
    if (is_same && known->file.elf) {
        elf_file_close(file);
        return known;
    }
    struct binary *binary = is_same && !known->is_used ? known : binary_add(set, &identity);
    binary_attach(binary, file);
    close_idle_files(set);
    return binary;
}

static struct binary *file_binary(struct binaries *set, const struct map_event *event)
{
    struct binary **slot = slot_for(set, event);
    if (*slot == set->unknown)
        return NULL;
    if (is_current(*slot, event))
        return *slot;
    struct elf_file file;
    int root;
    if (open_mapped(set, event, &file, &root)) {
        *slot = add_file(set, event->path, *slot, &file);
        (*slot)->root = root;
    } else if (!*slot && !event->build_id_size && hpci_starts_with(event->path, "/memfd:")) {
        /* A JIT compiler's memory, which it will map many more times. */
        *slot = set->unknown;
        return NULL;
    } else if (!*slot) {
        *slot = add_unread(set, event);
    }
    (*slot)->was_mapped = true;
    return *slot;
}

struct binary *mapped_binary(struct binaries *set, const struct map_event *event)
{
    static const char deleted[] = " (deleted)";
    if (strcmp(event->path, "[vdso]") == 0)
        return vdso(set, event);
    if (strcmp(event->path, "[vsyscall]") == 0 || strcmp(event->path, "[uprobes]") == 0)
        return set->unknown;
    if (mapped_is_anonymous(event->path))
        return NULL;
    char path[PATH_MAX];
    size_t length = strlen(event->path);
    if (hpci_name_ends_with(event->path, deleted))
        length -= sizeof deleted - 1;
    snprintf(path, sizeof path, "%.*s", (int)length, event->path);
    struct map_event plain = *event;
    plain.path = path;
    return file_binary(set, &plain);
}

static void find_again(struct binary *binary)
{
    struct elf_file file;
    elf_file_close(&binary->file);
    if (search_binary(binary, &file))
        binary_attach(binary, &file);
}

/* A build may write over a small program in place at any time, so that is copied. */
void mapped_use(struct binary *binary)
{
    struct binaries *set = binary->set;
    struct elf_file *file = &binary->file;
    binary->is_used = true;
    if (binary->is_described)
        described_find(binary);
    if (binary->is_described || binary->identity.kind != BINARY_FILE)
        return;
    if (!file->elf || elf_file_changed(file))
        find_again(binary);
    if (file->elf && !file->is_mapped && !file->image && file->size <= MAX_COPIED_FILE &&
        set->copied_bytes + file->size <= MAX_COPIED_TOTAL) {
        set->copied_bytes += file->size;
        elf_file_copy(file);
    }
}

void mapped_verify(struct binary *binary)
{
    if (binary->overwritten.elf || !elf_file_changed(&binary->file))
        return;
    binary_forget_names(binary);
    binary->overwritten = binary->file;
    binary->file = (struct elf_file){0};
    free(binary->go);
    binary->go = NULL;
    binary->knows_language = false;
    find_again(binary);
}
