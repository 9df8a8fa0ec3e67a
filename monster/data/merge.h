/* Adds rows up: over time for each part, and then across the parts. Formulas are always computed
 * afresh from the sums, never averaged. */
#ifndef MONSTER_DATA_MERGE_H
#define MONSTER_DATA_MERGE_H

#include "monster/data/run.h"

/* What stands for a level over a stretch of time. */
enum level_choice {
    LEVEL_LAST,
    LEVEL_PEAK,
};

struct tally;

struct merged_part {
    uint64_t length_ns;
    uint64_t rows;
    uint64_t missed;
    struct tally *tallies;
};

/* Set `run` and leave the rest zero. */
struct merge {
    const struct run *run;
    struct hpci_intern names;
    HPCI_ARRAY(struct merged_part) parts;
};

/* Memory is bounded: past some two million values, further parts are counted as "other". */
void merge_add(struct merge *merge, const struct row *row);

const char *merge_part_name(const struct merge *merge, size_t part);
void merge_part_values(const struct merge *merge, size_t index, enum level_choice level,
                       struct hpc_value *values);

/* The sum of all parts, which together span `length_ns`. */
void merge_total(const struct merge *merge, uint64_t length_ns, struct hpc_value *values);

/* Frees the parts. The merge may be used again. */
void merge_clear(struct merge *merge);

/* For adding parts by hand: clear the sum, add each part, and call run_compute(). A column that
 * is absent in some parts, as a memory controller is on most CPUs, is the sum of the others. */
void sum_clear(const struct run *run, struct hpc_value *sum);
void sum_add_part(const struct run *run, struct hpc_value *sum, const struct hpc_value *part);

#endif
