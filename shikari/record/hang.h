/* --hang: keeps a thread's samples only where two of its heartbeats lie too far apart. */
#ifndef SHIKARI_RECORD_HANG_H
#define SHIKARI_RECORD_HANG_H

#include "base/map.h"
#include "shikari/record/entry.h"
#include "shikari/store/writer.h"

/* Set the first four, and leave the rest zero. */
struct hangs {
    uint64_t limit;
    struct writer *writer; /* for labels and notes */
    entry_visitor *keep;
    void *context;

    struct hpci_map threads; /* from a thread's ID to its pending samples */
    uint64_t beats, count, longest;
};

void hangs_add(struct hangs *hangs, int32_t tid, const struct entry *sample);

/* The thread's samples up to `time` must have been added. */
void hangs_beat(struct hangs *hangs, int32_t tid, uint64_t time, const char *label);

/* Call a few times a second, after the beats that are waiting. It lets go of the samples of threads
 * that have no heartbeat, and passes on those of a hang that is still going on. */
void hangs_tick(struct hangs *hangs, uint64_t now);

/* Ends the stretch that a thread, or every thread, is in. */
void hangs_exit(struct hangs *hangs, int32_t tid, uint64_t time);
void hangs_finish(struct hangs *hangs, uint64_t time);

void hangs_visit(struct hangs *hangs, entry_visitor *visit, void *context);
void hangs_free(struct hangs *hangs);

#endif
