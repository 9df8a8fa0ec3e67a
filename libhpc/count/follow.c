#include "count/follow.h"

#include "count/attach.h"
#include "count/exits.h"
#include "count/parts.h"
#include "count/reading.h"
#include "count/site.h"
#include "kernel/family.h"
#include "kernel/procfs.h"

#include <string.h>

#define SKEW_NS (50 * HPCI_MICROSECOND)

/* Names are checked at each search while a part is young, since an exec follows a fork closely. */
enum {
    RENAME_EVERY = 32
};

struct search {
    hpc_counters *set;
    int pid;
    int status;
};

static int add_thread(hpc_counters *set, struct hpci_task task, struct hpci_site **added)
{
    size_t index = set->sites.count;
    int status = hpci_attach_site(set, task, -1, HPCI_THREAD);
    if (status < 0)
        return status;
    *added = set->sites.items[index];
    (*added)->fresh = true;
    return hpci_map_put(&set->threads, (uint64_t)task.tid, index);
}

/* Only for a thread that procfs lists: an ID in an old report may be a stranger's by now. Once the
 * set is open a failure is no error, since the whole still counts the thread. */
static int open_thread(hpc_counters *set, struct hpci_site *site)
{
    site->tried = true;
    site->row_began = hpci_now();
    int status = hpci_site_open(set, site);
    if (status == 0)
        hpci_site_enable(set, site);
    if (status == 0 || status == -ESRCH)
        return 0;
    if (set->searches == 1)
        return status;
    hpci_notes_add(&set->notes, "some threads are counted under \"other\": %s", hpc_last_error());
    return 0;
}

static int meet(hpc_counters *set, struct hpci_task task, struct hpci_site **site)
{
    const uint64_t *index = hpci_map_find(&set->threads, (uint64_t)task.tid);
    *site = index ? set->sites.items[*index] : NULL;
    int status = index ? 0 : add_thread(set, task, site);
    if (*site)
        (*site)->seen = set->searches;
    return status;
}

static int meet_listed(int tid, void *context)
{
    struct search *search = context;
    hpc_counters *set = search->set;
    struct hpci_site *site;
    search->status = meet(set, (struct hpci_task){search->pid, tid}, &site);
    if (search->status == 0 && site && !site->tried)
        search->status = open_thread(set, site);
    if (search->status < 0 || !site)
        return search->status;
    struct hpci_set_part *part = set->parts.items[site->part];
    bool young = part->searches++ < RENAME_EVERY;
    if (part->described.id == tid && (young || set->searches % RENAME_EVERY == 0))
        hpci_part_rename(part);
    return 0;
}

static void add_report(hpc_counters *set, size_t word, uint64_t amount)
{
    set->reported[word] += amount;
    hpci_raise_word(&set->now[word], set->reported[word]);
}

static void take_name(hpc_counters *set, const struct hpci_site *site, const struct hpci_exit *news)
{
    struct hpci_set_part *part = set->parts.items[site->part];
    const uint64_t *parent = hpci_map_find(&set->threads, (uint64_t)news->started_by);
    if (part->described.id != news->task.tid)
        return;
    if (news->name[0])
        hpci_part_name(part, news->name);
    else if (parent)
        hpci_part_name_after(part, set->parts.items[set->sites.items[*parent]->part]);
}

/* The reports add up to the thread's whole life, also the time before it was found. The first
 * group is of software events, and so ran whenever the thread did. */
static int take_exit(hpc_counters *set, const struct hpci_exit *exit)
{
    struct hpci_site *site = NULL;
    int status = set->running ? meet(set, exit->task, &site) : 0;
    if (site && (exit->name[0] || exit->started_by))
        take_name(set, site, exit);
    if (status < 0 || !site || !site->fresh)
        return status;
    const struct hpci_site_group *groups = hpci_site_groups(set, site);
    add_report(set, groups[exit->group].word + HPCI_GROUP_COUNTS + exit->member, exit->count);
    add_report(set, groups[exit->group].word + HPCI_GROUP_RUNNING, exit->running);
    for (size_t g = 0; exit->group == 0 && g < site->group_count; g++)
        add_report(set, groups[g].word + HPCI_GROUP_ENABLED, exit->running);
    return 0;
}

