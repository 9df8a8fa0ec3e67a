#include "cli/hotkeys.h"

#include "base/text.h"
#include "cli/exit.h"
#include "cli/global_key.h"
#include "cli/key_name.h"
#include "cli/status.h"
#include "cli/terminal.h"

#include <hpc/common.h>
#include <stdio.h>
#include <sys/epoll.h>

static int watch_edges(int epoll, int fd)
{
    struct epoll_event event = {.events = EPOLLIN | EPOLLET};
    return epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event) < 0
               ? hpci_fail_errno("cannot watch the keys")
               : 0;
}

static int open_global(struct cli_hotkeys *hotkeys, const char *name, int epoll)
{
    hotkeys->global_name = name ? name : CLI_DEFAULT_GLOBAL_KEY;
    if (hpci_same_name(hotkeys->global_name, "none"))
        return 0;
    hotkeys->global = cli_global_key_open(hotkeys->global_name);
    if (hotkeys->global)
        return watch_edges(epoll, cli_global_key_fd(hotkeys->global));
    if (name)
        return -errno;
    if (errno != ENXIO)
        say("%s", hpc_last_error());
    return 0;
}

int cli_hotkeys_open(struct cli_hotkeys *hotkeys, const char *global_name, int epoll)
{
    int result = open_global(hotkeys, global_name, epoll);
    if (result < 0)
        return result;
    int terminal = cli_terminal_open();
    hotkeys->has_terminal = terminal >= 0;
    if (hotkeys->has_terminal)
        return watch_edges(epoll, terminal);
    if (hotkeys->global)
        return 0;
    return hpci_fail(ENOTTY, "--hotkey needs a terminal or an X11 display, and there is neither; "
                             "use --paused with `monster ctl toggle`");
}

enum cli_hotkey cli_hotkeys_next(struct cli_hotkeys *hotkeys)
{
    for (int key; hotkeys->has_terminal && (key = cli_terminal_key()) >= 0;) {
        if (key == ' ')
            return CLI_HOTKEY_TOGGLE;
        if (key == 'q' || key == 'Q')
            return CLI_HOTKEY_QUIT;
    }
    return hotkeys->global && cli_global_key_pressed(hotkeys->global) ? CLI_HOTKEY_TOGGLE
                                                                      : CLI_HOTKEY_NONE;
}

void cli_hotkeys_show(const struct cli_hotkeys *hotkeys, const char *label)
{
    if (!hotkeys->has_terminal && !hotkeys->global)
        return;
    char state[256];
    snprintf(state, sizeof state, "[%s%s%.40s] %s%s%s %s, %s finishes",
             label ? "measuring" : "paused", label && *label ? " " : "", label ? label : "",
             hotkeys->has_terminal ? "Space" : "",
             hotkeys->has_terminal && hotkeys->global ? " or " : "",
             hotkeys->global ? hotkeys->global_name : "", label ? "pauses" : "starts",
             hotkeys->has_terminal ? "q" : "SIGINT");
    cli_status_state(state);
}

void cli_hotkeys_close(struct cli_hotkeys *hotkeys)
{
    cli_global_key_close(hotkeys->global);
    if (hotkeys->has_terminal)
        cli_terminal_close();
    *hotkeys = (struct cli_hotkeys){0};
}
