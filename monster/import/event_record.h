/* An event as Intel's files describe it. Linux's tables use the same keys, and add AMD's. */
#ifndef MONSTER_IMPORT_EVENT_RECORD_H
#define MONSTER_IMPORT_EVENT_RECORD_H

#include <jansson.h>

#include "monster/import/import.h"

/* Adds the event, on `core_pmu` unless the record names a unit. */
void event_record_import(struct import *import, const json_t *record, const char *core_pmu);

/* The kernel's term for the counter mask on that PMU. */
const char *event_record_threshold_term(const char *pmu);

#endif
