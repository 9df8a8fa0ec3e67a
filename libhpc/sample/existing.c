#include "sample/existing.h"

#include "base/clock.h"
#include "base/maps_line.h"
#include "base/procfs.h"
#include "target/target.h"

#include <string.h>

/* The process whose threads are being listed. */
struct listing {
    struct hpci_existing *existing;
    int pid;
};

static int add(struct hpci_existing *existing, struct hpci_existing_entry entry, const char *text)
{
    entry.text = existing->texts.size;
    hpci_buffer_add(&existing->texts, text, strlen(text) + 1);
    int status = hpci_buffer_status(&existing->texts);
    return status < 0 ? status : HPCI_PUSH(&existing->entries, entry);
}

static int add_name(int tid, void *context)
{
    const struct listing *listing = context;
    char name[256];
    int length = hpci_proc_read(listing->pid, tid, "comm", name, sizeof name);

    if (length <= 0)
        return 0;
    name[length - 1] = '\0';
    return add(listing->existing, (struct hpci_existing_entry){.pid = listing->pid, .tid = tid},
               name);
}

static int add_mappings(struct hpci_existing *existing, int pid)
{
    struct hpci_buffer maps = {0};
    int status = 0;

    hpci_proc_load(hpci_proc_live_id(pid), 0, "maps", &maps);
    for (char *rest = maps.data; rest && status >= 0;) {
        struct hpci_maps_line parsed;

        if (!hpci_maps_line_parse(strsep(&rest, "\n"), &parsed) || !parsed.executable)
            continue;
        struct hpci_existing_entry entry = {.pid = pid, .tid = pid, .mapping = parsed.mapping};
        status = add(existing, entry, parsed.mapping.path);
    }
    hpci_buffer_free(&maps);
    return status;
}

static int add_process(int pid, void *existing)
{
    int status = hpci_proc_each(pid, add_name, &(struct listing){existing, pid});

    return status == -ENOMEM ? status : add_mappings(existing, pid);
}

static int add_every_process(struct hpci_existing *existing)
{
    int status = hpci_proc_each(0, add_process, existing);

    if (status < 0)
        return hpci_fail(-status, "cannot list the running processes in /proc: %s",
                         strerror(-status));
    return 0;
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
        status = add_process(pids[i], existing);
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
