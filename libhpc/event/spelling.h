/* The syntax of one event: HEAD[/TERM,.../][:MODIFIERS]. */
#ifndef HPCI_EVENT_SPELLING_H
#define HPCI_EVENT_SPELLING_H

#include "event/event.h"

enum {
    HPCI_SPELLING_SIZE = 1024,
    HPCI_MAX_TERMS = 32,
    HPCI_MODIFIERS_SIZE = 32
};

/* A resolver's answer when the spelling is not of its kind. */
enum {
    HPCI_NOT_MINE = 1
};

struct hpci_term {
    const char *key;
    const char *value; /* NULL for a bare term */
};

struct hpci_terms {
    struct hpci_term items[HPCI_MAX_TERMS];
    size_t count;
};

struct hpci_spelling {
    char text[HPCI_SPELLING_SIZE]; /* what the pointers below point into */
    const char *head;              /* an event, or the PMU before the slashes */
    bool has_slashes;
    struct hpci_terms terms; /* without the five below */
    const char *name;
    uint64_t period;
    uint64_t frequency;
    uint64_t counters;
    enum hpci_precision precision;
    char modifiers[HPCI_MODIFIERS_SIZE];
};

/* `modifiers` are added to those that the text has. */
int hpci_spelling_parse(struct hpci_spelling *spelling, const char *text, const char *modifiers);

/* Splits "a=1,b" in place. */
int hpci_terms_parse(struct hpci_terms *terms, char *text);

/* The first '/' that opens a list of terms, or NULL. A breakpoint's /LENGTH does not. */
const char *hpci_spelling_find_terms(const char *text, size_t length);

/* Whether the text is one or more modifier letters. */
bool hpci_is_modifiers(const char *text);

/* Applies the common terms and the modifiers to an event that has its parts. */
int hpci_spelling_apply(const struct hpci_spelling *spelling, struct hpci_event *event);

#endif
