/* A program can make, show and draw a window before monster hears of it. So the whole screen is
 * watched too, and what is drawn there in the place of a new window counts for that window until
 * its own events begin. Each event bears the number of our last request that the server had done,
 * which tells exactly when that is. */
#include "monster/windows/redraws.h"

#include <sys/param.h>

#include "cli/exit.h"

enum {
    MORE_EVENTS_FOLLOW = 0x80
};

static const struct server *server_of(const struct redraws *redraws)
{
    return redraws->owners->server;
}

static struct watched_window *find(const struct redraws *redraws, const struct hpci_map *map,
                                   uint32_t key)
{
    const uint64_t *index = hpci_map_find(map, key);

    return index ? &redraws->windows.items[*index] : NULL;
}

void redraws_start(struct redraws *redraws)
{
    const struct server *server = server_of(redraws);
    const uint32_t events = XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY;

    xcb_change_window_attributes(server->connection, server->screen->root, XCB_CW_EVENT_MASK,
                                 &events);
    if (server->is_composited) /* only the compositor draws on the screen */
        return;
    redraws->screen_damage = xcb_generate_id(server->connection);
    extensions.damage_create(server->connection, redraws->screen_damage, server->screen->root,
                             XCB_DAMAGE_REPORT_LEVEL_RAW_RECTANGLES);
}

/* The server begins by reporting all that is visible. The grab gives those events a sequence number
 * that no real redraw has. */
static struct watched_window *watch(struct redraws *redraws, const struct drawable *window)
{
    xcb_connection_t *connection = server_of(redraws)->connection;
    struct watched_window watched = {.window = *window, .damage = xcb_generate_id(connection)};

    xcb_flush(connection); /* so that the grab and its end go in one write */
    xcb_grab_server(connection);
    watched.damage_request = extensions
                                 .damage_create(connection, watched.damage, window->id,
                                                XCB_DAMAGE_REPORT_LEVEL_RAW_RECTANGLES)
                                 .sequence;
    xcb_ungrab_server(connection);
    xcb_flush(connection);
    or_die(hpci_map_put(&redraws->by_damage, watched.damage, redraws->windows.count));
    or_die(hpci_map_put(&redraws->by_id, window->id, redraws->windows.count));
    or_die(HPCI_PUSH(&redraws->windows, watched));
    return &redraws->windows.items[redraws->windows.count - 1];
}

/* Events that are already on their way still count. */
static void unwatch(struct redraws *redraws, struct watched_window *watched)
{
    extensions.damage_destroy(server_of(redraws)->connection, watched->damage);
    hpci_map_remove(&redraws->by_id, watched->window.id);
    watched->window.state = WINDOW_CLOSED;
    watched->window.bytes = 0;
}

static void renew(struct watched_window *watched, const struct drawable *window)
{
    const uint64_t count = watched->window.redraws, pixels = watched->window.pixels;

    watched->window = *window;
    watched->window.redraws = count;
    watched->window.pixels = pixels;
}

void redraws_follow(struct redraws *redraws, const inventory *found)
{
    struct hpci_map present = {0};

    HPCI_EACH(window, found)
        if (window->kind == DRAWABLE_WINDOW)
            or_die(hpci_map_put(&present, window->id, (uint64_t)window->pid));
    HPCI_EACH(watched, &redraws->windows) {
        const uint64_t *pid = hpci_map_find(&present, watched->window.id);

        if (watched->window.state != WINDOW_CLOSED && (!pid || (int)*pid != watched->window.pid))
            unwatch(redraws, watched);
    }
    HPCI_EACH(window, found) {
        struct watched_window *watched = find(redraws, &redraws->by_id, window->id);

        if (window->kind == DRAWABLE_WINDOW)
            renew(watched ? watched : watch(redraws, window), window);
    }
    hpci_map_free(&present);
}

static bool is_before(uint32_t sequence, uint32_t other)
{
    return (int32_t)(sequence - other) < 0;
}

static xcb_rectangle_t with_border(int16_t x, int16_t y, uint16_t width, uint16_t height,
                                   uint16_t border)
{
    return (xcb_rectangle_t){x, y, (uint16_t)(width + 2 * border), (uint16_t)(height + 2 * border)};
}

/* An inventory may have found the window already. If not, an earlier window had the same ID. */
static void take_creation(struct redraws *redraws, const xcb_create_notify_event_t *event,
                          uint32_t sequence)
{
    struct watched_window *watched = find(redraws, &redraws->by_id, event->window);

    if (!watched || !is_before(sequence, watched->damage_request)) {
        if (watched)
            unwatch(redraws, watched);
        owners_update(redraws->owners);

        const struct drawable window = {.id = event->window,
                                        .pid = owners_pid_of(redraws->owners, event->window),
                                        .width = event->width,
                                        .height = event->height,
                                        .depth = server_of(redraws)->screen->root_depth};

        if (!window.pid)
            return;
        watched = watch(redraws, &window);
        window_describe(server_of(redraws), &watched->window);
    }
    watched->is_new = true;
    watched->place =
        with_border(event->x, event->y, event->width, event->height, event->border_width);
    or_die(HPCI_PUSH(&redraws->newest, (size_t)(watched - redraws->windows.items)));
    redraws->has_changed = true;
}

