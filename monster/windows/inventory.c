#include "monster/windows/inventory.h"

#include "cli/exit.h"

/* The protocol names a type by its atom, but X.Org's server expects its own number for it. */
#define XORG_PIXMAP_TYPE UINT32_C(0x40000002)

struct search {
    inventory *found;
    const struct owners *owners;
    const struct server *server;
    bool buffers_are_ours;
    struct hpci_map listed; /* by client: the part of the server's total that has been listed */
};

/* A window whose children have been asked for. */
struct parent {
    xcb_query_tree_cookie_t children;
    xcb_window_t frame; /* the child of the root that it is or is in; none for the root */
    bool is_in_target;
};

static void note_listed(struct search *search, uint32_t id, uint64_t bytes)
{
    *(uint64_t *)must(hpci_map_slot(&search->listed, server_base_of(search->server, id))) += bytes;
}

/* A compositor keeps a window's pixels in the buffer of the window manager's frame. */
static uint64_t window_bytes(struct search *search, const struct drawable *window,
                             xcb_window_t frame)
{
    const bool is_top = window->kind == DRAWABLE_WINDOW;

    if (window->state != WINDOW_SHOWN || !window->depth || (!is_top && !window->has_backing_store))
        return 0;

    const uint64_t own = window_buffer_bytes(search->server, window->id);

    note_listed(search, window->id, own);
    if (is_top && search->buffers_are_ours && !window->has_backing_store)
        return 0;
    return own || !is_top || frame == window->id ? own : window_buffer_bytes(search->server, frame);
}

/* Returns whether it is the target's. */
static bool add_window(struct search *search, xcb_window_t id, xcb_window_t frame, bool is_inside)
{
    struct drawable window = {.kind = is_inside ? DRAWABLE_SUBWINDOW : DRAWABLE_WINDOW,
                              .id = id,
                              .pid = owners_pid_of(search->owners, id)};

    if (!window.pid || !window_describe(search->server, &window))
        return false;
    window.bytes = window_bytes(search, &window, frame);
    or_die(HPCI_PUSH(search->found, window));
    return true;
}

/* Breadth first, so that many requests are under way at once. */
static void add_windows(struct search *search)
{
    xcb_connection_t *connection = search->server->connection;
    HPCI_ARRAY(struct parent) queue = {0};

    or_die(HPCI_PUSH(&queue, (struct parent){.children = xcb_query_tree(
                                                 connection, search->server->screen->root)}));
    for (size_t i = 0; i < queue.count; i++) {
        const struct parent parent = queue.items[i];
        xcb_query_tree_reply_t *tree = xcb_query_tree_reply(connection, parent.children, NULL);

        for (int j = 0; tree && j < xcb_query_tree_children_length(tree); j++) {
            const xcb_window_t id = xcb_query_tree_children(tree)[j];
            const xcb_window_t frame = parent.frame ? parent.frame : id;
            const bool is_owned = add_window(search, id, frame, parent.is_in_target);

            or_die(HPCI_PUSH(&queue, (struct parent){xcb_query_tree(connection, id), frame,
                                                     is_owned || parent.is_in_target}));
        }
        free(tree);
    }
    HPCI_ARRAY_FREE(&queue);
}

/* The server's own figure is 0 for a bitmap, so the size comes from the geometry. */
static void add_pixmap(struct search *search, const struct client *client, uint32_t id,
                       xcb_get_geometry_cookie_t cookie)
{
    xcb_get_geometry_reply_t *size =
        xcb_get_geometry_reply(search->server->connection, cookie, NULL);

    if (size)
        or_die(HPCI_PUSH(search->found,
                         (struct drawable){.kind = DRAWABLE_PIXMAP,
                                           .id = id,
                                           .pid = client->pid,
                                           .width = size->width,
                                           .height = size->height,
                                           .depth = size->depth,
                                           .bytes = server_image_bytes(search->server, size)}));
    free(size);
}

struct asked_pixmap {
    uint32_t id;
    xcb_get_geometry_cookie_t geometry;
};

/* Never ask for resources of every type: for a window with a patterned border and a plain
 * background, X.Org's server would follow the background's colour as a pointer. */
static void add_pixmaps(struct search *search, const struct client *client,
                        xcb_res_query_resource_bytes_cookie_t cookie)
{
    xcb_connection_t *connection = search->server->connection;
    xcb_res_query_resource_bytes_reply_t *reply =
        extensions.res_query_resource_bytes_reply(connection, cookie, NULL);
    HPCI_ARRAY(struct asked_pixmap) asked = {0};

    if (!reply)
        return;
    for (xcb_res_resource_size_value_iterator_t value =
             extensions.res_query_resource_bytes_sizes_iterator(reply);
         value.rem; extensions.res_resource_size_value_next(&value)) {
        const xcb_res_resource_id_spec_t *pixmap = &value.data->size.spec;

        if (pixmap->type != XCB_ATOM_PIXMAP)
            continue;
        note_listed(search, client->base, value.data->size.bytes);
        or_die(HPCI_PUSH(&asked,
                         (struct asked_pixmap){pixmap->resource,
                                               xcb_get_geometry(connection, pixmap->resource)}));
    }
    HPCI_EACH(pixmap, &asked)
        add_pixmap(search, client, pixmap->id, pixmap->geometry);
    HPCI_ARRAY_FREE(&asked);
    free(reply);
}

static void add_client(struct search *search, const struct client *client)
{
    static const xcb_res_resource_id_spec_t pixmaps[] = {{XCB_NONE, XCB_ATOM_PIXMAP},
                                                         {XCB_NONE, XORG_PIXMAP_TYPE}};
    xcb_connection_t *connection = search->server->connection;
    const xcb_res_query_client_pixmap_bytes_cookie_t cookie =
        extensions.res_query_client_pixmap_bytes(connection, client->base);

    note_listed(search, client->base, 0);
    add_pixmaps(search, client,
                extensions.res_query_resource_bytes(connection, client->base,
                                                    HPCI_COUNT_OF(pixmaps), pixmaps));

    xcb_res_query_client_pixmap_bytes_reply_t *reply =
        extensions.res_query_client_pixmap_bytes_reply(connection, cookie, NULL);
    const uint64_t total = reply ? (uint64_t)reply->bytes_overflow << 32 | reply->bytes : 0;
    const uint64_t listed = *hpci_map_find(&search->listed, client->base);

    if (total > listed)
        or_die(HPCI_PUSH(search->found, (struct drawable){.kind = DRAWABLE_OTHER,
                                                          .pid = client->pid,
                                                          .bytes = total - listed}));
    free(reply);
}

void inventory_take(inventory *found, const struct owners *owners, bool buffers_are_ours)
{
    struct search search = {found, owners, owners->server, buffers_are_ours, {0}};

    if (owners->clients.count)
        add_windows(&search);
    HPCI_EACH(client, &owners->clients)
        add_client(&search, client);
    hpci_map_free(&search.listed);
}

uint64_t inventory_bytes(const inventory *found)
{
    uint64_t bytes = 0;

    HPCI_EACH(drawable, found)
        bytes += drawable->bytes;
    return bytes;
}
