#include "target/process.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
    FIELD_STATE = 3,
    FIELD_PARENT = 4,
    FIELD_THREADS = 20,
    FIELD_STARTED = 22,
};

static bool read_head(const char *path, char *text, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, text, size - 1);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool hpci_process_read(int id, struct hpci_process *process)
{
    char path[64];
    char text[1024];
    /* The thread's own file: the process's adds up all its threads, which is slow. */
    snprintf(path, sizeof path, "/proc/%d/task/%d/stat", id, id);
    if (!read_head(path, text, sizeof text))
        return false;
    const char *space = strrchr(text, ')'); /* the name may hold anything */
    for (int field = FIELD_STATE; space && (space = strchr(space + 1, ' ')); field++) {
        if (field == FIELD_STATE)
            process->dead = space[1] == 'Z' || space[1] == 'X';
        else if (field == FIELD_PARENT)
            process->parent = (int)strtol(space, NULL, 10);
        else if (field == FIELD_THREADS)
            process->threads = (int)strtol(space, NULL, 10);
        else if (field == FIELD_STARTED) {
            process->started = strtoull(space, NULL, 10);
            return true;
        }
    }
    return false;
}

uint64_t hpci_process_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    uint64_t rate = (uint64_t)sysconf(_SC_CLK_TCK);
    return (uint64_t)now.tv_sec * rate + (uint64_t)now.tv_nsec * rate / 1000000000;
}

int hpci_process_of_thread(int tid)
{
    char path[64];
    char text[512];
    snprintf(path, sizeof path, "/proc/%d/status", tid);
    if (!read_head(path, text, sizeof text))
        return 0;
    const char *line = strstr(text, "\nTgid:");
    return line ? (int)strtol(line + strlen("\nTgid:"), NULL, 10) : 0;
}

int hpci_process_launched_under(int pid)
{
    static const char prefix[] = HPCI_TARGET_VARIABLE "=";
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/environ", pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char *entry = NULL;
    size_t capacity = 0;
    int root = 0;
    while (!root && getdelim(&entry, &capacity, '\0', file) > 0)
        if (strncmp(entry, prefix, strlen(prefix)) == 0)
            root = (int)strtol(entry + strlen(prefix), NULL, 10);
    free(entry);
    fclose(file);
    return root;
}
