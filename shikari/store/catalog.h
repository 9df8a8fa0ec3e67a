/* The tables that samples refer to: text, binaries, frames, stacks, threads, names and code.
 *
 * One catalog serves the writer and the reader, so the same code names the frames of a recording
 * being made and of one cut short. Tables only grow, and an id is an index. Adding to a table may
 * move it: keep ids, not pointers. Text never moves. One thread at a time may use a catalog.
 * When memory runs out the program ends with a message, as everywhere in store/ and analyze/. */
#ifndef SHIKARI_STORE_CATALOG_H
#define SHIKARI_STORE_CATALOG_H

#include "base/array.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Entries that every catalog starts with. */
enum {
    TEXT_EMPTY = 0,
    BINARY_NONE = 0,     /* holds addresses outside any mapping, and the three frames below */
    FRAME_TRUNCATED = 0, /* the root of a stack that did not reach its thread's root */
    FRAME_NO_STACK = 1,  /* stands for the empty stack in views */
    FRAME_OTHER = 2,     /* takes the weight that mining trimmed and no caller can take */
    BUILT_IN_FRAMES = 3, /* each has the function and the site of the same id */
    STACK_EMPTY = 0,
};

enum {
    CATALOG_MAX_TEXT = 65535,        /* bytes; longer text is cut */
    CATALOG_MAX_INLINES = 255,       /* sites of one frame; the middle ones are dropped */
    CATALOG_MAX_CODE = 1 << 20,      /* bytes of one piece of code; more is cut */
    CATALOG_MAX_CODE_ROWS = 1 << 18, /* its lines, and its references */
    CATALOG_MAX_DEPTH = 1 << 16,     /* frames of one stack; a deeper one is truncated */
};

/* The values are the file's; symbols/binary.h says what the addresses of each kind mean. */
enum image_kind {
    IMAGE_FILE,
    IMAGE_UNREAD,
    IMAGE_VDSO,
    IMAGE_KERNEL,
    IMAGE_JIT,
    IMAGE_UNKNOWN,
};

/* A binary, with all that is needed to find it again. Fields marked "text" are ids for
 * catalog_text. */
struct image {
    uint32_t kind;     /* enum image_kind */
    uint32_t path;     /* text: as the process saw it, or "[kernel]", "[vdso]", "[jit]" */
    uint32_t build_id; /* text: lower-case hex, or empty */
    uint32_t machine;  /* ELF e_machine */
    uint32_t pid, uid; /* JIT code: whose it is */
    uint64_t size;
    uint64_t mtime_ns;
};

/* An address in a binary: its ELF virtual address, free of the load bias. For a caller it is the
 * return address less one, so that it lies inside the call instruction. */
struct frame {
    uint64_t address;
    uint32_t binary;
    uint32_t first_site; /* sites[first_site] is the real function; inlined ones follow it */
    uint32_t site_count; /* 0 until the frame is named */
};

struct stack {
    uint32_t caller; /* a stack with a lower id */
    uint32_t frame;  /* the innermost */
};

struct thread {
    uint32_t origin; /* which recording it came from: 0 unless merged */
    uint32_t pid, tid;
    uint32_t process; /* text: the process's name */
    uint32_t name;    /* text: the thread's name */
};

enum function_flag {
    FUNCTION_UNNAMED = 1 << 0, /* no symbol: the name is made of library and offset */
};

/* Identified by binary, name and file: inlined and out-of-line copies are one function. */
struct function {
    uint32_t binary;
    uint32_t name;  /* text, demangled */
    uint32_t file;  /* text: where it is defined, or empty */
    uint32_t line;  /* where it is defined, or 0 */
    uint32_t flags; /* enum function_flag */
};

/* A site is a frame at one level of inlining: the function and the source line there. In the
 * catalog and the code that reads it, the word has no other meaning. */
struct site {
    uint32_t frame;
    uint32_t function;
    uint32_t file; /* text; empty without debug information */
    uint32_t line; /* of the instruction, or of the call to the next, inlined, site; or 0 */
};

