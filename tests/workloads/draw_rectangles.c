/* draw_rectangles COUNT TITLE: an X client whose windows, pixmaps and redraws are known.
 *
 * It shows a 300x200 window at 50,40, and at once fills COUNT rectangles of 20x10 in it. Then it
 * says "ready". For each number on its input it draws that many again, and answers with how often
 * it has been asked to redraw, and clicked. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xcb/xcb.h>

static xcb_connection_t *connection;
static const xcb_screen_t *screen;

static xcb_pixmap_t make_pixmap(uint8_t depth, uint16_t width, uint16_t height)
{
    const xcb_pixmap_t pixmap = xcb_generate_id(connection);

    xcb_create_pixmap(connection, depth, pixmap, screen->root, width, height);
    return pixmap;
}

static xcb_window_t make_window(xcb_window_t parent, xcb_rectangle_t place, uint32_t mask,
                                const uint32_t *values)
{
    const xcb_window_t window = xcb_generate_id(connection);

    xcb_create_window(connection, XCB_COPY_FROM_PARENT, window, parent, place.x, place.y,
                      place.width, place.height, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT,
                      XCB_COPY_FROM_PARENT, mask, values);
    return window;
}

/* The subwindow's border keeps a pixmap that has no ID. With a plain background beside it, a
 * careless question about its size crashes the server. */
static void make_resources(xcb_window_t window)
{
    const xcb_pixmap_t border = make_pixmap(screen->root_depth, 10, 10);

    make_pixmap(screen->root_depth, 100, 50);
    make_pixmap(1, 33, 10);
    make_window(window, (xcb_rectangle_t){0, 0, 30, 20}, XCB_CW_BACK_PIXEL | XCB_CW_BORDER_PIXMAP,
                (uint32_t[]){screen->white_pixel, border});
    xcb_free_pixmap(connection, border);
}

static void synchronise(void)
{
    free(xcb_get_input_focus_reply(connection, xcb_get_input_focus(connection), NULL));
}

static void draw(xcb_window_t window, xcb_gcontext_t context, long count)
{
    for (long i = 0; i < count; i++)
        xcb_poly_fill_rectangle(
            connection, window, context, 1,
            &(xcb_rectangle_t){(int16_t)(10 + i % 8 * 30), (int16_t)(10 + i / 8 % 8 * 20), 20, 10});
    synchronise();
}

static void print_events(void)
{
    static int exposures, clicks;

    for (xcb_generic_event_t *event; (event = xcb_poll_for_event(connection)); free(event)) {
        exposures += event->response_type == XCB_EXPOSE;
        clicks += event->response_type == XCB_BUTTON_PRESS;
    }
    printf("%d %d\n", exposures, clicks);
}

int main(int argc, char **argv)
{
    connection = xcb_connect(NULL, NULL);
    if (argc != 3 || xcb_connection_has_error(connection))
        return 2;
    screen = xcb_setup_roots_iterator(xcb_get_setup(connection)).data;

    const xcb_gcontext_t context = xcb_generate_id(connection);
    const xcb_window_t window = make_window(
        screen->root, (xcb_rectangle_t){50, 40, 300, 200}, XCB_CW_BACK_PIXEL | XCB_CW_EVENT_MASK,
        (uint32_t[]){screen->white_pixel, XCB_EVENT_MASK_EXPOSURE | XCB_EVENT_MASK_BUTTON_PRESS});

    xcb_change_property(connection, XCB_PROP_MODE_REPLACE, window, XCB_ATOM_WM_NAME,
                        XCB_ATOM_STRING, 8, (uint32_t)strlen(argv[2]), argv[2]);
    xcb_create_gc(connection, context, window, XCB_GC_FOREGROUND, &screen->black_pixel);
    make_resources(window);
    xcb_map_window(connection, window);
    draw(window, context, strtol(argv[1], NULL, 10));
    setlinebuf(stdout);
    puts("ready");
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        draw(window, context, strtol(line, NULL, 10));
        print_events();
    }
    xcb_disconnect(connection);
    return 0;
}
