#include "cli/global_key.h"

#include "base/error.h"
#include "cli/key_name.h"

#include <stdlib.h>

#ifdef HAVE_XCB

#include <xcb/xcb.h>
#include <xcb/xcb_keysyms.h>

enum {
    KEYSYM_NUM_LOCK = 0xff7f,
    KEYSYM_SCROLL_LOCK = 0xff14,
    SENT_BY_CLIENT = 0x80,
};

struct cli_global_key {
    xcb_connection_t *connection;
    struct cli_key wanted;
    xcb_keycode_t code; /* what is grabbed now */
    uint16_t locks;
    xcb_timestamp_t released;
};

static xcb_keycode_t first_keycode(xcb_key_symbols_t *symbols, xcb_keysym_t keysym)
{
    xcb_keycode_t *codes = xcb_key_symbols_get_keycode(symbols, keysym);
    xcb_keycode_t code = codes ? codes[0] : XCB_NO_SYMBOL;
    free(codes);
    return code;
}

/* Caps Lock has a fixed modifier bit; those of the other two depend on the keyboard. */
static uint16_t lock_modifiers(xcb_connection_t *connection, xcb_key_symbols_t *symbols)
{
    const xcb_keycode_t num = first_keycode(symbols, KEYSYM_NUM_LOCK);
    const xcb_keycode_t scroll = first_keycode(symbols, KEYSYM_SCROLL_LOCK);
    xcb_get_modifier_mapping_reply_t *mapping =
        xcb_get_modifier_mapping_reply(connection, xcb_get_modifier_mapping(connection), NULL);
    uint16_t locks = XCB_MOD_MASK_LOCK;
    if (!mapping)
        return locks;
    const xcb_keycode_t *codes = xcb_get_modifier_mapping_keycodes(mapping);
    for (int i = 0; i < xcb_get_modifier_mapping_keycodes_length(mapping); i++)
        if (codes[i] && (codes[i] == num || codes[i] == scroll))
            locks |= (uint16_t)(1 << i / mapping->keycodes_per_modifier);
    free(mapping);
    return locks;
}

/* A grab matches modifiers exactly, so each combination of the locks needs its own. */
static bool grab_on_screen(const struct cli_global_key *key, xcb_window_t root)
{
    xcb_ungrab_key(key->connection, XCB_GRAB_ANY, root, XCB_MOD_MASK_ANY);
    for (uint16_t locks = key->locks;; locks = (locks - 1) & key->locks) {
        xcb_void_cookie_t cookie =
            xcb_grab_key_checked(key->connection, 0, root, key->wanted.modifiers | locks, key->code,
                                 XCB_GRAB_MODE_ASYNC, XCB_GRAB_MODE_ASYNC);
        xcb_generic_error_t *error = xcb_request_check(key->connection, cookie);
        const bool granted = !error;
        free(error);
        if (!granted || locks == 0)
            return granted;
    }
}

/* Also after a change of keyboard layout, which may move the key. */
static int grab(struct cli_global_key *key)
{
    xcb_key_symbols_t *symbols = xcb_key_symbols_alloc(key->connection);
    if (!symbols)
        return hpci_fail_memory();
    const xcb_keycode_t code = first_keycode(symbols, key->wanted.keysym);
    const uint16_t locks = lock_modifiers(key->connection, symbols);
    xcb_key_symbols_free(symbols);
    if (code == XCB_NO_SYMBOL)
        return hpci_fail(ENOENT, "this keyboard lacks it; choose another with --global-key");
    if (code == key->code && locks == key->locks)
        return 0;
    key->code = code;
    key->locks = locks;
    xcb_screen_iterator_t screens = xcb_setup_roots_iterator(xcb_get_setup(key->connection));
    for (; screens.rem; xcb_screen_next(&screens))
        if (!grab_on_screen(key, screens.data->root))
            return hpci_fail(EBUSY, "another program holds it; choose another with --global-key");
    return 0;
}

static int connect_and_grab(struct cli_global_key *key, const char *name)
{
    const char *display = getenv("DISPLAY");
    if (!display || !*display)
        return hpci_fail(ENXIO, "DISPLAY is not set; without X11, bind `monster ctl toggle` to a "
                                "key in your desktop's settings");
    int result = cli_key_parse(name, &key->wanted);
    if (result < 0)
        return result;
    key->connection = xcb_connect(display, NULL);
    if (xcb_connection_has_error(key->connection))
        return hpci_fail(ECONNREFUSED,
                         "cannot connect to the X display %s; under sudo, keep XAUTHORITY",
                         display);
    return grab(key);
}

struct cli_global_key *cli_global_key_open(const char *name)
{
    struct cli_global_key *key = calloc(1, sizeof *key);
    int result = key ? connect_and_grab(key, name) : hpci_fail_memory();
    if (result == 0)
        return key;
    cli_global_key_close(key);
    hpci_fail_context(result, "no global key %s", name);
    errno = -result;
    return NULL;
}

int cli_global_key_fd(const struct cli_global_key *key)
{
    return xcb_get_file_descriptor(key->connection);
}

/* The server repeats a held key as a release and a press with the same time. */
static bool is_new_press(struct cli_global_key *key, const xcb_generic_event_t *event)
{
    const int type = event->response_type & ~SENT_BY_CLIENT;
    if (type == XCB_MAPPING_NOTIFY)
        grab(key);
    const xcb_key_press_event_t *stroke = (const xcb_key_press_event_t *)event;
    if ((type != XCB_KEY_PRESS && type != XCB_KEY_RELEASE) || stroke->detail != key->code)
        return false;
    if (type == XCB_KEY_RELEASE)
        key->released = stroke->time;
    return type == XCB_KEY_PRESS && stroke->time != key->released;
}

bool cli_global_key_pressed(struct cli_global_key *key)
{
    bool pressed = false;
    for (xcb_generic_event_t *event; !pressed && (event = xcb_poll_for_event(key->connection));) {
        pressed = is_new_press(key, event);
        free(event);
    }
    return pressed;
}

void cli_global_key_close(struct cli_global_key *key)
{
    if (key && key->connection)
        xcb_disconnect(key->connection);
    free(key);
}

#else

struct cli_global_key *cli_global_key_open(const char *name)
{
    hpci_fail(ENXIO,
              "no global key %s: this build lacks X11; rebuild with libxcb-keysyms1-dev, "
              "or bind `monster ctl toggle` to a key",
              name);
    return NULL;
}

int cli_global_key_fd(const struct cli_global_key *key)
{
    (void)key;
    return -1;
}

bool cli_global_key_pressed(struct cli_global_key *key)
{
    (void)key;
    return false;
}

void cli_global_key_close(struct cli_global_key *key)
{
    (void)key;
}

#endif
