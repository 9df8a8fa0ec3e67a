#include "monster/windows/extensions.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/uio.h>
#include <xcb/xcbext.h>

#include "base/error.h"

enum {
    COMPOSITE_REDIRECT_WINDOW = 1,
    COMPOSITE_NAME_WINDOW_PIXMAP = 6,
    COMPOSITE_AUTOMATIC = 0, /* the server still paints the window on the screen */
};

struct extensions extensions;
xcb_extension_t composite_extension = {"Composite", 0};

static void *find(const char *library, const char *symbol)
{
    char file[32];

    snprintf(file, sizeof file, "libxcb-%s.so.0", library);

    void *handle = dlopen(file, RTLD_LAZY);
    void *address = handle ? dlsym(handle, symbol) : NULL;

    if (!address)
        hpci_fail(ENOENT, "%s; install libxcb-%s0", dlerror(), library);
    return address;
}

int extensions_load(void)
{
#define LOAD(library, name)                                                                        \
    (extensions.library##_##name = find(#library, "xcb_" #library "_" #name)) &&
    return EXTENSION_SYMBOLS(LOAD) true ? 0 : -ENOENT;
#undef LOAD
}

bool extension_is_present(xcb_connection_t *connection, xcb_extension_t *extension)
{
    const xcb_query_extension_reply_t *reply = xcb_get_extension_data(connection, extension);

    return reply && reply->present;
}

/* xcb fills in the first word, and uses the two parts before the request. */
static void send_composite(xcb_connection_t *connection, uint8_t opcode, xcb_window_t window,
                           uint32_t argument)
{
    uint32_t words[] = {0, window, argument};
    struct iovec parts[3] = {[2] = {words, sizeof words}};

    xcb_send_request(connection, 0, &parts[2],
                     &(xcb_protocol_request_t){1, &composite_extension, opcode, true});
}

void composite_redirect(xcb_connection_t *connection, xcb_window_t window)
{
    send_composite(connection, COMPOSITE_REDIRECT_WINDOW, window, COMPOSITE_AUTOMATIC);
}

void composite_name_buffer(xcb_connection_t *connection, xcb_window_t window, xcb_pixmap_t pixmap)
{
    send_composite(connection, COMPOSITE_NAME_WINDOW_PIXMAP, window, pixmap);
}
