/* The way from an entry to the file: through --hang and --window, if they are asked for.
 *
 * All that is in the file's catalog gets written. So while samples are pending, their stacks are
 * interned in a scratch catalog, and only those that are kept are copied over. */
#ifndef SHIKARI_RECORD_STORING_H
#define SHIKARI_RECORD_STORING_H

#include "shikari/record/hang.h"
#include "shikari/record/window.h"
#include "shikari/store/transfer.h"

struct storing {
    struct writer *writer;
    struct catalog *catalog; /* where to intern: the file's own, or the scratch one */
    struct transfer to_file; /* from the scratch one */
    struct hangs hangs;      /* in use if it has a limit */
    struct window window;    /* in use if it has a length */
    uint64_t origin;         /* the recording's time 0 */
    bool origin_fixed;
    bool is_live;        /* the window is never written, and snapshot.h reads it */
    uint64_t stored;     /* samples in the file */
    size_t next_renewal; /* the scratch catalog's size at which it is worth replacing */
};

/* `storing` must not move afterwards. A length or a limit of 0 turns that stage off. */
void storing_init(struct storing *storing, struct writer *writer, uint64_t window_length,
                  uint64_t hang_limit);
void storing_free(struct storing *storing);

/* Before the first stack: uses a scratch catalog in any case, and never renews it. */
void storing_keep_scratch(struct storing *storing);

void storing_add_sample(struct storing *storing, int32_t tid, struct entry *sample);
void storing_add_other(struct storing *storing, struct entry *entry);

/* An entry_visitor: replaces the entry's ids by those that a struct transfer leads to. */
void storing_translate(void *transfer, struct entry *entry);

/* Measuring has stopped: writes the window that ends here. */
void storing_stop(struct storing *storing, uint64_t time);

/* Whether the scratch catalog has come to hold mostly what no entry uses any longer. */
bool storing_wants_renewal(const struct storing *storing);

/* Between these two, `renewal` leads from the old scratch catalog to the new. */
void storing_begin_renewal(struct storing *storing, struct transfer *renewal);
void storing_end_renewal(struct storing *storing, struct transfer *renewal);

#endif
