#include "monster/windows/window.h"

#include <string.h>

enum {
    TITLE_WORDS = 256,
    LONGEST_CHARACTER = 4,
};

static xcb_get_property_cookie_t ask_title(const struct server *server, xcb_window_t window,
                                           xcb_atom_t property)
{
    return xcb_get_property(server->connection, false, window, property, XCB_ATOM_ANY, 0,
                            TITLE_WORDS);
}

/* Text that is not UTF-8 is Latin-1, but for the parts of COMPOUND_TEXT that an escape marks as
 * UTF-8. A long title is cut between characters. */
static void decode_title(const uint8_t *text, size_t length, bool is_utf8, struct drawable *window)
{
    size_t size = 0;

    for (size_t i = 0; i < length && size + 2 < sizeof window->title; i++) {
        const bool widens = !is_utf8 && text[i] >= 0x80;

        if (i + 2 < length && (!memcmp(&text[i], "\033%G", 3) || !memcmp(&text[i], "\033%@", 3))) {
            i += 2;
            is_utf8 = text[i] == 'G';
            continue;
        }
        if ((text[i] & 0xc0) != 0x80 && size + LONGEST_CHARACTER + 2 >= sizeof window->title)
            break;
        if (widens)
            window->title[size++] = (char)(0xc0 | text[i] >> 6);
        window->title[size++] = (char)(widens ? text[i] & 0xbf : text[i]);
    }
    window->title[size] = '\0';
}

static void take_title(const struct server *server, xcb_get_property_cookie_t cookie,
                       struct drawable *window)
{
    xcb_get_property_reply_t *reply = xcb_get_property_reply(server->connection, cookie, NULL);

    if (reply && reply->format == 8)
        decode_title(xcb_get_property_value(reply), xcb_get_property_value_length(reply),
                     reply->type == server->utf8_atom, window);
    free(reply);
}

bool window_describe(const struct server *server, struct drawable *window)
{
    xcb_connection_t *connection = server->connection;
    const xcb_get_property_cookie_t old_title = ask_title(server, window->id, XCB_ATOM_WM_NAME);
    const xcb_get_property_cookie_t title = ask_title(server, window->id, server->title_atom);
    const xcb_get_geometry_cookie_t size = xcb_get_geometry(connection, window->id);
    xcb_get_window_attributes_reply_t *attributes = xcb_get_window_attributes_reply(
        connection, xcb_get_window_attributes(connection, window->id), NULL);
    xcb_get_geometry_reply_t *geometry = xcb_get_geometry_reply(connection, size, NULL);
    const bool exists = attributes && geometry;

    take_title(server, old_title, window);
    take_title(server, title, window);
    if (exists) {
        window->width = geometry->width;
        window->height = geometry->height;
        window->depth = geometry->depth;
        window->state =
            attributes->map_state == XCB_MAP_STATE_VIEWABLE ? WINDOW_SHOWN : WINDOW_HIDDEN;
        window->has_backing_store = attributes->backing_store != XCB_BACKING_STORE_NOT_USEFUL;
    }
    free(attributes);
    free(geometry);
    return exists;
}

uint64_t window_buffer_bytes(const struct server *server, xcb_window_t window)
{
    xcb_connection_t *connection = server->connection;

    if (!server->has_composite)
        return 0;
    composite_name_buffer(connection, window, server->spare_id);

    const xcb_get_geometry_cookie_t cookie = xcb_get_geometry(connection, server->spare_id);

    xcb_free_pixmap(connection, server->spare_id);

    xcb_get_geometry_reply_t *geometry = xcb_get_geometry_reply(connection, cookie, NULL);
    const uint64_t bytes = geometry ? server_image_bytes(server, geometry) : 0;

    free(geometry);
    return bytes;
}
