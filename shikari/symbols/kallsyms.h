/* The running kernel's functions. */
#ifndef SHIKARI_SYMBOLS_KALLSYMS_H
#define SHIKARI_SYMBOLS_KALLSYMS_H

#include "shikari/symbols/symbol_table.h"

/* Takes over `text`, the contents of /proc/kallsyms from malloc. The table stays empty where the
 * kernel hides its addresses. */
void kallsyms_parse(char *text, struct symbol_table *table);

/* The same on the file itself. Any thread may call it. */
void kallsyms_read(struct symbol_table *table);

#endif
