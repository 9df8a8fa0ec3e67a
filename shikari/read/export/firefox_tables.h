/* The tables that a Firefox Profiler file's threads share: stacks, frames, functions and text. */
#ifndef SHIKARI_READ_EXPORT_FIREFOX_TABLES_H
#define SHIKARI_READ_EXPORT_FIREFOX_TABLES_H

#include "shikari/read/export/firefox_json.h"

/* Call it last, because it lists the text that was numbered. Stack N is mined node N + 1. */
void firefox_add_tables(struct firefox *file);

#endif
