/* Reading a vendor's files. One that is missing or damaged ends the tool, with its name. */
#ifndef MONSTER_IMPORT_FILES_H
#define MONSTER_IMPORT_FILES_H

#include <jansson.h>

#include "base/array.h"

struct file_list {
    HPCI_ARRAY(char *) paths;
};

/* The caller frees it. */
char *files_read_text(const char *path);
json_t *files_read_json(const char *path);

/* The list of records that is the whole file, or that lies under the key. The caller frees it. */
json_t *files_read_records(const char *path, const char *key);

/* The folder's *.json, in order of name. */
struct file_list files_list_json(const char *folder);
void files_free_list(struct file_list *list);

/* The text under the key; "" if there is none. */
const char *files_field(const json_t *record, const char *key);

#endif
