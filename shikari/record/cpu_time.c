#include "shikari/record/cpu_time.h"

#include "base/clock.h"
#include "base/file.h"
#include "cli/exit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FIELDS_BEFORE_TIMES = 11, /* in /proc/PID/stat, after the name */
    STAT_LIMIT = 4096
};

static bool is_threads(const struct cpu_time *time)
{
    return hpc_target_kind(time->target) == HPC_TARGET_THREADS;
}

/* The name is in parentheses, and may hold any character. */
static bool parse_stat(const char *text, bool with_children, struct cpu_reading *reading)
{
    uint64_t tick = HPCI_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    char *at = strrchr(text, ')');

    for (int i = 0; at && i <= FIELDS_BEFORE_TIMES; i++)
        at = strchr(at + 1, ' ');
    if (!at)
        return false;
    *reading = (struct cpu_reading){0};
    for (int i = 0; i < (with_children ? 2 : 1); i++) {
        reading->user += strtoull(at, &at, 10) * tick;
        reading->system += strtoull(at, &at, 10) * tick;
    }
    return true;
}

static bool read_one(const struct cpu_time *time, int id, struct cpu_reading *reading)
{
    struct hpci_buffer text = {0};
    char path[64];

    if (is_threads(time))
        snprintf(path, sizeof path, "/proc/%d/task/%d/stat", id, id);
    else
        snprintf(path, sizeof path, "/proc/%d/stat", id);
    bool found = hpci_read_file(path, STAT_LIMIT, &text) >= 0 &&
                 parse_stat(hpci_buffer_string(&text), !is_threads(time), reading);
    hpci_buffer_free(&text);
    return found;
}

void cpu_time_update(struct cpu_time *time)
{
    for (size_t i = 0; i < time->count; i++) {
        struct cpu_reading now, *last = &time->last[i];

        if (!read_one(time, time->ids[i], &now) || now.user < last->user ||
            now.system < last->system)
            continue;
        time->total.user += now.user - last->user;
        time->total.system += now.system - last->system;
        *last = now;
    }
}

void cpu_time_init(struct cpu_time *time, const hpc_target *target)
{
    *time = (struct cpu_time){.target = target};
    time->count = is_threads(time) ? hpc_target_threads(target, &time->ids)
                                   : hpc_target_processes(target, &time->ids);
    time->last = must(calloc(time->count + 1, sizeof *time->last));
    cpu_time_update(time);
    time->total = (struct cpu_reading){0};
}

void cpu_time_free(struct cpu_time *time)
{
    free(time->last);
}
