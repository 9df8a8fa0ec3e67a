/* mapfile.csv, by which Intel's files and Linux's tables say what belongs to which CPU. */
#ifndef MONSTER_IMPORT_MAPFILE_H
#define MONSTER_IMPORT_MAPFILE_H

#include "monster/import/import.h"

struct mapfile_row {
    const char *path; /* of a file or a folder */
    const char *type; /* "core", "uncore", "metrics" */
    const char *role; /* on a CPU with several core types: "Core", "Atom", "LowPower_Atom" */
};

struct mapfile {
    HPCI_ARRAY(struct mapfile_row) rows;
};

/* The rows for the import's CPU, at least one, in the folder's map. The caller frees the array. */
struct mapfile mapfile_read(struct import *import, const char *folder);

/* An Arm CPU's main id register. The architecture field is left 0. */
struct arm_id {
    unsigned implementer, part;
    int revision; /* 16 x major + minor; -1 if the id has none */
};

/* False if the CPU is not of Arm's architecture. */
bool mapfile_arm_id(const char *cpu, struct arm_id *id);
struct arm_id mapfile_arm_register(const char *hexadecimal);

#endif
