/* Formulas over values that were measured earlier.
 *
 * hpc_counters_open() takes formulas directly. These functions are for computing afterwards: over
 * totals, or over the columns of a saved run. They open no counter.
 *
 * A formula has + - * /, parentheses, comparisons, `a if c else b`, min(), max(), numbers, names,
 * shortcuts and `seconds`. Braces quote a name that is not a plain word: {msr/tsc/}/seconds. */
#ifndef HPC_FORMULA_H
#define HPC_FORMULA_H

#include <hpc/common.h>

/* A compiled list of columns. */
typedef struct hpc_formula hpc_formula;

/* The options of hpc_formula_compile(). */
struct hpc_formula_opts {
    size_t size;
    const char *const *inputs; /* the names of the values that evaluation will be given */
    size_t input_count;
    const char *shortcut_file; /* read in addition to the user's usual shortcut files */
    const char *machine_id;    /* hpc_machine.id of where they were measured; NULL for here, and
                                  "simulated" for the simulator */
};

/* Compiles a list of shortcuts, sets, inputs and NAME=FORMULA items, comma-separated, into one
 * column each (a set gives several). A name is an input if there is one so called, and otherwise a
 * shortcut. The inputs may come from another machine, so machine constants are known only if they
 * are among them. Any thread or forked child may call it. */
HPC_API hpc_formula *hpc_formula_compile(const char *what, const struct hpc_formula_opts *opts);

/* The number of columns. Any thread or forked child may call it. */
HPC_API size_t hpc_formula_columns(const hpc_formula *formula);

/* A column's name, or NULL past the last; valid until the formula is freed. Any thread or forked
 * child may call it. */
HPC_API const char *hpc_formula_name(const hpc_formula *formula, size_t column);

/* A column's unit: a shortcut's own, and otherwise "". NULL past the last. Any thread or forked
 * child may call it. */
HPC_API const char *hpc_formula_unit(const hpc_formula *formula, size_t column);

/* A column's formula with its shortcuts written out, so that it needs only the inputs. NULL for a
 * column that is just an input, and past the last. Any thread or forked child may call it. */
HPC_API const char *hpc_formula_text(const hpc_formula *formula, size_t column);

/* Computes up to `count` columns from a value for each input and the `seconds` that they span, and
 * returns how many it filled. A result has the lowest coverage and all the flags of its inputs, and
 * is absent after a division by zero or an absent input. It allocates nothing. Any thread or forked
 * child may call it. */
HPC_API int hpc_formula_evaluate(const hpc_formula *formula, const struct hpc_value *inputs,
                                 double seconds, struct hpc_value *values, size_t count);

/* Frees the formula. NULL is ignored. No other thread may still be using it; a forked child frees
 * only its own copy. */
HPC_API void hpc_formula_free(hpc_formula *formula);

#endif
