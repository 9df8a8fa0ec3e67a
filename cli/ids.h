/* The values of -p and -t. */
#ifndef CLI_IDS_H
#define CLI_IDS_H

#include "base/array.h"

#include <stdbool.h>

typedef HPCI_ARRAY(int) cli_id_list;

/* Whether the text is numbers alone, between commas or white space as pidof and pgrep print them.
 */
bool cli_ids_are_numbers(const char *text);

int cli_ids_parse_threads(const char *text, cli_id_list *ids);

/* An item between commas may also be a name, which stands for every process that has it. */
int cli_ids_parse_processes(const char *text, cli_id_list *ids);

#endif
