/* The three kinds of folder that can be imported. Each reader adds what is for the import's CPU. */
#ifndef MONSTER_IMPORT_FORMATS_H
#define MONSTER_IMPORT_FORMATS_H

#include "monster/import/import.h"
#include "monster/import/mapfile.h"

/* Intel's perfmon repository, whose map names files. */
void perfmon_import(struct import *import, const struct mapfile *map);

/* One architecture's folder in Linux's tools/perf/pmu-events/arch, whose map names folders. */
void pmu_events_import(struct import *import, const char *folder, const struct mapfile *map);

/* Arm's telemetry specifications, a file for each core. */
void telemetry_import(struct import *import, const char *folder);

#endif
