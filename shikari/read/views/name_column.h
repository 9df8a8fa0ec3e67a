/* A table's column of functions or objects, whose names are shortened to fit. */
#ifndef SHIKARI_READ_VIEWS_NAME_COLUMN_H
#define SHIKARI_READ_VIEWS_NAME_COLUMN_H

#include "cli/row_writer.h"

/* A cell may begin with the branches of a tree. CSV and JSON get the cells as they are. */
void name_column(struct row_writer *writer, const char *title);

/* The same for paths, which give up their start. */
void path_column(struct row_writer *writer, const char *title);

#endif
