/* The variables that a launched command gets on top of the recorder's own. */
#ifndef SHIKARI_RECORD_ENVIRONMENT_H
#define SHIKARI_RECORD_ENVIRONMENT_H

#include "base/array.h"

/* All zero is empty. Otherwise `items` holds NAME=VALUE and ends with NULL. */
typedef HPCI_ARRAY(char *) environment;

void environment_set(environment *variables, const char *name, const char *value);

/* What the command would see, or NULL. */
const char *environment_get(const environment *variables, const char *name);

/* Puts options before those that the variable holds, so that the user's own win. */
void environment_prepend(environment *variables, const char *name, const char *options);

/* Makes Java, Node and Python keep their frames walkable and write down their methods' names. */
void environment_enable_jit_maps(environment *variables);
/* The user's own options come last, and so win. */
void environment_prepend(environment *variables, const char *name, const char *options);

void environment_free(environment *variables);

#endif
