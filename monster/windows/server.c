#include "monster/windows/server.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xcb/xcbext.h>

#include "base/clock.h"
#include "base/procfs.h"
#include "cli/exit.h"

void server_sync(const struct server *server)
{
    free(xcb_get_input_focus_reply(server->connection, xcb_get_input_focus(server->connection),
                                   NULL));
}

void server_list_clients(const struct server *server, client_list *clients)
{
    const xcb_res_client_id_spec_t all = {XCB_NONE, XCB_RES_CLIENT_ID_MASK_LOCAL_CLIENT_PID};
    xcb_res_query_client_ids_reply_t *reply = extensions.res_query_client_ids_reply(
        server->connection, extensions.res_query_client_ids(server->connection, 1, &all), NULL);

    if (!reply)
        return;
    for (xcb_res_client_id_value_iterator_t id =
             extensions.res_query_client_ids_ids_iterator(reply);
         id.rem; extensions.res_client_id_value_next(&id))
        if (id.data->length >= sizeof(uint32_t))
            or_die(HPCI_PUSH(clients,
                             (struct client){id.data->spec.client,
                                             (int)*extensions.res_client_id_value_value(id.data)}));
    free(reply);
}

uint32_t server_base_of(const struct server *server, uint32_t id)
{
    const xcb_setup_t *setup = xcb_get_setup(server->connection);

    return setup ? id & ~setup->resource_id_mask : 0;
}

uint64_t server_image_bytes(const struct server *server, const xcb_get_geometry_reply_t *image)
{
    const xcb_setup_t *setup = xcb_get_setup(server->connection);

    for (int i = 0; setup && i < xcb_setup_pixmap_formats_length(setup); i++) {
        const xcb_format_t *format = &xcb_setup_pixmap_formats(setup)[i];
        const uint64_t bits = (uint64_t)image->width * format->bits_per_pixel;
        const uint64_t pad = format->scanline_pad;

        if (format->depth == image->depth && pad)
            return (bits + pad - 1) / pad * pad / 8 * image->height;
    }
    return 0;
}

double server_cpu_time(const struct server *server)
{
    const uint64_t ns = server->has_cpu_clock ? hpci_clock_ns(server->cpu_clock) : 0;

    return ns ? (double)ns : NAN;
}

static xcb_atom_t intern(xcb_connection_t *connection, const char *name)
{
    xcb_intern_atom_reply_t *reply = xcb_intern_atom_reply(
        connection, xcb_intern_atom(connection, false, (uint16_t)strlen(name), name), NULL);
    const xcb_atom_t atom = reply ? reply->atom : XCB_NONE;

    free(reply);
    return atom;
}

static bool has_compositor(xcb_connection_t *connection, int screen)
{
    char name[32];

    snprintf(name, sizeof name, "_NET_WM_CM_S%d", screen);

    xcb_get_selection_owner_reply_t *reply = xcb_get_selection_owner_reply(
        connection, xcb_get_selection_owner(connection, intern(connection, name)), NULL);
    const bool has_owner = reply && reply->owner;

    free(reply);
    return has_owner;
}

/* The socket's peer would not do: a Wayland compositor makes the socket for its Xwayland. */
static int find_process(struct server *server, const char *display)
{
    static xcb_extension_t xwayland = {"XWAYLAND", 0}; /* since its version 23.1 */
    struct hpci_task_stat process = {0};
    client_list clients = {0};
    bool knows_us = false;

    server_list_clients(server, &clients);
    HPCI_EACH(client, &clients) {
        knows_us |=
            client->base == server_base_of(server, server->spare_id) && client->pid == getpid();
        if (client->base == 0) {
            server->has_cpu_clock = clock_getcpuclockid(client->pid, &server->cpu_clock) == 0;
            hpci_proc_stat(client->pid, client->pid, &process);
        }
    }
    HPCI_ARRAY_FREE(&clients);
    server->is_xwayland = strcmp(process.name, "Xwayland") == 0 ||
                          extension_is_present(server->connection, &xwayland);
    if (!knows_us)
        return hpci_fail(ENOTSUP,
                         "the X server of %s cannot tell which process owns a window; run monster "
                         "and the program beside it, not over ssh -X or TCP, or in a container",
                         display);
    return 0;
}

static int describe(struct server *server, const char *display, int screen)
{
    xcb_connection_t *connection = server->connection;
    xcb_screen_iterator_t screens = xcb_setup_roots_iterator(xcb_get_setup(connection));

    for (int i = 0; i < screen; i++)
        xcb_screen_next(&screens);
    server->screen = screens.data;
    if (!extension_is_present(connection, extensions.res_id) ||
        !extension_is_present(connection, extensions.damage_id))
        return hpci_fail(ENOTSUP,
                         "the X server of %s lacks the extension X-Resource or DAMAGE; turn it on, "
                         "or run the program under Xvfb or Xephyr",
                         display);
    /* The server refuses DAMAGE to a client that has not given its version. */
    xcb_discard_reply(connection, extensions.damage_query_version(connection, 1, 1).sequence);
    server->title_atom = intern(connection, "_NET_WM_NAME");
    server->utf8_atom = intern(connection, "UTF8_STRING");
    server->spare_id = xcb_generate_id(connection);
    server->has_composite = extension_is_present(connection, &composite_extension);
    server->is_composited = has_compositor(connection, screen);
    return find_process(server, display);
}

int server_open(struct server *server)
{
    const char *display = getenv("DISPLAY");
    int screen = 0;

    *server = (struct server){0};
    if (!display || !*display)
        return hpci_fail(
            ENXIO, "DISPLAY is not set; %s",
            getenv("WAYLAND_DISPLAY")
                ? "under Wayland, monster sees only the windows of Xwayland, so turn that on"
                : "run this on a desktop, or under xvfb-run");
    if (extensions_load() < 0)
        return -ENOENT;
    server->connection = xcb_connect(display, &screen);
    if (xcb_connection_has_error(server->connection))
        return hpci_fail(ECONNREFUSED,
                         "cannot connect to the X display %s; under sudo, keep XAUTHORITY",
                         display);
    return describe(server, display, screen);
}

void server_close(struct server *server)
{
    if (server->connection)
        xcb_disconnect(server->connection);
    server->connection = NULL;
}
