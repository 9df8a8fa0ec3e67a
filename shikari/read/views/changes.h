/* The view of `shikari compare`. */
#ifndef SHIKARI_READ_VIEWS_CHANGES_H
#define SHIKARI_READ_VIEWS_CHANGES_H

#include "shikari/read/analyze/difference.h"
#include "shikari/read/views/view.h"

struct comparison {
    const char *paths[SIDE_COUNT];
    const struct mined *sides[SIDE_COUNT];
    struct difference difference;
    const char
        *detail; /* or NULL; the stacks end in frames for its values, and only those get rows */
};

/* The view's group is GROUP_FUNCTION or GROUP_LIBRARY, and its `least` applies to the change. */
void changes_print(struct view *view, const struct comparison *comparison);

/* Appends the name of a row's function or library. */
void changes_name_row(const struct comparison *comparison, const struct difference_row *row,
                      enum group group, struct hpci_buffer *name);

#endif