static void end_site(hpc_counters *set, struct hpci_site *site)
{
    struct hpci_set_part *part = set->parts.items[site->part];
    site->ended = true;
    hpci_map_remove(&set->threads, (uint64_t)site->task.tid);
    /* Samples must be taken out first, so whoever takes them closes such a site. */
    if (!set->period) {
        hpci_read_site(set, site);
        hpci_site_close(set, site);
    }
    if (--part->live_sites > 0)
        return;
    part->ended_at_lap = set->running ? set->laps + 1 : 0;
    hpci_map_remove(&set->processes, (uint64_t)site->task.pid);
}

int hpci_follow(hpc_counters *set)
{
    struct search search = {.set = set};
    struct hpci_usage unused;
    set->searches++;
    hpci_family_read(set->family, 0, &unused);
    for (size_t i = 0; search.status == 0 && (search.pid = hpci_family_member(set->family, i)); i++)
        hpci_proc_each(search.pid, meet_listed, &search);
    /* After the listing: a thread reports its counts before it leaves procfs. */
    int status = search.status < 0 ? search.status : hpci_exits_drain(set, take_exit);
    if (status < 0)
        return status;
    /* A listing can skip a thread when its neighbour ends, so ask for each one that is missing. */
    HPCI_EACH(each, &set->sites) {
        struct hpci_site *site = *each;
        struct hpci_task_stat stat;
        if (site->role == HPCI_THREAD && !site->ended && site->seen != set->searches &&
            hpci_proc_stat(site->task.pid, site->task.tid, &stat) < 0)
            end_site(set, site);
    }
    return 0;
}

void hpci_follow_age(hpc_counters *set)
{
    HPCI_EACH(site, &set->sites)
        (*site)->fresh = false;
}

/* On one CPU, an event is enabled wherever its thread runs: the first group tells how long it was
 * there. */
static void add_whole(const hpc_counters *set, const struct hpci_site *site, uint64_t *rest)
{
    const struct hpci_site_group *groups = hpci_site_groups(set, site);
    for (size_t word = site->first_word; word < site->end_word; word++)
        rest[word - site->first_word] += set->sum[word];
    for (size_t g = 0; site->cpu >= 0 && g < site->group_count; g++) {
        size_t word = groups[g].word + HPCI_GROUP_ENABLED;
        rest[word - site->first_word] +=
            set->sum[groups->word + HPCI_GROUP_RUNNING] - set->sum[word];
    }
}

/* Whole less threads, word by word; all these sites are laid out alike. */
static void subtract_threads(const hpc_counters *set, uint64_t *rest, size_t length)
{
    memset(rest, 0, length * sizeof *rest);
    HPCI_EACH(site, &set->sites) {
        if ((*site)->role == HPCI_WHOLE)
            add_whole(set, *site, rest);
        for (size_t i = 0; (*site)->role == HPCI_THREAD && i < length; i++)
            rest[i] -= set->sum[(*site)->first_word + i];
    }
    for (size_t i = 0; i < length; i++)
        if ((int64_t)rest[i] < 0)
            rest[i] = 0;
}

/* Two counters on one thread never start and stop at quite the same moment. That is no thread.
 * Returns whether anything is left. */
static bool drop_skew(const hpc_counters *set, uint64_t *rest)
{
    const struct hpci_site_group *groups = hpci_site_groups(set, set->rest);
    bool left = false;
    for (size_t g = 0; g < set->rest->group_count; g++) {
        uint64_t *words = rest + (groups[g].word - set->rest->first_word);
        if (words[HPCI_GROUP_ENABLED] < SKEW_NS || (set->period && words[HPCI_GROUP_COUNTS] == 0))
            memset(words, 0, groups[g].size);
        else
            left = true;
    }
    return left;
}

void hpci_follow_settle(hpc_counters *set)
{
    size_t first = set->rest->first_word, length = set->rest->end_word - first;
    subtract_threads(set, set->scratch, length);
    if (drop_skew(set, set->scratch))
        hpci_notes_add(
            &set->notes,
            "\"other\" holds what new threads did before they were found, as far as that could not be traced to them");
    for (size_t i = 0; i < length; i++) {
        uint64_t *sum = &set->sum[first + i];
        uint64_t growth = set->scratch[i] > *sum ? set->scratch[i] - *sum : 0;
        set->lap[first + i] = growth;
        *sum += growth;
    }
    hpci_follow_age(set);
}
