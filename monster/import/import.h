/* A vendor's events and metrics, in the words of a shortcut file. Whatever is wrong with a whole
 * file ends the tool; an event or a metric that cannot be converted only has a problem. */
#ifndef MONSTER_IMPORT_IMPORT_H
#define MONSTER_IMPORT_IMPORT_H

#include "base/buffer.h"
#include "base/intern.h"
#include "monster/import/expression.h"

/* One for each name and PMU. */
struct import_event {
    const char *name;
    const char *pmu;
    const char *terms;
    const char *description;
    const char *problem; /* NULL if it was converted */
    uint64_t counters;   /* the general ones that can count it; 0 if that is not known */
};

struct import_metric {
    const char *name;
    const char *formula;
    const char *unit;
    const char *description;
    const char *problem;
};

struct import_member {
    const char *set;
    size_t metric;
};

/* Zero it and set the CPU. It owns every text. */
struct import {
    const char *cpu;                    /* "intel-6-8f-8", or without the stepping */
    HPCI_ARRAY(const char *) core_pmus; /* of the machine, in order of CPU; none if unknown */
    HPCI_ARRAY(struct import_event) events;
    HPCI_ARRAY(struct import_metric) metrics;
    HPCI_ARRAY(struct import_member) members;
    struct hpci_intern texts;
};

const char *import_text(struct import *import, const char *format, ...) HPCI_PRINTF(2, 3);
const char *import_lower(struct import *import, const char *text);

/* Whether the text has only letters, digits and these others, and is not empty or very long. */
bool import_is_plain(const char *text, const char *others);

/* The first of a name and PMU is kept. */
void import_add_event(struct import *import, struct import_event event);
void import_add_metric(struct import *import, struct import_metric metric);

/* Sets the metric's formula, or its problem. */
void import_convert(struct import *import, struct import_metric *metric, const char *formula,
                    const struct expression_names *names);

/* Puts the last metric in the sets NAME_group, for the names that ';' divides. */
void import_join_sets(struct import *import, const char *names, const char *suffix);

/* The event on that core PMU or outside the cores, or NULL. With a NULL PMU, on any. */
const struct import_event *import_find_event(const struct import *import, const char *name,
                                             const char *core_pmu);

/* An event as a metric uses it. */
struct import_use {
    const char *name;
    const char *pmu;       /* as in import_find_event() */
    const char *terms;     /* more of them, each after a comma */
    const char *modifiers; /* "", "u" or "k" */
    bool first_box;        /* of the instances of an uncore PMU, only the first */
};

/* Appends it as an operand of a formula, or fails with the reason. */
int import_write_use(const struct import *import, const struct import_use *use,
                     struct hpci_buffer *out);

/* Appends the number of cache agents (CHAs) in a socket. */
int import_write_cha_count(const struct import *import, struct hpci_buffer *out);

/* What the machine calls the PMU that the files call so, or NULL if it lacks that core type. */
const char *import_pmu(const struct import *import, const char *pmu);

bool import_is_core(const char *pmu);
void import_free(struct import *import);

#endif
