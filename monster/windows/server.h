/* The X server that DISPLAY names, and its default screen. */
#ifndef MONSTER_WINDOWS_SERVER_H
#define MONSTER_WINDOWS_SERVER_H

#include <time.h>

#include "base/array.h"
#include "monster/windows/extensions.h"

struct server {
    xcb_connection_t *connection;
    const xcb_screen_t *screen;
    xcb_atom_t title_atom, utf8_atom;
    xcb_pixmap_t spare_id; /* for a pixmap that is freed at once */
    clockid_t cpu_clock;
    bool has_cpu_clock;
    bool has_composite;
    bool is_composited; /* a compositor runs, so each top-level window has a buffer */
    bool is_xwayland;
};

/* A connection to the server. The IDs of its windows and pixmaps begin with `base`. */
struct client {
    uint32_t base;
    int pid;
};

typedef HPCI_ARRAY(struct client) client_list;

/* Close it after a failure too. Closing it again does nothing. */
int server_open(struct server *server);
void server_close(struct server *server);

/* Returns once the server has done all requests so far, and its events until then are queued. */
void server_sync(const struct server *server);

/* Appends the clients whose process the server knows. */
void server_list_clients(const struct server *server, client_list *clients);

/* The base of the client that made a window or pixmap. */
uint32_t server_base_of(const struct server *server, uint32_t id);

/* The size of an image's rows, with their padding. */
uint64_t server_image_bytes(const struct server *server, const xcb_get_geometry_reply_t *image);

/* The server's CPU time in nanoseconds, or NAN. */
double server_cpu_time(const struct server *server);

#endif
