/* The mining pipeline: from a recording and a list of steps to the stacks that views show.
 * The recording is never changed, so to undo a step, drop it from the list and run again. */
#ifndef SHIKARI_READ_ANALYZE_MINING_H
#define SHIKARI_READ_ANALYZE_MINING_H

#include "shikari/read/analyze/mined.h"

/* Each is the option of the same name; doc/guide/reading.md says what they do. */
enum step_kind {
    /* On stacks. The argument is a name or a shell pattern, unless it says otherwise. */
    STEP_CHARGE,
    STEP_CHARGE_LIBRARY,
    STEP_CHARGE_SYSTEM,   /* no argument */
    STEP_CHARGE_NO_DEBUG, /* no argument */
    STEP_CHARGE_INLINED,  /* no argument */
    STEP_CHARGE_NATIVE,   /* no argument */
    STEP_FLATTEN_LIBRARY,
    STEP_FOCUS,
    STEP_FOCUS_LIBRARY,
    STEP_KEEP,
    STEP_DROP,
    STEP_COLLAPSE_RECURSION, /* no argument */
    STEP_TRIM,               /* a percentage */
    STEP_FOLD_CHAINS,        /* no argument */
    /* On samples. */
    STEP_PROCESS,
    STEP_THREAD,
    STEP_CPU,
    STEP_TIME, /* "FROM-TO", such as "1.5s-2000000ns"; either end may be left out */
    STEP_LABEL,
    STEP_SINCE, /* a mark */
    STEP_UNTIL, /* a mark */
    STEP_HOST,
    STEP_RANK,
    STEP_WHERE, /* "DETAIL=PATTERN" */
    STEP_REGION,
    STEP_KIND_COUNT
};

/* An argument that is exactly some name means that name, even if it holds `*` or `[`. */
struct step {
    enum step_kind kind;
    const char *argument; /* borrowed */
};

/* All zero means the default weight and no steps. */
struct mining {
    const char *weight; /* borrowed; NULL for the recording's default */
    struct step steps[MINING_MAX_STEPS];
    size_t step_count;
    const char *moments[2]; /* the values of --at, which heap_moment.h applies beforehand */
    size_t moment_count;
    bool side_by_side;                          /* fill mined.formulas and mined.sums */
    const char *formulas[FORMULAS_MAX_COLUMNS]; /* the values of -s; borrowed */
    size_t formula_count;
    bool keeps_all_weights; /* keep the samples that have only other weights than the chosen one */
    bool tolerant; /* a pattern may match nothing: for one of two recordings that are compared */
};

/* Appends a step. Fails past MINING_MAX_STEPS. */
int mining_add(struct mining *mining, enum step_kind kind, const char *argument);

/* The option's name without dashes, such as "charge-library". */
const char *mining_step_name(enum step_kind kind);

bool mining_step_takes_argument(enum step_kind kind);

/* Fills `mined`. Every frame must have a name (analyze/profile.h). Returns 0, or a negative errno
 * with nothing to free: a pattern that matches nothing is an error with the nearest names. */
int mining_run(const struct recording *recording, const struct mining *mining, struct mined *mined);
void mined_free(struct mined *mined);

#endif