/* The source line of the instructions from `offset` up to the next row's. */
struct line_row {
    uint32_t offset;
    uint32_t file; /* text */
    uint32_t line;
    uint32_t inlined;    /* text: the innermost inlined function, or empty */
    uint32_t outer_file; /* text: with outer_line, where the real function led to it */
    uint32_t outer_line;
};

/* Something that code refers to, such as a function that it calls. */
struct reference {
    uint64_t address;
    uint32_t name; /* text */
};

/* One contiguous piece of a function's machine code. A function may have several. */
struct code {
    uint64_t address;
    uint32_t function;
    uint32_t size;
    uint32_t line_count, reference_count;
    const uint8_t *bytes;
    const struct line_row *lines;       /* by rising offset */
    const struct reference *references; /* by rising address */
};

/* Read the tables directly; change them only through the functions below. */
struct catalog {
    HPCI_ARRAY32(const char *) texts;
    HPCI_ARRAY32(struct image) binaries;
    HPCI_ARRAY32(struct frame) frames;
    HPCI_ARRAY32(struct stack) stacks;
    HPCI_ARRAY32(struct thread) threads;
    HPCI_ARRAY32(struct function) functions;
    HPCI_ARRAY32(struct site) sites;
    HPCI_ARRAY32(struct code) codes;
    HPCI_ARRAY32(uint32_t) replacements; /* see catalog_replace_functions */
    struct catalog_indexes *indexes;
};

void catalog_init(struct catalog *catalog);
void catalog_free(struct catalog *catalog);

/* Each returns the id of an equal entry, adding one if need be. NULL text is empty. */
uint32_t catalog_add_text(struct catalog *catalog, const char *text);
uint32_t catalog_add_binary(struct catalog *catalog, const struct image *binary);
uint32_t catalog_add_frame(struct catalog *catalog, uint32_t binary, uint64_t address);
uint32_t catalog_add_thread(struct catalog *catalog, const struct thread *thread);
uint32_t catalog_add_function(struct catalog *catalog, const struct function *function);
/* The stack `caller` with `frame` called from it. */
uint32_t catalog_add_call(struct catalog *catalog, uint32_t caller, uint32_t frame);
/* The same without the search, for stacks that are known to be new. */
uint32_t catalog_append_call(struct catalog *catalog, uint32_t caller, uint32_t frame);
/* A whole stack, innermost frame first. `truncated` puts FRAME_TRUNCATED at its root. */
uint32_t catalog_add_stack(struct catalog *catalog, const uint32_t *frames, size_t count,
                           bool truncated);

/* Names a frame, replacing any names it had. `sites` go from the real function to the innermost
 * inlined one; their `frame` is ignored. */
void catalog_name_frame(struct catalog *catalog, uint32_t frame, const struct site *sites,
                        size_t count);

/* Makes the sites and the code of each function below `count` those of its replacement, which may
 * be itself. The catalog keeps the list. It is for reading: add no code afterwards. */
void catalog_replace_functions(struct catalog *catalog, const uint32_t *replacements,
                               uint32_t count);

/* A frame that stands for no code, such as "[guest]". */
uint32_t catalog_add_placeholder(struct catalog *catalog, const char *name);

/* Copies the bytes, lines and references. A piece with the same function and address is kept only
 * once. */
void catalog_add_code(struct catalog *catalog, const struct code *code);

/* A binary's file name without its folder; "[unknown]" for an empty path. */
const char *catalog_library(const struct catalog *catalog, uint32_t binary);

/* Text is any bytes but NUL, as the measured program gave them: escape it for every output. */
static inline const char *catalog_text(const struct catalog *catalog, uint32_t text)
{
    return catalog->texts.items[text];
}

static inline const char *catalog_function_name(const struct catalog *catalog, uint32_t function)
{
    return catalog->texts.items[catalog->functions.items[function].name];
}

/* The library that holds a function; empty for [truncated], [no stack] and [other]. */
static inline const char *catalog_function_library(const struct catalog *catalog, uint32_t function)
{
    if (function < BUILT_IN_FRAMES)
        return "";
    return catalog_library(catalog, catalog->functions.items[function].binary);
}

static inline bool catalog_site_is_inlined(const struct catalog *catalog, uint32_t site)
{
    return catalog->frames.items[catalog->sites.items[site].frame].first_site != site;
}

#endif
