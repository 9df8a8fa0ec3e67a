/* Presets: named ways to record, built in and from the user's files. */
#ifndef SHIKARI_RECORD_PRESETS_H
#define SHIKARI_RECORD_PRESETS_H

#include "base/array.h"
#include "shikari/record/source.h"

enum {
    PRESETS_MAX_BYTES = 1024 * 1024,
    PRESETS_MAX_COUNT = 1000,
    PRESETS_MAX_LINE = 4096,
};

struct preset {
    char *name;
    const struct source *source;
    char *events;      /* alternatives between '|', or NULL */
    char *description; /* or NULL */
    char *weight;      /* to show by default, or NULL */
    uint64_t period;
    uint32_t frequency;
};

struct presets {
    const struct source *const *sources; /* ends with NULL; the first is the one for events */
    HPCI_ARRAY(struct preset) list;
};

extern const char builtin_presets[];

/* Starts with the sources' own presets and the built-in ones. */
int presets_init(struct presets *presets, const struct source *const *sources);
void presets_free(struct presets *presets);

/* A later definition replaces an earlier one of its name. `file` is for messages. */
int presets_parse(struct presets *presets, const char *file, const void *bytes, size_t size);

/* Reads the user's own file, if there is one, and then `file`, unless that is NULL. */
int presets_load(struct presets *presets, const char *file);

/* Fails with the nearest names. */
const struct preset *presets_find(const struct presets *presets, const char *name);

/* For the values of -c and -F, and of a preset's `period` and `frequency`. */
int parse_period(const char *text, uint64_t *period);
int parse_frequency(const char *text, uint32_t *frequency);

#endif
