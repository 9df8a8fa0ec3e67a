/* What the agent has said of one JVM: its methods, and the code that it holds at the moment. The
 * records come from the measured program, so nothing in them is trusted. */
#ifndef SHIKARI_RECORD_JAVA_JVM_H
#define SHIKARI_RECORD_JAVA_JVM_H

#include "base/intern.h"
#include "shikari/record/java/method.h"
#include "shikari/symbols/ranges.h"

enum {
    JVM_RECENT_BITS = 12,
    JVM_MAX_BYTES = 1 << 30, /* of descriptions; later ones are left out */
};

enum jvm_code_kind {
    JVM_COMPILED,
    JVM_INTERPRETER,
    JVM_ENTRY, /* the stub through which native code calls Java */
    JVM_STUB,
    JVM_THAW, /* a stub that brings back the outer frames of a virtual thread from the heap */
    JVM_NATIVE_LEAF, /* a stub without a frame, which only native code calls */
};

struct jvm_code {
    struct java_code about;
    enum jvm_code_kind kind;
    uint64_t loaded, unloaded; /* when each was reported, which is a little late; or UINT64_MAX */
    size_t record_size;
    const char *name; /* of a stub; the rest is of a compiled method */
    const struct java_scope *scopes;
    const struct java_range *ranges;
    const uint8_t *bytes;
    uint64_t *positions; /* for positions.c: NULL, or one for each scope */
};

/* See positions.h. */
struct jvm_position {
    const struct method *method; /* or NULL for a stub */
    const char *stub;
    uint32_t line;
    uint64_t caller; /* the address of the position at which it was inlined, or 0 */
};

/* All zero is empty. */
struct jvm {
    struct java_ready ready;
    bool is_ready, is_full;
    bool has_missed; /* set when an address in the code cache is asked for in vain */
    uint64_t time;   /* of the stack that is being unwound; records may be from later */
    size_t bytes;

    HPCI_ARRAY32(struct method *) methods;  /* every version of each */
    struct hpci_map by_id, by_address;      /* to indexes of methods */
    HPCI_ARRAY32(struct jvm_code *) codes;  /* NULL where one was replaced */
    struct ranges code, stub_groups;        /* their names are indexes of codes */
    uint32_t recent[1 << JVM_RECENT_BITS];  /* such indexes, by the hash of an address */
    HPCI_ARRAY(struct jvm_code *) replaced; /* since `time`, in that order */

    HPCI_ARRAY(struct jvm_position) positions; /* these are for positions.c */
    struct hpci_map position_numbers;          /* from an address to one more than its index */
    struct hpci_map position_by_bci;
    struct hpci_intern stub_names;
};

void jvm_free(struct jvm *jvm);

/* Times should not fall, since code that was replaced before this one is forgotten. */
void jvm_set_time(struct jvm *jvm, uint64_t time);

/* `body` has the record's size less that of its header, and any alignment. A record that is
 * malformed is ignored. */
void jvm_take(struct jvm *jvm, const struct java_record *record, const void *body);

/* Each may give NULL. */
struct jvm_code *jvm_code_at(struct jvm *jvm, uint64_t address);
const struct method *jvm_method_at(const struct jvm *jvm, uint64_t address);
const struct method *jvm_method(const struct jvm *jvm, uint64_t id);

#endif
