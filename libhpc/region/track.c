/* A begin takes its snapshot last and an end takes it first, so what lies between the two is the
 * same for every region, and the tare is exact. */
#include "region/track.h"

#include "count/snapshot.h"
#include "region/probe.h"

#include <math.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define RARELY __attribute__((cold, noinline))

/* The spans of a frame. The last two are set only when it gets a child, since most never do. */
enum {
    AT_BEGIN,  /* the snapshot; while the frame is a parent, less the track's `paused` */
    CHILDREN,  /* the sum of the regions that ended directly inside it */
    INCLUSIVE, /* its account's total at the begin: the end sets that plus its own span, which
                  overwrites what recursive calls added meanwhile */
    FRAME_SPANS,
};

enum {
    FIRST_CAPACITY = 16,
    LEAST_THINNED = 1024, /* frames; fewer would not pay for the pass over all of them */
};

static struct hpci_open_region *frame_at(const struct hpci_track *track, size_t index)
{
    return (struct hpci_open_region *)(track->frames + index * track->frame_size);
}

static uint64_t *span_of(const struct hpci_track *track, struct hpci_open_region *frame,
                         size_t which)
{
    return frame->spans + which * track->setup->words;
}

static uint32_t add_open(struct hpci_account *account, int step)
{
    const uint32_t open = atomic_load_explicit(&account->open, memory_order_relaxed) + step;
    atomic_store_explicit(&account->open, open, memory_order_relaxed);
    return open;
}

HPCI_INLINE void take_snapshot(struct hpci_track *track, uint64_t *words)
{
    words[HPCI_WORD_CLOCK] = hpci_span_clock_now(&track->clock);
    if (__builtin_expect(!track->counters || !hpci_probe_counters(track->counters, words), 0))
        track->blind = true;
}

void hpci_track_lock(struct hpci_track *track)
{
    hpci_probe_lock(&track->lock);
}

void hpci_track_unlock(struct hpci_track *track)
{
    hpci_probe_unlock(&track->lock);
}

struct hpci_track *hpci_track_open(const struct hpci_region_setup *setup)
{
    const size_t size = sizeof(struct hpci_track) + 3 * setup->words * sizeof(uint64_t) +
                        setup->columns * sizeof(struct hpc_value);
    struct hpci_track *track = calloc(1, size);
    if (!track) {
        hpci_fail_memory();
        return NULL;
    }
    explicit_bzero(track, size); /* take its page faults now, and not inside a region */
    track->setup = setup;
    track->frame_size =
        sizeof(struct hpci_open_region) + FRAME_SPANS * setup->words * sizeof(uint64_t);
    track->now = (uint64_t *)(track + 1);
    track->span = track->now + setup->words;
    track->paused = track->span + setup->words;
    track->values = (struct hpc_value *)(track->paused + setup->words);
    track->ledger.tid = (int32_t)syscall(SYS_gettid);
    track->clock = hpci_span_clock_new();
    track->counters = setup->model ? hpci_counters_clone(setup->model) : NULL;
    return track;
}

void hpci_track_close(struct hpci_track *track)
{
    hpc_counters_close(track->counters);
    hpci_ledger_free(&track->ledger);
    free(track->frames);
    free(track);
}

/* Gives up on an open region. What ended inside it now counts as its parent's children. */
static void abandon(struct hpci_track *track, struct hpci_open_region *frame,
                    struct hpci_open_region *parent)
{
    for (size_t i = 0; parent && frame->has_children && i < track->setup->words; i++)
        span_of(track, parent, CHILDREN)[i] += span_of(track, frame, CHILDREN)[i];
    hpci_probe_lock(&track->lock);
    add_open(frame->account, -1);
    frame->account->abandoned++;
    hpci_probe_unlock(&track->lock);
}

static const struct hpci_account *commonest_open(const struct hpci_track *track)
{
    const struct hpci_account *commonest = frame_at(track, 0)->account;
    for (size_t i = 1; i < track->depth; i++)
        if (frame_at(track, i)->account->open > commonest->open)
            commonest = frame_at(track, i)->account;
    return commonest;
}

/* A stack this deep comes from a begin in a loop that lacks its end. Dropping the older half of
 * the commonest region bounds the memory and keeps the others right. If the loop changes the name
 * as it goes, the middle of the stack is what is least likely to be ended. */
static void thin_out(struct hpci_track *track)
{
    const struct hpci_account *commonest = commonest_open(track);
    const uint32_t spared = commonest->open / 2;
    size_t kept = 0;
    for (size_t i = 0; i < track->depth; i++) {
        struct hpci_open_region *frame = frame_at(track, i);
        const bool drop = spared < LEAST_THINNED
                              ? i >= track->depth / 4 && i < track->depth / 4 * 3
                              : frame->account == commonest && commonest->open > spared;
        if (drop)
            abandon(track, frame, kept ? frame_at(track, kept - 1) : NULL);
        else
            memmove(frame_at(track, kept++), frame, track->frame_size);
    }
    track->depth = kept;
}

