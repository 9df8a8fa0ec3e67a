/* A row of an unwind table: how to get from a frame to its caller, with nothing left to decode. */
#ifndef SHIKARI_RECORD_UNWIND_ROW_H
#define SHIKARI_RECORD_UNWIND_ROW_H

#include "shikari/record/unwind/arch.h"

#include <elfutils/libdw.h>

enum {
    WORD = sizeof(uint64_t)
};

enum rule_kind {
    RULE_NONE = 1, /* no table covers the address */
    RULE_ROOT,     /* the function has no caller */
    RULE_PLANTED,  /* a return address that no call made, as at the bottom of a fiber */
    RULE_SIGNAL,   /* the caller was interrupted by a signal */
    RULE_SIMPLE,
    RULE_GENERAL, /* it takes expressions */
};

struct rule {
    uint8_t kind;
    uint8_t cfa_register;
    int16_t saved[TRACKED_COUNT]; /* words from the CFA to each register's slot; 0: unchanged */
    union {
        int64_t cfa_offset; /* RULE_SIMPLE */
        Dwarf_Frame *frame; /* RULE_GENERAL */
    };
};

#endif
