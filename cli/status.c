#include "cli/status.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/table.h"
#include "base/text.h"
#include "cli/terminal.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum {
    REDRAW_MS = 100,
    USUAL_WIDTH = 80,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    char state[256];
    char progress[256];
    int hidden;
    bool drawn;
    uint64_t next_redraw;
} line;

static bool can_draw(void)
{
    const char *type = getenv("TERM");
    return isatty(STDERR_FILENO) && !(type && strcmp(type, "dumb") == 0) &&
           cli_terminal_is_ours(STDERR_FILENO);
}

static void erase(void)
{
    if (line.drawn && can_draw())
        fputs(ERASE_LINE, stderr);
    line.drawn = false;
}

static void draw(void)
{
    if (line.hidden || (!*line.state && !*line.progress) || !can_draw()) {
        erase();
        return;
    }
    struct hpci_buffer text = {0};
    hpci_escape_terminal(&text, line.state);
    hpci_buffer_text(&text, *line.state && *line.progress ? " | " : "");
    hpci_escape_terminal(&text, line.progress);
    /* The last column stays free: a line that wraps cannot be erased. */
    const size_t width = hpci_terminal_width(STDERR_FILENO);
    struct hpci_buffer out = {0};
    /* Set apart, because a command's own output may follow it on the line. */
    const bool styled = hpci_terminal_has_colour(STDERR_FILENO);
    hpci_buffer_text(&out, styled ? ERASE_LINE "\033[7m" : ERASE_LINE);
    hpci_text_fit(&out, hpci_buffer_string(&text), (width > 2 ? width : USUAL_WIDTH) - 2);
    hpci_buffer_text(&out, styled ? "\033[m " : " ");
    fputs(hpci_buffer_string(&out), stderr);
    fflush(stderr);
    line.drawn = true;
    hpci_buffer_free(&out);
    hpci_buffer_free(&text);
}

void cli_status_progress(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&lock);
    vsnprintf(line.progress, sizeof line.progress, format, arguments);
    const uint64_t now = hpci_now();
    if (now >= line.next_redraw) {
        line.next_redraw = now + REDRAW_MS * HPCI_MILLISECOND;
        draw();
    }
    pthread_mutex_unlock(&lock);
    va_end(arguments);
}

void cli_status_state(const char *state)
{
    pthread_mutex_lock(&lock);
    snprintf(line.state, sizeof line.state, "%s", state);
    draw();
    pthread_mutex_unlock(&lock);
}

static void change_hidden(int step)
{
    pthread_mutex_lock(&lock);
    line.hidden += step;
    draw();
    pthread_mutex_unlock(&lock);
}

void cli_status_hide(void)
{
    change_hidden(1);
}

void cli_status_show(void)
{
    change_hidden(-1);
}

void cli_status_clear(void)
{
    pthread_mutex_lock(&lock);
    line.state[0] = line.progress[0] = '\0';
    erase();
    pthread_mutex_unlock(&lock);
}
