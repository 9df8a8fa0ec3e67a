/* What the server knows of one window or pixmap. */
#ifndef MONSTER_WINDOWS_WINDOW_H
#define MONSTER_WINDOWS_WINDOW_H

#include "monster/windows/server.h"

/* In the order of the list. */
enum drawable_kind {
    DRAWABLE_WINDOW, /* one that is inside no other of the target's */
    DRAWABLE_SUBWINDOW,
    DRAWABLE_PIXMAP,
    DRAWABLE_OTHER, /* a client's pixmaps that have no ID any more, but are still in use */
};

enum window_state {
    WINDOW_HIDDEN,
    WINDOW_SHOWN,
    WINDOW_CLOSED,
};

struct drawable {
    enum drawable_kind kind;
    uint32_t id;
    int pid;
    uint16_t width, height;
    uint8_t depth;
    enum window_state state;
    bool has_backing_store;
    uint64_t bytes;
    uint64_t redraws, pixels; /* of a DRAWABLE_WINDOW, with its subwindows */
    char title[256];
};

/* Fills in the size, state and title for `window->id`. Changes nothing, and returns false, if the
 * window has gone. */
bool window_describe(const struct server *server, struct drawable *window);

/* The size of the buffer that the server keeps the window's pixels in; 0 if they are only on the
 * screen. */
uint64_t window_buffer_bytes(const struct server *server, xcb_window_t window);

#endif
