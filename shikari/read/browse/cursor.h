/* The selected row of a list that is taller than its place on the screen. */
#ifndef SHIKARI_READ_BROWSE_CURSOR_H
#define SHIKARI_READ_BROWSE_CURSOR_H

#include <stdbool.h>
#include <stdint.h>

struct cursor {
    uint32_t row;
    uint32_t first_shown;
    uint32_t page; /* rows shown last time */
};

/* Arrows, j and k, Page Up and Down, Home and End. Returns whether the key was one of them. */
bool cursor_take_key(struct cursor *cursor, uint32_t count, int key);

/* Before drawing: scrolls so that the row is among the `height` shown, mid-way after a jump. */
void cursor_show(struct cursor *cursor, uint32_t count, int height);

#endif
