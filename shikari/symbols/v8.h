/* What V8, the compiler in Node, writes about its code in ways of its own. */
#ifndef SHIKARI_SYMBOLS_V8_H
#define SHIKARI_SYMBOLS_V8_H

#include "shikari/symbols/code_table.h"

/* Pointers into a name such as "JS:*fib /src/a.js:1:13". */
struct v8_name {
    const char *script;   /* follows a space, and is empty for code that was made from a string */
    const char *position; /* ":LINE:COLUMN", which ends the script and the name */
};

/* Fails for a name of another form. */
bool v8_split_name(const char *name, struct v8_name *parts);

/* A script, by the name that V8 has for it, which may be a URL. */
struct v8_script {
    const char *name, *file;
    size_t length; /* of the name */
};

/* Those that the names of code have mentioned. A zeroed list is empty. */
struct v8_scripts {
    HPCI_ARRAY32(struct v8_script) all;
    struct hpci_map by_name; /* one more than the index */
};

void v8_scripts_free(struct v8_scripts *scripts);

/* Sets the piece's file and line from a name such as "JS:*fib /src/a.js:1:13". Returns its script,
 * whose name is NULL if it has none. */
struct v8_script v8_place(struct v8_scripts *scripts, struct code_table *table,
                          struct code_piece *piece);

/* V8 frees the name of a line's script before it writes it, so only its length and its end can be
 * trusted. Returns the file that these fit, `own` if it may be, or NULL. The name lies in the first
 * `most` of the bytes, and has at least `least`. */
const char *v8_file_of(const struct v8_scripts *scripts, struct v8_script own, const char *bytes,
                       size_t least, size_t most);

#endif
