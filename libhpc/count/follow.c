#include "count/follow.h"

#include "base/procfs.h"
#include "count/attach.h"
#include "count/exits.h"
#include "count/parts.h"
#include "count/place.h"
#include "count/reading.h"
#include "kernel/family.h"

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

static int add_thread(hpc_counters *set, struct hpci_task task, struct hpci_place **added)
{
    size_t index = set->places.count;
    int status = hpci_attach_place(set, task, -1, HPCI_THREAD);
    if (status < 0)
        return status;
    *added = set->places.items[index];
    (*added)->fresh = true;
    return hpci_map_put(&set->threads, (uint64_t)task.tid, index);
}

/* Only for a thread that procfs lists: an ID in an old report may be a stranger's by now. Once the
 * set is open a failure is no error, since the whole still counts the thread. */
static int open_thread(hpc_counters *set, struct hpci_place *place)
{
    place->tried = true;
    place->row_began = hpci_now();
    int status = hpci_place_open(set, place);
    if (status == 0)
        hpci_place_enable(set, place);
    if (status == 0 || status == -ESRCH)
        return 0;
    if (set->searches == 1)
        return status;
    hpci_notes_add(&set->notes, "some threads are counted under \"other\": %s", hpc_last_error());
    return 0;
}

static int meet(hpc_counters *set, struct hpci_task task, struct hpci_place **place)
{
    const uint64_t *index = hpci_map_find(&set->threads, (uint64_t)task.tid);
    *place = index ? set->places.items[*index] : NULL;
    int status = index ? 0 : add_thread(set, task, place);
    if (*place)
        (*place)->seen = set->searches;
    return status;
}

static int meet_listed(int tid, void *context)
{
    struct search *search = context;
    hpc_counters *set = search->set;
    struct hpci_place *place;
    search->status = meet(set, (struct hpci_task){search->pid, tid}, &place);
    if (search->status == 0 && place && !place->tried)
        search->status = open_thread(set, place);
    if (search->status < 0 || !place)
        return search->status;
    struct hpci_set_part *part = set->parts.items[place->part];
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

static void take_name(hpc_counters *set, const struct hpci_place *place,
                      const struct hpci_exit *news)
{
    struct hpci_set_part *part = set->parts.items[place->part];
    const uint64_t *parent = hpci_map_find(&set->threads, (uint64_t)news->started_by);
    if (part->described.id != news->task.tid)
        return;
    if (news->name[0])
        hpci_part_name(part, news->name);
    else if (parent)
        hpci_part_name_after(part, set->parts.items[set->places.items[*parent]->part]);
}

/* The reports add up to the thread's whole life, also the time before it was found. The first
 * group is of software events, and so ran whenever the thread did. */
static int take_exit(hpc_counters *set, const struct hpci_exit *exit)
{
    struct hpci_place *place = NULL;
    int status = set->running ? meet(set, exit->task, &place) : 0;
    if (place && (exit->name[0] || exit->started_by))
        take_name(set, place, exit);
    if (status < 0 || !place || !place->fresh)
        return status;
    const struct hpci_place_group *groups = hpci_place_groups(set, place);
    add_report(set, groups[exit->group].word + HPCI_GROUP_COUNTS + exit->member, exit->count);
    add_report(set, groups[exit->group].word + HPCI_GROUP_RUNNING, exit->running);
    for (size_t g = 0; exit->group == 0 && g < place->group_count; g++)
        add_report(set, groups[g].word + HPCI_GROUP_ENABLED, exit->running);
    return 0;
}

static void end_place(hpc_counters *set, struct hpci_place *place)
{
    struct hpci_set_part *part = set->parts.items[place->part];
    place->ended = true;
    hpci_map_remove(&set->threads, (uint64_t)place->task.tid);
    /* Samples must be taken out first, so whoever takes them closes such a place. */
    if (!set->period) {
        hpci_read_place(set, place);
        hpci_place_close(set, place);
    }
    if (--part->live_places > 0)
        return;
    part->ended_at_lap = set->running ? set->laps + 1 : 0;
    hpci_map_remove(&set->processes, (uint64_t)place->task.pid);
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
    HPCI_EACH(each, &set->places) {
        struct hpci_place *place = *each;
        struct hpci_task_stat stat;
        if (place->role == HPCI_THREAD && !place->ended && place->seen != set->searches &&
            hpci_proc_stat(place->task.pid, place->task.tid, &stat) < 0)
            end_place(set, place);
    }
    return 0;
}

void hpci_follow_age(hpc_counters *set)
{
    HPCI_EACH(place, &set->places)
        (*place)->fresh = false;
}

/* On one CPU, an event is enabled wherever its thread runs: the first group tells how long it was
 * there. */
static void add_whole(const hpc_counters *set, const struct hpci_place *place, uint64_t *rest)
{
    const struct hpci_place_group *groups = hpci_place_groups(set, place);
    for (size_t word = place->first_word; word < place->end_word; word++)
        rest[word - place->first_word] += set->sum[word];
    for (size_t g = 0; place->cpu >= 0 && g < place->group_count; g++) {
        size_t word = groups[g].word + HPCI_GROUP_ENABLED;
        rest[word - place->first_word] +=
            set->sum[groups->word + HPCI_GROUP_RUNNING] - set->sum[word];
    }
}

/* Whole less threads, word by word; all these places are laid out alike. */
static void subtract_threads(const hpc_counters *set, uint64_t *rest, size_t length)
{
    memset(rest, 0, length * sizeof *rest);
    HPCI_EACH(place, &set->places) {
        if ((*place)->role == HPCI_WHOLE)
            add_whole(set, *place, rest);
        for (size_t i = 0; (*place)->role == HPCI_THREAD && i < length; i++)
            rest[i] -= set->sum[(*place)->first_word + i];
    }
    for (size_t i = 0; i < length; i++)
        if ((int64_t)rest[i] < 0)
            rest[i] = 0;
}

/* Two counters on one thread never start and stop at quite the same moment. That is no thread.
 * Returns whether anything is left. */
static bool drop_skew(const hpc_counters *set, uint64_t *rest)
{
    const struct hpci_place_group *groups = hpci_place_groups(set, set->rest);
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
