/* One Java method as the agent described it, and its names. */
#ifndef SHIKARI_RECORD_JAVA_METHOD_H
#define SHIKARI_RECORD_JAVA_METHOD_H

#include "base/buffer.h"
#include "shikari/record/java/agent/protocol.h"

struct method {
    struct java_method about;
    uint32_t index; /* among those of its JVM */
    uint64_t name_hash;
    uint64_t described;         /* a time */
    const struct method *older; /* the one that had its address before; or NULL */
    const struct java_line *lines;
    const char *class_signature, *source_file, *name, *signature;
};

/* From the body of a JAVA_METHOD, into one block for the caller to free. NULL if it is malformed.
 */
struct method *method_parse(const void *body, size_t size);

/* Each is 0 if the class has no lines. A `bci` below 0 is the method's entry. */
uint32_t method_line_at(const struct method *method, int32_t bci);
uint32_t method_first_line(const struct method *method);

/* As in a JVM's perf map: "long Foo.hot(int, java.lang.String[])". */
void method_add_name(const struct method *method, struct hpci_buffer *out);

/* The source file below the root of its packages, as "java/util/Map.java"; or nothing. */
void method_add_path(const struct method *method, struct hpci_buffer *out);

/* Adds the type with which a signature begins, as "int[]" for "[I", and returns the rest. */
const char *java_add_type(const char *signature, struct hpci_buffer *out);

#endif
