/* What the shortcut files define. */
#ifndef HPCI_FORMULA_DEFINITIONS_H
#define HPCI_FORMULA_DEFINITIONS_H

#include "base/intern.h"

enum {
    HPCI_MAX_DEFINITIONS = 16384,
    HPCI_MAX_SHORTCUT_BYTES = 8 << 20
};

/* Not in order with the others: every file shadows what was imported. */
#define HPCI_IMPORTED_LAYER (UINT32_MAX - 1)

enum hpci_definition_kind {
    HPCI_DEFINES_FORMULA,
    HPCI_DEFINES_EVENT,
    HPCI_DEFINES_SET,
    HPCI_DEFINES_UNAVAILABLE, /* the body says why */
};

/* No text is NULL. */
struct hpci_definition {
    enum hpci_definition_kind kind;
    uint32_t hash; /* of the name, so that a search compares few texts */
    const char *name;
    const char *statement; /* the whole line, so that errors can point into it */
    const char *body;      /* within the statement */
    const char *unit;
    const char *description;
    const char *conditions; /* its section, without the brackets */
    const char *file;
    uint32_t version; /* of its file's format */
    uint32_t line;
    uint32_t layer; /* 0 for the built-in files; a user's file shadows those before it */
};

/* A zeroed one is empty. */
struct hpci_definitions {
    HPCI_ARRAY(struct hpci_definition) all; /* in order of layer, then of line */
    struct hpci_intern texts;
    uint32_t last_layer;
};

/* The same in any letter case. */
uint32_t hpci_definition_hash(const char *name, size_t length);

void hpci_definitions_free(struct hpci_definitions *definitions);

#endif
