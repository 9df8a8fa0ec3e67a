/* A miniature shikari, from the installed headers alone: which libraries does a command run in?
 *
 *     cc mini-shikari.c $(pkg-config --cflags --libs libhpc) -o mini-shikari
 *     ./mini-shikari sqlite3 test.db 'select count(*) from big'
 */
#include <hpc/hpc.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct library {
    char *path;
    uint64_t events;
};

struct range {
    int32_t pid;
    uint64_t start, length;
    size_t library;
};

static struct library *libraries;
static struct range *ranges;
static size_t library_count, range_count;

static void *grow(void *items, size_t count, size_t size)
{
    items = realloc(items, (count + 1) * size);
    if (!items)
        err(1, "realloc");
    return items;
}

static size_t library_of(const char *path)
{
    for (size_t i = 0; i < library_count; i++)
        if (strcmp(libraries[i].path, path) == 0)
            return i;
    libraries = grow(libraries, library_count, sizeof *libraries);
    libraries[library_count] = (struct library){strdup(path), 0};
    return library_count++;
}

static void add_range(struct range range)
{
    ranges = grow(ranges, range_count, sizeof *ranges);
    ranges[range_count++] = range;
}

static void inherit_ranges(int32_t child, int32_t parent)
{
    for (size_t i = 0, count = range_count; i < count; i++)
        if (ranges[i].pid == parent)
            add_range((struct range){child, ranges[i].start, ranges[i].length, ranges[i].library});
}

/* The newest mapping wins, which also takes care of exec. */
static size_t locate(int32_t pid, const struct hpc_sample *sample)
{
    if (sample->flags & HPC_SAMPLE_KERNEL)
        return library_of("[kernel]");
    if (sample->flags & HPC_SAMPLE_GUEST)
        return library_of("[guest]");
    for (size_t i = range_count; i-- > 0;)
        if (ranges[i].pid == pid && sample->address - ranges[i].start < ranges[i].length)
            return ranges[i].library;
    return library_of("[unknown]");
}

static void take(const struct hpc_record *record)
{
    if (record->kind == HPC_RECORD_MAPPING) {
        const struct hpc_mapping *code = record->mapping;
        add_range((struct range){record->pid, code->start, code->length, library_of(code->path)});
    } else if (record->kind == HPC_RECORD_FORK && record->pid != record->parent_pid) {
        inherit_ranges(record->pid, record->parent_pid);
    } else if (record->kind == HPC_RECORD_SAMPLE) {
        size_t library = locate(record->pid, record->sample);
        libraries[library].events += record->sample->period;
    }
}

static int costlier_first(const void *a, const void *b)
{
    const struct library *left = a, *right = b;

    return (left->events < right->events) - (left->events > right->events);
}

static void report(const struct hpc_sampler_info *info)
{
    uint64_t total = 0;

    printf("%llu samples of %s, %llu lost%s\n", (unsigned long long)info->samples, info->event,
           (unsigned long long)info->lost_samples,
           info->traits & HPC_SAMPLER_IS_USER_ONLY ? ", user mode only" : "");
    for (size_t i = 0; i < library_count; i++)
        total += libraries[i].events;
    if (total > 0)
        qsort(libraries, library_count, sizeof *libraries, costlier_first);
    for (size_t i = 0; i < library_count && libraries[i].events > 0; i++)
        printf("%5.1f%%  %s\n", 100.0 * (double)libraries[i].events / (double)total,
               libraries[i].path);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: mini-shikari COMMAND [ARGUMENT...]");
    struct hpc_target_opts what = {.size = sizeof what, .command = (const char *const *)argv + 1};
    hpc_target *target = hpc_target_open(&what);
    struct hpc_sampler_opts how = {
        .size = sizeof how, .target = target, .flags = HPC_SAMPLER_MAPPINGS};
    hpc_sampler *sampler = target ? hpc_sampler_open(NULL, &how) : NULL;
    const struct hpc_record *record;

    if (!sampler || hpc_target_launch(target) < 0)
        errx(1, "%s", hpc_last_error());
    for (int ended = 0; !ended;) {
        ended = hpc_target_wait(target, 50);
        while (hpc_sampler_next(sampler, &record, 0) > 0)
            take(record);
    }
    report(hpc_sampler_status(sampler));
    int status = hpc_target_exit(target)->status;
    hpc_sampler_close(sampler);
    hpc_target_close(target);
    return status;
}