/* One request to draw gives an event for each rectangle of its visible part. `area` is on the
 * screen, and may be empty. */
static void count(struct redraws *redraws, struct watched_window *watched, xcb_rectangle_t area,
                  bool is_last)
{
    const uint64_t pixels = (uint64_t)area.width * area.height;

    watched->window.pixels += pixels;
    redraws->pixels += pixels;
    if (pixels)
        watched->drawn = watched->drawn.width ? rectangle_around(watched->drawn, area) : area;
    if (!is_last || !watched->drawn.width)
        return;
    watched->window.redraws++;
    redraws->count++;
    if (redraws->flash && watched->window.redraws == 1)
        flash_prepare(redraws->flash, watched->window.id);
    if (redraws->flash)
        flash_add(redraws->flash, watched->drawn);
    watched->drawn.width = 0;
}

static xcb_rectangle_t overlap(xcb_rectangle_t a, xcb_rectangle_t b)
{
    const int x = MAX(a.x, b.x), y = MAX(a.y, b.y);
    const int width = MIN(a.x + a.width, b.x + b.width) - x;
    const int height = MIN(a.y + a.height, b.y + b.height) - y;

    return (xcb_rectangle_t){(int16_t)x, (int16_t)y, (uint16_t)MAX(width, 0),
                             (uint16_t)MAX(height, 0)};
}

/* Where new windows lie over each other, the latest is on top. */
static void take_screen_damage(struct redraws *redraws, xcb_rectangle_t area, bool is_last,
                               uint32_t sequence)
{
    bool is_counted = false;

    for (size_t i = redraws->newest.count; i-- > 0;) {
        struct watched_window *watched = &redraws->windows.items[redraws->newest.items[i]];
        const xcb_rectangle_t part = overlap(area, watched->place);

        if (!is_before(sequence, watched->damage_request)) {
            redraws->newest.items[i] = redraws->newest.items[--redraws->newest.count];
        } else if (watched->is_on_root) {
            count(redraws, watched, is_counted ? (xcb_rectangle_t){0} : part, is_last);
            is_counted |= part.width == area.width && part.height == area.height;
        }
    }
}

static void take_damage(struct redraws *redraws, const xcb_damage_notify_event_t *event,
                        uint32_t sequence)
{
    struct watched_window *watched = find(redraws, &redraws->by_damage, event->damage);
    const bool is_last = !(event->level & MORE_EVENTS_FOLLOW);
    xcb_rectangle_t area = event->area;

    area.x = (int16_t)(area.x + event->geometry.x);
    area.y = (int16_t)(area.y + event->geometry.y);
    if (flash_caused(redraws->flash, sequence))
        return;
    if (!watched)
        take_screen_damage(redraws, area, is_last, sequence);
    else if (sequence != watched->damage_request)
        count(redraws, watched, area, is_last);
    else if (watched->is_new && !(watched->is_on_root && redraws->screen_damage))
        redraws->has_missed = true;
}

/* All of these events have the window in the same place. */
static void take_change(struct redraws *redraws, const xcb_generic_event_t *event)
{
    const xcb_configure_notify_event_t *change = (const xcb_configure_notify_event_t *)event;
    struct watched_window *watched = find(redraws, &redraws->by_id, change->window);

    if (!watched)
        return;
    if (event->response_type == XCB_CONFIGURE_NOTIFY) {
        watched->place =
            with_border(change->x, change->y, change->width, change->height, change->border_width);
        return;
    }
    watched->is_on_root = event->response_type == XCB_MAP_NOTIFY && watched->window.depth != 0;
    redraws->has_changed |= event->response_type != XCB_UNMAP_NOTIFY;
}

/* Errors are about windows that have gone, and events that a client has sent match no case. */
void redraws_take_event(struct redraws *redraws, const xcb_generic_event_t *event)
{
    const xcb_query_extension_reply_t *damage =
        xcb_get_extension_data(server_of(redraws)->connection, extensions.damage_id);
    const int type = event->response_type;

    if (damage && type == damage->first_event + XCB_DAMAGE_NOTIFY)
        take_damage(redraws, (const xcb_damage_notify_event_t *)event, event->full_sequence);
    else if (type == XCB_CREATE_NOTIFY)
        take_creation(redraws, (const xcb_create_notify_event_t *)event, event->full_sequence);
    else if (type == XCB_MAP_NOTIFY || type == XCB_UNMAP_NOTIFY || type == XCB_CONFIGURE_NOTIFY ||
             type == XCB_REPARENT_NOTIFY)
        take_change(redraws, event);
}

void redraws_fill_in(const struct redraws *redraws, inventory *found)
{
    size_t kept = 0;

    HPCI_EACH(drawable, found)
        if (drawable->kind != DRAWABLE_WINDOW)
            found->items[kept++] = *drawable;
    found->count = kept;
    HPCI_EACH(watched, &redraws->windows)
        if (watched->window.state != WINDOW_CLOSED || watched->window.pixels)
            or_die(HPCI_PUSH(found, watched->window));
}

void redraws_free(struct redraws *redraws)
{
    HPCI_ARRAY_FREE(&redraws->windows);
    HPCI_ARRAY_FREE(&redraws->newest);
    hpci_map_free(&redraws->by_damage);
    hpci_map_free(&redraws->by_id);
}
