#include "count/follow.h"

#include "base/procfs.h"
#include "count/attach.h"
#include "count/parts.h"
#include "count/place.h"
#include "kernel/family.h"
#include "target/process.h"

#include <string.h>

/* Names are checked at each search while a part is young, since an exec follows a fork closely. */
enum {
    RENAME_EVERY = 32
};

struct search {
    hpc_counters *set;
    int pid;
    int status;
};

int hpci_follow_open(hpc_counters *set)
{
    if (set->following.family)
        return 0;
    const int *pids;
    size_t count = hpc_target_processes(set->scope.target, &pids);
    set->following.family = hpci_family_open(pids, count);
    if (!set->following.family)
        return hpci_fail_memory();
    if (hpci_target_is(set, HPC_TARGET_COMMAND))
        hpci_family_adopt_orphans(set->following.family, HPCI_TARGET_VARIABLE,
                                  hpc_target_pid(set->scope.target));
    return 0;
}

void hpci_follow_close(hpc_counters *set)
{
    hpci_family_close(set->following.family);
    hpci_map_free(&set->following.threads);
    hpci_map_free(&set->following.processes);
    set->following = (struct hpci_following){0};
}

static int add_thread(hpc_counters *set, struct hpci_task task, struct hpci_place **added)
{
    size_t index = set->places.count;
    int status = hpci_attach_place(set, task, -1, HPCI_THREAD);
    if (status < 0)
        return status;
    *added = set->places.items[index];
    (*added)->is_new = true;
    return hpci_map_put(&set->following.threads, (uint64_t)task.tid, index);
}

/* Only for a thread that procfs lists: an ID in an old report may be a stranger's by now. Once the
 * set is open a failure is no error, since the whole still counts the thread. */
static int open_thread(hpc_counters *set, struct hpci_place *place)
{
    place->open_tried = true;
    place->row_began = hpci_now();
    int status = hpci_place_open(set, place);
    if (status == 0)
        hpci_place_enable(set, place, true);
    if (status == 0 || status == -ESRCH)
        return 0;
    if (set->following.searches == 1)
        return status;
    hpci_notes_add(&set->notes, "some threads are counted under \"other\": %s", hpc_last_error());
    return 0;
}

int hpci_follow_thread(hpc_counters *set, struct hpci_task task, struct hpci_place **place)
{
    const uint64_t *index = hpci_map_find(&set->following.threads, (uint64_t)task.tid);
    *place = index ? set->places.items[*index] : NULL;
    int status = index ? 0 : add_thread(set, task, place);
    if (*place)
        (*place)->seen = set->following.searches;
    return status;
}

static int follow_listed(int tid, void *context)
{
    struct search *search = context;
    hpc_counters *set = search->set;
    struct hpci_place *place;
    search->status = hpci_follow_thread(set, (struct hpci_task){search->pid, tid}, &place);
    if (search->status == 0 && place && !place->open_tried)
        search->status = open_thread(set, place);
    if (search->status < 0 || !place)
        return search->status;
    struct hpci_set_part *part = set->parts.items[place->part];
    bool young = part->searches++ < RENAME_EVERY;
    if (part->described.id == tid && (young || set->following.searches % RENAME_EVERY == 0))
        hpci_part_rename(part);
    return 0;
}

static void end_place(hpc_counters *set, struct hpci_place *place)
{
    struct hpci_set_part *part = set->parts.items[place->part];
    place->ended = true;
    hpci_map_remove(&set->following.threads, (uint64_t)place->task.tid);
    /* With rows by event, periods.c closes the place once it has taken the last period. */
    if (!set->scope.period) {
        HPCI_BACKEND_STEP(read_place, set, place);
        hpci_place_close(set, place);
    }
    if (--part->live_places > 0)
        return;
    part->last_interval = set->running ? set->intervals + 1 : 0;
    hpci_map_remove(&set->following.processes, (uint64_t)place->task.pid);
}

int hpci_follow(hpc_counters *set)
{
    struct search search = {.set = set};
    struct hpci_usage unused;
    set->following.searches++;
    hpci_family_read(set->following.family, 0, &unused);
    for (size_t i = 0;
         search.status == 0 && (search.pid = hpci_family_member(set->following.family, i)); i++)
        hpci_proc_each(search.pid, follow_listed, &search);
    /* After the listing: a thread reports its counts before it leaves procfs. */
    int status = search.status < 0 ? search.status : HPCI_BACKEND_STEP(report_threads, set);
    if (status < 0)
        return status;
    /* A listing can skip a thread when its neighbour ends, so ask for each one that is missing. */
    HPCI_EACH(each, &set->places) {
        struct hpci_place *place = *each;
        struct hpci_task_stat stat;
        if (place->role == HPCI_THREAD && !place->ended && place->seen != set->following.searches &&
            hpci_proc_stat(place->task.pid, place->task.tid, &stat) < 0)
            end_place(set, place);
    }
    return 0;
}

void hpci_follow_mark_old(hpc_counters *set)
{
    HPCI_EACH(place, &set->places)
        (*place)->is_new = false;
}

/* The whole less the threads, word by word; all these places are laid out alike. */
static void subtract_threads(const hpc_counters *set, uint64_t *rest, size_t length)
{
    memset(rest, 0, length * sizeof *rest);
    HPCI_EACH(place, &set->places) {
        const uint64_t *sum = set->words.sum + (*place)->first_word;
        for (size_t i = 0; (*place)->role == HPCI_WHOLE && i < length; i++)
            rest[i] += sum[i];
        for (size_t i = 0; (*place)->role == HPCI_THREAD && i < length; i++)
            rest[i] -= sum[i];
    }
}

void hpci_follow_settle(hpc_counters *set)
{
    size_t first = set->following.rest->first_word, length = set->following.rest->end_word - first;
    subtract_threads(set, set->words.scratch, length);
    HPCI_EACH_BACKEND(backend, set, correct_rest)
    backend->correct_rest(set, set->words.scratch);
    for (size_t i = 0; i < length; i++) {
        uint64_t *sum = &set->words.sum[first + i];
        uint64_t growth =
            (int64_t)set->words.scratch[i] > (int64_t)*sum ? set->words.scratch[i] - *sum : 0;
        set->words.delta[first + i] = growth;
        *sum += growth;
    }
    hpci_follow_mark_old(set);
}
