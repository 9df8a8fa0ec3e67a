#include "kernel/cpulist.h"

#include "base/scratch.h"
#include "kernel/sysfs.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Room for every second CPU of the largest machine that Linux supports. */
enum {
    LIST_TEXT_SIZE = 32768
};

struct bitmap {
    uint64_t words[HPCI_MAX_CPUS / 64];
    size_t count;
};

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

static int take_cpu(const char **text)
{
    const char *at = skip_spaces(*text);
    int cpu = 0;

    if (*at < '0' || *at > '9')
        return -EINVAL;
    for (; *at >= '0' && *at <= '9'; at++) {
        cpu = cpu * 10 + (*at - '0');
        if (cpu >= HPCI_MAX_CPUS)
            return -ERANGE;
    }
    *text = skip_spaces(at);
    return cpu;
}

static int take_range(struct bitmap *bitmap, const char **text)
{
    const int first = take_cpu(text);
    int last = first;

    if (first >= 0 && **text == '-') {
        ++*text;
        last = take_cpu(text);
    }
    if (last < 0)
        return last;
    if (last < first)
        return -EINVAL;
    for (int cpu = first; cpu <= last; cpu++) {
        bitmap->count += !(bitmap->words[cpu / 64] >> cpu % 64 & 1);
        bitmap->words[cpu / 64] |= UINT64_C(1) << cpu % 64;
    }
    return 0;
}

int hpci_cpulist_parse(struct hpci_cpulist *list, const char *text)
{
    HPCI_SCRATCH(struct bitmap, bitmap, 1);

    *list = (struct hpci_cpulist){0};
    if (!bitmap)
        return -ENOMEM;
    for (text = skip_spaces(text); *text;) {
        const int status = take_range(bitmap, &text);
        if (status < 0)
            return status;
        if (*text && (*text++ != ',' || !*text))
            return -EINVAL;
    }
    if (!bitmap->count)
        return 0;
    list->items = calloc(bitmap->count, sizeof *list->items);
    if (!list->items)
        return -ENOMEM;
    for (int cpu = 0; list->count < bitmap->count; cpu++)
        if (bitmap->words[cpu / 64] >> cpu % 64 & 1)
            list->items[list->count++] = cpu;
    return 0;
}

int hpci_cpulist_read(struct hpci_cpulist *list, const char *path, ...)
{
    char *const text = malloc(LIST_TEXT_SIZE);
    va_list arguments;

    *list = (struct hpci_cpulist){0};
    if (!text)
        return -ENOMEM;
    va_start(arguments, path);
    int status = hpci_sysfs_vread(text, LIST_TEXT_SIZE, path, arguments);
    va_end(arguments);
    if (status >= 0)
        status = hpci_cpulist_parse(list, text);
    free(text);
    return status;
}

int hpci_cpulist_online(struct hpci_cpulist *list)
{
    const int status = hpci_cpulist_read(list, HPCI_CPU_DIR "/online");
    char guess[32];

    if (status != -ENOENT)
        return status;
    /* A chroot without /sys. */
    snprintf(guess, sizeof guess, "0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1);
    return hpci_cpulist_parse(list, guess);
}

int hpci_cpulist_copy(struct hpci_cpulist *copy, const struct hpci_cpulist *list)
{
    const struct hpci_cpulist original = *list;

    *copy = (struct hpci_cpulist){0};
    if (!original.count)
        return 0;
    copy->items = calloc(original.count, sizeof *original.items);
    if (!copy->items)
        return -ENOMEM;
    memcpy(copy->items, original.items, original.count * sizeof *original.items);
    copy->count = original.count;
    return 0;
}

bool hpci_cpulist_has(const struct hpci_cpulist *list, int cpu)
{
    for (size_t i = 0; i < list->count && list->items[i] <= cpu; i++)
        if (list->items[i] == cpu)
            return true;
    return false;
}

void hpci_cpulist_format(const struct hpci_cpulist *list, char *text, size_t size)
{
    size_t used = 0;

    text[0] = '\0';
    for (size_t first = 0, last = 0; first < list->count && used < size; first = ++last) {
        while (last + 1 < list->count && list->items[last + 1] == list->items[last] + 1)
            last++;
        used += snprintf(text + used, size - used, "%s%d", first ? "," : "", list->items[first]);
        if (last > first && used < size)
            used += snprintf(text + used, size - used, "-%d", list->items[last]);
    }
}

void hpci_cpulist_free(struct hpci_cpulist *list)
{
    free(list->items);
    *list = (struct hpci_cpulist){0};
}
