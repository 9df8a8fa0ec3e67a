#include "count/periods.h"

#include "count/follow.h"
#include "count/place.h"

static const struct hpci_backend *backend_of(const hpc_counters *set)
{
    return hpci_backends[set->layout->inputs[set->layout->sampled].backend];
}

void hpci_periods_begin(hpc_counters *set)
{
    HPCI_EACH(place, &set->places) {
        (*place)->row_began = set->words.begin[HPCI_WORD_CLOCK];
        if ((*place)->ended)
            hpci_place_close(set, *place);
    }
}

/* How much of the event that ends rows the place had in its last interval. */
static uint64_t events_at(const hpc_counters *set, const struct hpci_place *place)
{
    struct hpci_plain_input input = {0};
    backend_of(set)->find_input(set, place, set->layout->sampled, &input);
    return set->words.delta[input.word];
}

/* Each place's intervals have a length of their own. */
static int put(hpc_counters *set, struct hpci_place *place, const struct hpci_period_sink *sink,
               struct hpci_period period)
{
    hpci_raise_word(&period.end, place->row_began);
    set->words.delta[HPCI_WORD_CLOCK] = period.end - place->row_began;
    place->row_began = period.end;
    period.part = place->part;
    return sink->put(sink->context, &period);
}

static struct hpci_place *place_with_oldest(hpc_counters *set, uint64_t *oldest)
{
    struct hpci_place *found = NULL;
    HPCI_EACH(place, &set->places) {
        uint64_t time;
        if ((*place)->has_periods && backend_of(set)->peek_period(set, *place, &time) &&
            (!found || time < *oldest)) {
            found = *place;
            *oldest = time;
        }
    }
    return found;
}

static int take_period(hpc_counters *set, struct hpci_place *place,
                       const struct hpci_period_sink *sink, uint64_t end)
{
    backend_of(set)->take_period(set, place);
    hpci_words_fold(set, place->first_word, place->end_word);
    /* To the nearest, because a hardware counter's interrupt comes a little late. */
    uint64_t periods = (events_at(set, place) + set->scope.period / 2) / set->scope.period;
    return put(set, place, sink,
               (struct hpci_period){.end = end, .missed = periods > 1 ? periods - 1 : 0});
}

static int take_periods(hpc_counters *set, const struct hpci_period_sink *sink, bool may_wait)
{
    HPCI_EACH(place, &set->places)
        if ((*place)->has_periods)
            backend_of(set)->fetch_periods(set, *place);
    struct hpci_place *place;
    uint64_t end = 0;
    int status = 0;
    while (status == 0 && !(may_wait && sink->is_full(sink->context)) &&
           (place = place_with_oldest(set, &end)) != NULL)
        status = take_period(set, place, sink, end);
    return status;
}

/* Whole periods in a thread's last row are those whose ends were lost. */
static int put_last(hpc_counters *set, struct hpci_place *place,
                    const struct hpci_period_sink *sink, uint64_t end)
{
    uint64_t missed = place->role == HPCI_THREAD ? events_at(set, place) / set->scope.period : 0;
    return put(set, place, sink, (struct hpci_period){.end = end, .missed = missed, .last = true});
}

static int finish_thread(hpc_counters *set, struct hpci_place *place,
                         const struct hpci_period_sink *sink)
{
    int status = HPCI_BACKEND_STEP(read_place, set, place);
    hpci_words_fold(set, place->first_word, place->end_word);
    hpci_place_close(set, place);
    return status < 0 ? status : put_last(set, place, sink, hpci_now());
}

int hpci_periods_drain(hpc_counters *set, const struct hpci_period_sink *sink)
{
    int status = take_periods(set, sink, true);
    uint64_t time;
    HPCI_EACH(place, &set->places)
        if (status == 0 && (*place)->ended && (*place)->has_periods &&
            !backend_of(set)->peek_period(set, *place, &time))
            status = finish_thread(set, *place, sink);
    return status;
}

int hpci_periods_stop(hpc_counters *set, const struct hpci_period_sink *sink)
{
    /* A simulated thread has rows before it has been found. */
    int status = set->scope.follows ? hpci_follow(set) : 0;
    HPCI_EACH(place, &set->places)
        if ((*place)->has_periods)
            hpci_place_enable(set, *place, false);
    if (status == 0)
        status = take_periods(set, sink, false);
    if (status == 0)
        status = hpc_counters_stop(set);
    HPCI_EACH(each, &set->places) {
        struct hpci_place *place = *each;
        bool has_rest =
            place == set->following.rest && hpci_counters_part_is_present(set, place->part);
        if (status == 0 && (place->has_periods || has_rest))
            status = put_last(set, place, sink, set->words.begin[HPCI_WORD_CLOCK]);
    }
    return status;
}