static int make_room(struct hpci_track *track)
{
    if (track->depth == HPCI_REGION_MAX_DEPTH)
        thin_out(track);
    if (track->depth < track->capacity)
        return 0;
    const size_t capacity = track->capacity ? 2 * track->capacity : FIRST_CAPACITY;
    char *frames = realloc(track->frames, capacity * track->frame_size);
    if (!frames)
        return hpci_fail_memory();
    track->frames = frames;
    explicit_bzero(frame_at(track, track->depth), (capacity - track->depth) * track->frame_size);
    track->capacity = capacity;
    return 0;
}

static struct hpci_account *open_account(struct hpci_track *track, const char *name)
{
    if (!name || strnlen(name, HPCI_REGION_MAX_NAME + 1) > HPCI_REGION_MAX_NAME) {
        hpci_fail(EINVAL, "a region needs a name, of at most %d bytes", HPCI_REGION_MAX_NAME);
        return NULL;
    }
    if (track->ledger.accounts.count >= HPCI_REGION_MAX_NAMES &&
        !hpci_ledger_find(&track->ledger, name)) {
        hpci_fail(ENOSPC,
                  "this thread has used %d region names; leave changing numbers out of them",
                  HPCI_REGION_MAX_NAMES);
        return NULL;
    }
    hpci_probe_lock(&track->lock);
    struct hpci_account *account = hpci_ledger_open_account(&track->ledger, track->setup, name);
    hpci_probe_unlock(&track->lock);
    return account;
}

/* Makes the innermost open region a parent, unless it is one. */
HPCI_INLINE void make_parent(struct hpci_track *track)
{
    struct hpci_open_region *frame = track->depth ? frame_at(track, track->depth - 1) : NULL;
    if (!frame || frame->has_children)
        return;
    for (size_t i = 0; i < track->setup->words; i++) {
        span_of(track, frame, AT_BEGIN)[i] -= track->paused[i];
        span_of(track, frame, CHILDREN)[i] = 0;
        span_of(track, frame, INCLUSIVE)[i] = frame->account->inclusive[i];
    }
    frame->has_children = true;
    track->parents++;
}

/* Allocates what a begin needs, and keeps the time and page faults of that out of the regions that
 * are open. */
RARELY static struct hpci_account *prepare(struct hpci_track *track, const char *name)
{
    take_snapshot(track, track->span);
    struct hpci_account *account = open_account(track, name);
    if (!account || make_room(track) < 0)
        return NULL;
    take_snapshot(track, track->now);
    make_parent(track);
    for (size_t i = 0; i < track->setup->tail; i++)
        track->paused[i] += track->now[i] - track->span[i];
    return account;
}

/* The address only picks a candidate: callers may write one name after another in a buffer. */
static struct hpci_account *find_account(struct hpci_track *track, const char *name)
{
    const uintptr_t address = (uintptr_t)name;
    struct hpci_account **recent = &track->recent[(address ^ address >> 6) % HPCI_REGION_RECENT];
    if (!*recent || strcmp((*recent)->name, name) != 0)
        *recent = hpci_ledger_find(&track->ledger, name);
    return *recent;
}

int hpci_track_begin(struct hpci_track *track, const char *name)
{
    struct hpci_account *account = name ? find_account(track, name) : NULL;
    if ((!account || track->depth == track->capacity) && !(account = prepare(track, name)))
        return -errno;
    make_parent(track);
    struct hpci_open_region *frame = frame_at(track, track->depth++);
    uint64_t *tail = frame->spans + track->setup->tail;
    frame->account = account;
    frame->has_children = false;
    tail[HPCI_TAIL_BRACKETS] = tail[HPCI_TAIL_NESTED] = track->brackets;
    tail[HPCI_TAIL_PARENTS] = track->parents;
    add_open(account, 1);
    take_snapshot(track, frame->spans);
    return 0;
}

HPCI_INLINE void add_to_spread(struct hpci_spread *spread, double value)
{
    if (__builtin_expect(isnan(value), 0))
        return;
    if (__builtin_expect(value < spread->minimum, 0))
        spread->minimum = value;
    if (__builtin_expect(value > spread->maximum, 0))
        spread->maximum = value;
    spread->sum += value;
    spread->count++;
}

