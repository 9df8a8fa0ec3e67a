#include "shikari/record/node.h"

#include "base/file.h"
#include "base/procfs.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/symbols/jitdump.h"
#include "shikari/symbols/mapped.h"
#include "shikari/symbols/safe_open.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define NAMES_OPTION "--perf-basic-prof"
#define STACKS_OPTION "--interpreted-frames-native-stack"
#define DUMP_OPTION "--perf-prof"

enum {
    MAX_FOLDERS = 256,
    MAX_LOG_BYTES = 256 << 20,
};

static bool is_node(const char *path)
{
    const char *name = hpci_base_name(path);
    return strcmp(name, "node") == 0 || strcmp(name, "nodejs") == 0;
}

/* Takes over `fd`. Returns the descriptor that is kept for that folder, or -1. */
static int keep_folder(struct node *node, int fd)
{
    struct stat status;
    if (fd >= 0 && fstat(fd, &status) == 0) {
        HPCI_EACH(folder, &node->folders) {
            if (folder->device == status.st_dev && folder->inode == status.st_ino) {
                close(fd);
                return folder->fd;
            }
        }
        if (node->folders.count < MAX_FOLDERS) {
            or_die(
                HPCI_PUSH(&node->folders, (struct node_folder){fd, status.st_dev, status.st_ino}));
            return fd;
        }
    }
    hpci_close(&fd);
    return -1;
}

/* Only the command line can send V8's log to a file with no name. */
static const char *const *add_arguments(struct node *node, const char *const *command)
{
    static const char *const options[] = {NAMES_OPTION, STACKS_OPTION, "--logfile=+",
                                          "--no-logfile-per-isolate"};
    or_die(HPCI_PUSH(&node->command, *command));
    for (size_t i = 0; i < HPCI_COUNT_OF(options); i++)
        or_die(HPCI_PUSH(&node->command, options[i]));
    do
        or_die(HPCI_PUSH(&node->command, *++command));
    while (*command);
    return node->command.items;
}

const char *const *node_prepare(struct node *node, environment *variables,
                                const char *const *command)
{
    /* V8 starts a log along with its map, and prints it if it cannot make the file. */
    if (access(".", W_OK) != 0) {
        node->was_left_out = !is_node(*command);
        return node->was_left_out ? command : add_arguments(node, command);
    }
    const char *own = environment_get(variables, "NODE_OPTIONS");
    node->is_asked = true;
    node->started = time(NULL);
    node->keeps_dumps = own && strstr(own, DUMP_OPTION);
    for (const char *const *word = command; *word; word++)
        node->keeps_dumps |= strstr(*word, DUMP_OPTION) != NULL;
    environment_prepend(variables, "NODE_OPTIONS", NAMES_OPTION " " DUMP_OPTION " " STACKS_OPTION);
    keep_folder(node, open(".", O_PATH | O_DIRECTORY | O_CLOEXEC));
    return command;
}

/* Whether V8's log holds only what it writes unasked. Its last line may be cut. */
static bool is_idle_log(int fd)
{
    static const char *const usual[] = {"v8-version,", "v8-platform,", "new,", "delete,", "heap-"};
    struct hpci_buffer text = {0};
    bool is_idle = hpci_read_fd(fd, "a log", MAX_LOG_BYTES, &text) == 0;
    for (const char *line = hpci_buffer_string(&text), *end; is_idle && (end = strchr(line, '\n'));
         line = end + 1) {
        is_idle = false;
        for (size_t i = 0; i < HPCI_COUNT_OF(usual); i++)
            is_idle |= hpci_starts_with(line, usual[i]);
    }
    hpci_buffer_free(&text);
    return is_idle;
}

static void remove_if(const struct node *node, int folder, const char *name, bool (*is_ours)(int))
{
    struct stat status;
    int fd = open_in_root(folder, name, false);
    if (fd >= 0 && fstat(fd, &status) == 0 && status.st_mtim.tv_sec >= node->started - 1 &&
        is_ours(fd))
        unlinkat(folder, name, 0);
    hpci_close(&fd);
}

static bool asks_for_dump(uint32_t pid)
{
    struct hpci_buffer words = {0};
    hpci_proc_load((int)pid, 0, "cmdline", &words);
    bool asks = words.size && memmem(words.data, words.size, DUMP_OPTION, strlen(DUMP_OPTION));
    hpci_buffer_free(&words);
    return asks;
}

static uint32_t pid_of_dump(const char *name)
{
    return (uint32_t)strtoul(name + strlen("jit-"), NULL, 10);
}

/* "isolate-ADDRESS-PID-v8.log"; 0 for another name. */
static uint32_t pid_of_log(const char *name)
{
    const char *dash = hpci_starts_with(name, "isolate-0x") ? strchr(strchr(name, 'x'), '-') : NULL;
    char *end = NULL;
    const unsigned long pid = dash ? strtoul(dash + 1, &end, 10) : 0;
    return end && strcmp(end, "-v8.log") == 0 ? (uint32_t)pid : 0;
}

const char *node_see_mapping(struct node *node, const struct map_event *event)
{
    if (node->was_left_out && is_node(event->path)) {
        node->was_left_out = false;
        return "Node's functions have no names, because it would print V8's log in a folder that "
               "it cannot write to. Record from another folder, or make node itself the command.";
    }
    if (!node->is_asked || !jitdump_is_named(event->path))
        return NULL;
    const char *name = hpci_base_name(event->path);
    const bool must_stay = node->keeps_dumps || asks_for_dump(event->pid);
    or_die(hpci_map_put(&node->processes, pid_of_dump(name), must_stay));
    /* The recorder holds it open, so it can go before the program comes across it. */
    const int folder = keep_folder(node, mapped_open_folder(event));
    if (folder >= 0 && !must_stay)
        remove_if(node, folder, name, jitdump_is_from_v8);
    return NULL;
}

/* In a folder that is mounted noexec, V8 cannot map its jitdump and leaves it empty. */
static bool is_spare_dump(int fd)
{
    return jitdump_is_from_v8(fd) || lseek(fd, 0, SEEK_END) == 0;
}

static void clear_entry(const struct node *node, struct spaces *spaces, int folder,
                        const char *name)
{
    const bool is_dump = jitdump_is_named(name);
    const uint32_t pid = is_dump ? pid_of_dump(name) : pid_of_log(name);
    const uint64_t *must_stay = hpci_map_find(&node->processes, pid);
    if (!pid || (!must_stay && !spaces_find(spaces, pid)))
        return;
    if (!is_dump)
        remove_if(node, folder, name, is_idle_log);
    else if (must_stay ? !*must_stay : !node->keeps_dumps)
        remove_if(node, folder, name, must_stay ? jitdump_is_from_v8 : is_spare_dump);
}

void node_finish(struct node *node, struct spaces *spaces)
{
    HPCI_EACH(folder, &node->folders) {
        int fd = openat(folder->fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        DIR *entries = fd >= 0 ? fdopendir(fd) : NULL;
        for (const struct dirent *entry; entries && (entry = readdir(entries));)
            clear_entry(node, spaces, folder->fd, entry->d_name);
        if (entries)
            closedir(entries);
        else
            hpci_close(&fd);
        close(folder->fd);
    }
    HPCI_ARRAY_FREE(&node->folders);
    HPCI_ARRAY_FREE(&node->command);
    hpci_map_free(&node->processes);
}
