/* The errors of one process, from its own messages and from scans. Each becomes one sample, though
 * both may find it, and though one long write may damage several blocks. */
#ifndef SHIKARI_RECORD_TRACE_HEAP_FINDINGS_H
#define SHIKARI_RECORD_TRACE_HEAP_FINDINGS_H

#include "shikari/record/preload/heap_protocol.h"
#include "shikari/record/trace/tracer.h"

struct finding {
    struct heap_fault fault;
    uint64_t time;
    int32_t tid;
    uint32_t stack; /* the recorder's, with all its parts */
    bool is_from_scan, is_settled;
};

struct findings {
    HPCI_ARRAY(struct finding) scanned; /* by the last scan */
    HPCI_ARRAY(struct finding) writes;  /* from messages; the neighbours may explain them */
    struct hpci_map since_scan;         /* the faults that messages have had since then */
    struct hpci_map from_scans;         /* those that were stored from a scan */
    size_t settled_count;               /* of `writes` */
};

extern const char *const heap_error_names[HEAP_ERROR_COUNT];

/* Declares the weight and the details. */
int findings_declare(struct tracer *tracer);

/* Takes the finding of a message. A bad free is stored at once, and a write after the next scan. */
void findings_add(struct findings *findings, struct tracer *tracer, int32_t pid,
                  const struct finding *finding);

/* After `scanned` has been filled anew. */
void findings_forget_messages(struct findings *findings);

/* Stores what waited for a scan. What the scan itself found is stored only `at_end`: until then,
 * the program may yet free the block, which says more. */
void findings_settle(struct findings *findings, struct tracer *tracer, int32_t pid, bool at_end);

void findings_free(struct findings *findings);

#endif
