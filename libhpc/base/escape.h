/* Keeps users' text text. Each function appends, and what it appends is valid UTF-8: a malformed
 * byte becomes \xNN. */
#ifndef HPC_BASE_ESCAPE_H
#define HPC_BASE_ESCAPE_H

#include "base/buffer.h"

/* One line with no control codes: they show as \n, \t, \x1b or \u202e. */
void hpci_escape_terminal(struct hpci_buffer *out, const char *text);

/* One RFC 4180 field, quoted if it must be. Text that a spreadsheet would run as a formula (it
 * starts with a tab or a return, or after any blanks with =, +, - or @, and is no number) gets an
 * apostrophe before it. Control codes stay as they are for programs, and show as text
 * `for_terminal`. */
void hpci_escape_csv(struct hpci_buffer *out, const char *text, bool for_terminal);

/* A JSON string with its quotes; safe inside an HTML script element too. */
void hpci_escape_json(struct hpci_buffer *out, const char *text);

/* Content or a quoted attribute's value, for HTML and SVG. Control codes show as on a terminal. */
void hpci_escape_xml(struct hpci_buffer *out, const char *text);

#endif
