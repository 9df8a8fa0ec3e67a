#include "sample/existing.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/maps_line.h"
#include "target/target.h"

#include <dirent.h>
#include <stdio.h>

enum {
    PATH_SIZE = 64,
    NAME_LIMIT = 256
};

static int add(struct hpci_existing *existing, struct hpci_existing_entry entry, const char *text)
{
    entry.text = existing->texts.size;
    hpci_buffer_add(&existing->texts, text, strlen(text) + 1);
    int status = hpci_buffer_status(&existing->texts);
    return status < 0 ? status : HPCI_PUSH(&existing->entries, entry);
}

static int add_name(struct hpci_existing *existing, int pid, int tid)
{
    char path[PATH_SIZE];
    struct hpci_buffer name = {0};
    int status = 0;

    snprintf(path, sizeof path, "/proc/%d/task/%d/comm", pid, tid);
    if (hpci_read_file(path, NAME_LIMIT, &name) >= 0 && name.size > 0) {
        hpci_buffer_truncate(&name, name.size - 1);
        status = add(existing, (struct hpci_existing_entry){.pid = pid, .tid = tid}, name.data);
    }
    hpci_buffer_free(&name);
    return status;
}

/* Through a thread, because a process whose first thread has exited shows no maps of its own. */
static int add_mappings(struct hpci_existing *existing, int pid, int tid)
{
    char path[PATH_SIZE], *line = NULL;
    size_t capacity = 0;
    int status = 0;

    snprintf(path, sizeof path, "/proc/%d/task/%d/maps", pid, tid);
    FILE *maps = fopen(path, "re");
    if (!maps)
        return 0;
    while (status >= 0 && getline(&line, &capacity, maps) > 0) {
        struct hpci_maps_line parsed;

        line[strcspn(line, "\n")] = '\0';
        if (!hpci_maps_line_parse(line, &parsed) || !parsed.executable)
            continue;
        struct hpci_existing_entry entry = {.pid = pid, .tid = pid, .mapping = parsed.mapping};
        status = add(existing, entry, parsed.mapping.path);
    }
    free(line);
    fclose(maps);
    return status;
}

/* The next entry of a /proc folder that is a number, or 0. */
static int next_id(DIR *folder)
{
    for (const struct dirent *entry; (entry = readdir(folder));) {
        long id = strtol(entry->d_name, NULL, 10);
        if (id > 0)
            return (int)id;
    }
    return 0;
}

static int add_process(struct hpci_existing *existing, int pid)
{
    char path[PATH_SIZE];
    bool mapped = false;
    int status = 0;

    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *threads = opendir(path);
    if (!threads)
        return 0;
    for (int tid; status >= 0 && (tid = next_id(threads));) {
        status = add_name(existing, pid, tid);
        size_t before = existing->entries.count;
        if (status >= 0 && !mapped)
            status = add_mappings(existing, pid, tid);
        mapped |= existing->entries.count > before;
    }
    closedir(threads);
    return status;
}

static int add_every_process(struct hpci_existing *existing)
{
    DIR *processes = opendir("/proc");
    int status = 0;

    if (!processes)
        return hpci_fail_errno("cannot list the running processes in /proc");
    for (int pid; status >= 0 && (pid = next_id(processes));)
        status = add_process(existing, pid);
    closedir(processes);
    return status;
}

int hpci_existing_read(struct hpci_existing *existing, const hpc_target *target)
{
    const int *pids = NULL;
    size_t count = hpc_target_processes(target, &pids);
    int status = 0;

    existing->time = hpci_now();
    if (hpc_target_kind(target) == HPC_TARGET_COMMAND && hpci_target_held(target))
        return 0;
    if (count == 0)
        return add_every_process(existing);
    for (size_t i = 0; i < count && status >= 0; i++)
        status = add_process(existing, pids[i]);
    return status;
}

bool hpci_existing_next(struct hpci_existing *existing, struct hpci_decoded *out)
{
    if (existing->next == existing->entries.count) {
        if (existing->entries.items)
            hpci_existing_free(existing);
        return false;
    }
    const struct hpci_existing_entry *entry = &existing->entries.items[existing->next++];
    const char *text = existing->texts.data + entry->text;

    out->record = (struct hpc_record){.pid = entry->pid, .tid = entry->tid, .time = existing->time};
    if (entry->mapping.length == 0) {
        out->record.kind = HPC_RECORD_NAME;
        out->record.name = text;
    } else {
        out->mapping = entry->mapping;
        out->mapping.path = text;
        out->record.kind = HPC_RECORD_MAPPING;
        out->record.mapping = &out->mapping;
    }
    return true;
}

void hpci_existing_free(struct hpci_existing *existing)
{
    HPCI_ARRAY_FREE(&existing->entries);
    hpci_buffer_free(&existing->texts);
    *existing = (struct hpci_existing){0};
}
