/* Outlines of redraws, shown in windows of monster's own that lie above the rest and take no input.
 * Nothing is drawn into the program's windows, and the server removes ours however monster ends. */
#ifndef MONSTER_WINDOWS_FLASH_H
#define MONSTER_WINDOWS_FLASH_H

#include "base/clock.h"
#include "monster/windows/server.h"

#define FLASH_UPDATE_NS (100 * HPCI_MILLISECOND)

struct flash {
    const struct server *server;
    uint32_t colour;
    HPCI_ARRAY(xcb_rectangle_t) waiting; /* the redraws since the last update */
    HPCI_ARRAY(xcb_window_t) unbuffered; /* the program's, which get buffers at the next update */
    HPCI_ARRAY(xcb_window_t) windows;
    size_t sides_shown;
    /* The server reports a window that an outline uncovers as redrawn. Such events have the
     * sequence numbers from `first_request` up to, but without, `end_request`. */
    uint32_t first_request, end_request;
};

int flash_open(struct flash *flash, const struct server *server);

/* Whether the program's windows need buffers, so that an outline neither clips nor exposes them. */
bool flash_needs_buffers(const struct flash *flash);

/* Call it once for each window, before its first redraw is added. */
void flash_prepare(struct flash *flash, xcb_window_t window);

/* Takes a redraw's place on the screen. */
void flash_add(struct flash *flash, xcb_rectangle_t area);

/* Replaces the outlines with those added since. Take the queued events before the next update. */
void flash_update(struct flash *flash);

bool flash_caused(const struct flash *flash, uint32_t sequence);

void flash_close(struct flash *flash);

/* The smallest rectangle that holds both. */
xcb_rectangle_t rectangle_around(xcb_rectangle_t a, xcb_rectangle_t b);

#endif
