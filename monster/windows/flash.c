#include "monster/windows/flash.h"

#include <string.h>
#include <sys/param.h>

#include "cli/exit.h"

enum {
    THICKNESS = 2,
    SIDES = 4,
    MAX_OUTLINES = 256,
    MAX_SEPARATE_OUTLINES = 16,
};

/* Not every Wayland compositor heeds a window's shape, so there each side is a window. */
static bool has_separate_sides(const struct flash *flash)
{
    return flash->server->is_xwayland && flash->server->is_composited;
}

bool flash_needs_buffers(const struct flash *flash)
{
    return flash && !flash->server->is_composited;
}

int flash_open(struct flash *flash, const struct server *server)
{
    xcb_connection_t *connection = server->connection;

    if (!server->has_composite || !extension_is_present(connection, extensions.shape_id))
        return hpci_fail(ENOTSUP, "--flash needs the X extensions Composite and SHAPE; turn them "
                                  "on, or run the program under Xvfb or Xephyr");

    xcb_alloc_color_reply_t *magenta = xcb_alloc_color_reply(
        connection,
        xcb_alloc_color(connection, server->screen->default_colormap, UINT16_MAX, 0, UINT16_MAX),
        NULL);

    *flash = (struct flash){.server = server,
                            .colour = magenta ? magenta->pixel : server->screen->white_pixel};
    free(magenta);
    return 0;
}

xcb_rectangle_t rectangle_around(xcb_rectangle_t a, xcb_rectangle_t b)
{
    const int x = MIN(a.x, b.x), y = MIN(a.y, b.y);

    return (xcb_rectangle_t){(int16_t)x, (int16_t)y,
                             (uint16_t)(MAX(a.x + a.width, b.x + b.width) - x),
                             (uint16_t)(MAX(a.y + a.height, b.y + b.height) - y)};
}

void flash_prepare(struct flash *flash, xcb_window_t window)
{
    if (flash_needs_buffers(flash))
        or_die(HPCI_PUSH(&flash->unbuffered, window));
}

/* Past the limit, the last outline goes round all the rest. */
void flash_add(struct flash *flash, xcb_rectangle_t area)
{
    const size_t limit = has_separate_sides(flash) ? MAX_SEPARATE_OUTLINES : MAX_OUTLINES;

    HPCI_EACH(other, &flash->waiting)
        if (memcmp(other, &area, sizeof area) == 0)
            return;
    if (flash->waiting.count < limit)
        or_die(HPCI_PUSH(&flash->waiting, area));
    else
        flash->waiting.items[limit - 1] = rectangle_around(flash->waiting.items[limit - 1], area);
}

/* They lie inside the area, and so over the window that was redrawn. */
static void outline(xcb_rectangle_t area, xcb_rectangle_t sides[SIDES])
{
    const uint16_t across = MIN(area.width, THICKNESS), down = MIN(area.height, THICKNESS);

    sides[0] = sides[1] = (xcb_rectangle_t){area.x, area.y, area.width, down};
    sides[2] = sides[3] = (xcb_rectangle_t){area.x, area.y, across, area.height};
    sides[1].y = (int16_t)(area.y + area.height - down);
    sides[3].x = (int16_t)(area.x + area.width - across);
}

static void set_shape(const struct flash *flash, xcb_window_t window, xcb_shape_kind_t kind,
                      const xcb_rectangle_t *parts, size_t count)
{
    extensions.shape_rectangles(flash->server->connection, XCB_SHAPE_SO_SET, kind,
                                XCB_CLIP_ORDERING_UNSORTED, window, 0, 0, (uint32_t)count, parts);
}

static xcb_window_t window_at(struct flash *flash, size_t index)
{
    xcb_connection_t *connection = flash->server->connection;
    const uint32_t values[] = {flash->colour, true};

    if (index == flash->windows.count) {
        const xcb_window_t window = xcb_generate_id(connection);

        xcb_create_window(connection, XCB_COPY_FROM_PARENT, window, flash->server->screen->root, 0,
                          0, 1, 1, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT, XCB_COPY_FROM_PARENT,
                          XCB_CW_BACK_PIXEL | XCB_CW_OVERRIDE_REDIRECT, values);
        set_shape(flash, window, XCB_SHAPE_SK_INPUT, NULL, 0);
        or_die(HPCI_PUSH(&flash->windows, window));
    }
    return flash->windows.items[index];
}

static void show(const struct flash *flash, xcb_window_t window, xcb_rectangle_t place)
{
    const uint32_t values[] = {place.x, place.y, place.width, place.height, XCB_STACK_MODE_ABOVE};

    xcb_configure_window(flash->server->connection, window,
                         XCB_CONFIG_WINDOW_X | XCB_CONFIG_WINDOW_Y | XCB_CONFIG_WINDOW_WIDTH |
                             XCB_CONFIG_WINDOW_HEIGHT | XCB_CONFIG_WINDOW_STACK_MODE,
                         values);
    xcb_map_window(flash->server->connection, window);
}

static void show_sides(struct flash *flash, const xcb_rectangle_t *sides, size_t count)
{
    const xcb_screen_t *screen = flash->server->screen;
    const size_t used = has_separate_sides(flash) ? count : count > 0;

    if (has_separate_sides(flash)) {
        for (size_t i = 0; i < count; i++)
            show(flash, window_at(flash, i), sides[i]);
    } else if (count) {
        set_shape(flash, window_at(flash, 0), XCB_SHAPE_SK_BOUNDING, sides, count);
        show(flash, window_at(flash, 0),
             (xcb_rectangle_t){0, 0, screen->width_in_pixels, screen->height_in_pixels});
    }
    for (size_t i = used; i < flash->windows.count; i++)
        xcb_unmap_window(flash->server->connection, flash->windows.items[i]);
}

/* The grab keeps other clients' requests, and so their events, from coming between ours. */
void flash_update(struct flash *flash)
{
    xcb_connection_t *connection = flash->server->connection;
    xcb_rectangle_t sides[MAX_OUTLINES * SIDES];

    if (!flash->waiting.count && !flash->sides_shown)
        return;
    for (size_t i = 0; i < flash->waiting.count; i++)
        outline(flash->waiting.items[i], &sides[i * SIDES]);
    flash->sides_shown = flash->waiting.count * SIDES;
    flash->waiting.count = 0;
    xcb_flush(connection); /* so that the grab and its end go in one write */
    flash->first_request = xcb_grab_server(connection).sequence;
    HPCI_EACH(window, &flash->unbuffered)
        composite_redirect(connection, *window);
    flash->unbuffered.count = 0;
    show_sides(flash, sides, flash->sides_shown);
    flash->end_request = xcb_ungrab_server(connection).sequence;
    server_sync(flash->server);
}

bool flash_caused(const struct flash *flash, uint32_t sequence)
{
    return flash && sequence - flash->first_request < flash->end_request - flash->first_request;
}

/* The outlines go before the buffers do, or the program would have to redraw what they covered. */
void flash_close(struct flash *flash)
{
    flash->waiting.count = flash->unbuffered.count = 0;
    flash_update(flash);
    HPCI_ARRAY_FREE(&flash->unbuffered);
    HPCI_ARRAY_FREE(&flash->waiting);
    HPCI_ARRAY_FREE(&flash->windows);
}
