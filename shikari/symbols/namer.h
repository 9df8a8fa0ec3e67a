/* Names, source lines and code for addresses. Each table is read when it is first needed, which
 * can take a second for large debug files: do not name while a ring buffer waits. */
#ifndef SHIKARI_SYMBOLS_NAMER_H
#define SHIKARI_SYMBOLS_NAMER_H

#include "shikari/symbols/binary.h"

#define INLINE_DEPTH_MAX 64

struct line_frame {
    const char *function;        /* demangled; never NULL */
    const char *file;            /* NULL without debug information */
    const char *definition_file; /* or NULL */
    uint32_t line;               /* in outer frames, the line of the inlined call; 0 if unknown */
    uint32_t definition_line;
};

/* Its strings live as long as the set of binaries. */
struct address_name {
    uint64_t start, size; /* the machine function around the address; size is 0 if unknown */
    bool has_symbol;      /* false for a made-up name, such as "libfoo.so.1+0x1a40" */
    const char *module;   /* the kernel module, such as "[ext4]", or NULL */
    uint32_t depth;       /* 1 or more */
    struct line_frame frames[INLINE_DEPTH_MAX]; /* innermost first, the machine function last */
};

/* Always gives a name. */
void name_address(struct code_address where, struct address_name *name);

/* Holds from its address to the next row's. */
struct code_line {
    uint64_t address;
    const char *file; /* NULL where no line is known */
    uint32_t line;
    /* For inlined code, the innermost function, and the line of the machine function that led to
     * it. Otherwise NULL, and the same as file and line. */
    const char *inlined;
    const char *outer_file;
    uint32_t outer_line;
};

/* A function, or a slot of the global offset table, that the code refers to. */
struct code_target {
    uint64_t address;
    const char *name;
};

/* All that annotating a function takes once its binary is gone. Both lists ascend by address. */
struct function_code {
    uint64_t start, size;
    uint8_t *bytes;
    struct code_line *lines;
    size_t line_count;
    struct code_target *targets;
    size_t target_count;
};

/* Reads the machine function around `where`. Returns 0, or -ENOENT where there is no code
 * to read (the kernel, JIT code that no jitdump holds, a lost file). */
int function_code_read(struct code_address where, struct function_code *code);
/* Adds the lines alone, for code whose start and size are set. A debug file is enough for that. */
void function_code_read_lines(struct binary *binary, struct function_code *code);
void function_code_release(struct function_code *code);

#endif
