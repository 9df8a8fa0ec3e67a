/* New columns for a run that has already been measured. */
#ifndef MONSTER_DATA_DERIVE_H
#define MONSTER_DATA_DERIVE_H

#include "monster/data/run.h"

/* Shows the columns that `what` lists, as hpc_formula_compile() takes it, appending a formula
 * column for each that is new. They follow the columns shown so far or, with `replace`, take
 * their place. */
int derive_columns(struct run *run, const char *what, bool replace, const char *shortcut_file);

#endif