HPCI_INLINE void add_to_spreads(struct hpci_track *track, struct hpci_account *account)
{
    const struct hpci_region_setup *setup = track->setup;
    if (setup->flags & HPC_REGION_TARE)
        hpci_region_subtract_tare(setup, track->span);
    add_to_spread(account->spreads, (double)track->span[HPCI_WORD_CLOCK] / HPCI_SECOND);
    if (track->blind) {
        account->uncounted = true;
        return;
    }
    hpci_counters_evaluate(track->counters, track->span, track->now, track->values);
    for (size_t i = 1; i < setup->columns; i++)
        add_to_spread(&account->spreads[i], track->values[i - 1].value);
}

/* Takes back what recursive calls added to the total, which this call's span holds anyway, and
 * leaves out of that span what was paused since the first child. */
static void settle_children(const struct hpci_track *track, struct hpci_open_region *frame)
{
    struct hpci_account *account = frame->account;
    const uint64_t *children = span_of(track, frame, CHILDREN);
    const uint64_t *before = span_of(track, frame, INCLUSIVE);
    for (size_t i = 0; i < track->setup->words; i++) {
        account->elsewhere[i] += children[i] - (account->inclusive[i] - before[i]);
        account->inclusive[i] = before[i];
        span_of(track, frame, AT_BEGIN)[i] += track->paused[i];
    }
}

/* Two words at a time; a span's length is even. */
typedef uint64_t word_pair __attribute__((vector_size(16), aligned(8), may_alias));

/* Ends the innermost region at the snapshot `now`. */
HPCI_INLINE void settle(struct hpci_track *track, struct hpci_open_region *frame)
{
    const size_t pairs = track->setup->words / 2;
    struct hpci_account *account = frame->account;
    uint64_t *tail = track->now + track->setup->tail;
    const uint64_t brackets = track->brackets++;
    tail[HPCI_TAIL_BRACKETS] = brackets + 1;
    tail[HPCI_TAIL_NESTED] = brackets;
    tail[HPCI_TAIL_PARENTS] = track->parents;
    hpci_probe_lock(&track->lock);
    if (frame->has_children)
        settle_children(track, frame);
    const word_pair *now = (const word_pair *)track->now;
    const word_pair *at_begin = (const word_pair *)frame->spans;
    word_pair *span = (word_pair *)track->span;
    word_pair *inclusive = (word_pair *)account->inclusive;
    word_pair *latest = (word_pair *)account->latest;
    for (size_t i = 0; i < pairs; i++) {
        const word_pair reading = now[i];
        const word_pair length = reading - at_begin[i];
        latest[i] = reading;
        span[i] = length;
        inclusive[i] += length;
    }
    if (--track->depth) {
        word_pair *siblings =
            (word_pair *)span_of(track, frame_at(track, track->depth - 1), CHILDREN);
        for (size_t i = 0; i < pairs; i++)
            siblings[i] += span[i];
    }
    account->calls++;
    if (add_open(account, -1) > 0)
        account->recursive = true;
    add_to_spreads(track, account);
    hpci_probe_unlock(&track->lock);
}

static bool ends_parents_region(const struct hpci_track *track, const char *name)
{
    for (const struct hpci_track *old = track->at_fork; old && name; old = old->at_fork) {
        struct hpci_account *account = hpci_ledger_find(&old->ledger, name);
        if (account && account->open) {
            add_open(account, -1);
            return true;
        }
    }
    return false;
}

static int end_unmatched(struct hpci_track *track, const char *name)
{
    if (ends_parents_region(track, name))
        return 0;
    struct hpci_account *account = open_account(track, name);
    if (!account)
        return -errno;
    hpci_probe_lock(&track->lock);
    account->unmatched++;
    hpci_probe_unlock(&track->lock);
    return hpci_fail(ENOENT,
                     "region '%s' is not open on this thread; end a region once, on the "
                     "thread that began it",
                     name);
}

RARELY static int end_out_of_turn(struct hpci_track *track, const char *name)
{
    const struct hpci_account *account = name ? hpci_ledger_find(&track->ledger, name) : NULL;
    if (!account || !account->open)
        return end_unmatched(track, name);
    const char *innermost = frame_at(track, track->depth - 1)->account->name;
    for (; frame_at(track, track->depth - 1)->account != account; track->depth--)
        abandon(track, frame_at(track, track->depth - 1), frame_at(track, track->depth - 2));
    settle(track, frame_at(track, track->depth - 1));
    return hpci_fail(EINVAL,
                     "region '%s' ended while '%s' was open inside it, and that one is not "
                     "counted; end the inner region first",
                     name, innermost);
}

int hpci_track_end(struct hpci_track *track, const char *name)
{
    take_snapshot(track, track->now);
    struct hpci_open_region *frame =
        track->depth && name ? frame_at(track, track->depth - 1) : NULL;
    if (!frame || strcmp(frame->account->name, name) != 0)
        return end_out_of_turn(track, name);
    settle(track, frame);
    return 0;
}
