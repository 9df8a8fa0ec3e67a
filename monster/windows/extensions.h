/* The X extensions. Their libraries are loaded on demand, so that no other command of monster is
 * slower to start for them. */
#ifndef MONSTER_WINDOWS_EXTENSIONS_H
#define MONSTER_WINDOWS_EXTENSIONS_H

#include <stdbool.h>
#include <xcb/damage.h>
#include <xcb/res.h>
#include <xcb/shape.h>

#define EXTENSION_SYMBOLS(SYMBOL)                                                                  \
    SYMBOL(res, id)                                                                                \
    SYMBOL(res, query_client_ids)                                                                  \
    SYMBOL(res, query_client_ids_reply)                                                            \
    SYMBOL(res, query_client_ids_ids_iterator)                                                     \
    SYMBOL(res, client_id_value_next)                                                              \
    SYMBOL(res, client_id_value_value)                                                             \
    SYMBOL(res, query_client_pixmap_bytes)                                                         \
    SYMBOL(res, query_client_pixmap_bytes_reply)                                                   \
    SYMBOL(res, query_resource_bytes)                                                              \
    SYMBOL(res, query_resource_bytes_reply)                                                        \
    SYMBOL(res, query_resource_bytes_sizes_iterator)                                               \
    SYMBOL(res, resource_size_value_next)                                                          \
    SYMBOL(damage, id)                                                                             \
    SYMBOL(damage, query_version)                                                                  \
    SYMBOL(damage, create)                                                                         \
    SYMBOL(damage, destroy)                                                                        \
    SYMBOL(shape, id)                                                                              \
    SYMBOL(shape, rectangles)

/* xcb_res_id is *extensions.res_id, and so on. */
extern struct extensions {
#define DECLARE(library, name) __typeof__(xcb_##library##_##name) *library##_##name;
    EXTENSION_SYMBOLS(DECLARE)
#undef DECLARE
} extensions;

int extensions_load(void);

bool extension_is_present(xcb_connection_t *connection, xcb_extension_t *extension);

/* The two requests that are needed of Composite. Ask whether it is present first. */
extern xcb_extension_t composite_extension;

/* Has the server keep the window's pixels in a buffer, for as long as this connection lasts. */
void composite_redirect(xcb_connection_t *connection, xcb_window_t window);

/* Gives the window's buffer the ID `pixmap`; the request fails if there is none. */
void composite_name_buffer(xcb_connection_t *connection, xcb_window_t window, xcb_pixmap_t pixmap);

#endif
