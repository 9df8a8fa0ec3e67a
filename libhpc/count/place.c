#include "count/place.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WORD_ARRAYS(set)                                                                           \
    {                                                                                              \
        &(set)->words.begin, &(set)->words.now, &(set)->words.delta, &(set)->words.sum,            \
            &(set)->words.reported, &(set)->words.scratch                                          \
    }

int hpci_words_reserve(hpc_counters *set, size_t count)
{
    if (count <= set->words.capacity)
        return 0;
    size_t capacity = 2 * count;
    uint64_t **arrays[] = WORD_ARRAYS(set);
    for (size_t i = 0; i < HPCI_COUNT_OF(arrays); i++) {
        uint64_t *grown = realloc(*arrays[i], capacity * sizeof *grown);
        if (!grown)
            return hpci_fail_memory();
        memset(grown + set->words.capacity, 0, (capacity - set->words.capacity) * sizeof *grown);
        *arrays[i] = grown;
    }
    set->words.capacity = capacity;
    return 0;
}

static int lay_out(hpc_counters *set, struct hpci_place *place)
{
    const struct hpci_backend *const *used = set->backends;
    place->first_word = place->words_of[0] = set->words.count;
    for (size_t id = 0; id < HPCI_BACKENDS; id++) {
        int words = *used == hpci_backends[id] ? (*used++)->lay_out(set, place) : 0;
        if (words < 0)
            return words;
        place->words_of[id + 1] = place->words_of[id] + (size_t)words;
    }
    place->end_word = place->words_of[HPCI_BACKENDS];
    return hpci_words_reserve(set, place->end_word);
}

struct hpci_place *hpci_place_add(hpc_counters *set, const struct hpci_place *model)
{
    struct hpci_place *place = malloc(sizeof *place);
    if (!place) {
        hpci_fail_memory();
        return NULL;
    }
    *place = *model;
    if (HPCI_RESERVE(&set->places, set->places.count + 1) < 0 || lay_out(set, place) < 0) {
        free(place);
        return NULL;
    }
    set->places.items[set->places.count++] = place;
    set->words.count = place->end_word;
    if (place->part != HPCI_NO_PART) {
        struct hpci_set_part *part = set->parts.items[place->part];
        place->next_in_part = part->places;
        part->places = place;
        part->live_places++;
    }
    return place;
}

bool hpci_place_inherits(const hpc_counters *set, const struct hpci_place *place)
{
    return set->scope.inherits && place->task.tid && place->role != HPCI_THREAD;
}

struct hpci_attempt hpci_place_attempt(const hpc_counters *set, const struct hpci_place *place)
{
    bool calling = set->scope.own && place->task.tid == syscall(SYS_gettid);
    return (struct hpci_attempt){
        .pid = !place->task.tid ? -1
               : calling        ? 0
                                : place->task.tid,
        .cpu = place->cpu,
        .cgroup = !place->uncore && hpci_target_is(set, HPC_TARGET_CGROUP),
    };
}

int hpci_place_open(hpc_counters *set, struct hpci_place *place)
{
    if (place->bare)
        return 0;
    set->refusal = (struct hpci_refusal){.event = HPCI_NO_EVENT};
    int status = HPCI_BACKEND_STEP(open_place, set, place);
    if (status < 0)
        hpci_place_close(set, place);
    return status;
}

void hpci_place_enable(const hpc_counters *set, const struct hpci_place *place, bool enable)
{
    HPCI_EACH_BACKEND(backend, set, enable_place)
    backend->enable_place(set, place, enable);
}

void hpci_place_close(hpc_counters *set, struct hpci_place *place)
{
    HPCI_EACH_BACKEND(backend, set, close_place)
    backend->close_place(set, place);
    place->has_periods = false;
}

static void restart_words(struct hpci_words *words, size_t first, size_t end)
{
    for (size_t word = first; word < end; word++) {
        words->begin[word] -= words->now[word];
        words->now[word] = 0;
    }
}

int hpci_place_reopen(hpc_counters *set, struct hpci_place *place)
{
    hpci_place_close(set, place);
    for (size_t id = 0; id < HPCI_BACKENDS; id++)
        if (hpci_backends[id]->restarts_at_zero)
            restart_words(&set->words, place->words_of[id], place->words_of[id + 1]);
    int status = hpci_place_open(set, place);
    if (status == 0)
        hpci_place_enable(set, place, true);
    return status;
}

void hpci_places_free(hpc_counters *set)
{
    HPCI_EACH(place, &set->places) {
        hpci_place_close(set, *place);
        free(*place);
    }
    HPCI_ARRAY_FREE(&set->places);
    uint64_t **arrays[] = WORD_ARRAYS(set);
    for (size_t i = 0; i < HPCI_COUNT_OF(arrays); i++) {
        free(*arrays[i]);
        *arrays[i] = NULL;
    }
    set->words.count = set->words.capacity = 0;
}
