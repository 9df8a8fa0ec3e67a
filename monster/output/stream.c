#include "monster/output/stream.h"

#include <langinfo.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/file.h"
#include "base/table.h"
#include "base/text.h"
#include "cli/exit.h"
#include "cli/output.h"
#include "monster/output/async_writer.h"

static const char *const format_names[] = {
    [FORMAT_TABLE] = "table", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json", [FORMAT_SVG] = "svg"};

int format_parse(const char *name, enum format *format)
{
    for (enum format known = FORMAT_TABLE; known <= FORMAT_SVG; known++) {
        if (hpci_same_name(name, format_names[known])) {
            *format = known;
            return 0;
        }
    }
    return hpci_fail(EINVAL, "'%s' is not a format; choose table, csv, json or svg", name);
}

int format_parse_for_rows(const char *name, enum format *format)
{
    if (format_parse(name, format) < 0 || *format == FORMAT_SVG)
        return hpci_fail(EINVAL, "--format takes table, csv or json here, not '%s'", name);
    return 0;
}

enum format format_choose(enum format format, const char *path)
{
    const char *dot = path ? strrchr(path, '.') : NULL;

    if (format != FORMAT_UNSET)
        return format;
    if (dot && hpci_same_name(dot, ".jsonl"))
        return FORMAT_JSON;
    return dot && format_parse(dot + 1, &format) == 0 ? format : FORMAT_TABLE;
}

static void measure_terminal(struct stream *stream)
{
    struct winsize size = {0};

    if (!stream->is_terminal)
        return;
    stream->width = hpci_terminal_width(stream->fd);
    stream->height = ioctl(stream->fd, TIOCGWINSZ, &size) == 0 && size.ws_row ? size.ws_row : 24;
}

static bool is_regular_file(int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
}

int stream_open(struct stream *stream, const char *path, int fd)
{
    *stream = (struct stream){.fd = path ? STDOUT_FILENO : fd};
    if (path && strcmp(path, "-") != 0) {
        stream->name = must(hpci_expand_name(path));
        stream->fd = cli_output_open(stream->name);
        stream->owns_fd = true;
    } else {
        stream->name =
            must(strdup(stream->fd == STDOUT_FILENO ? "standard output" : "standard error"));
    }
    if (stream->fd < 0) {
        free(stream->name);
        return stream->fd;
    }
    stream->needs_truncation = stream->owns_fd && is_regular_file(stream->fd);
    stream->is_terminal = isatty(stream->fd);
    stream->has_colour = hpci_terminal_has_colour(stream->fd);
    stream->has_unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    measure_terminal(stream);
    return 0;
}

void stream_detach(struct stream *stream)
{
    if (stream->is_terminal)
        stream->async_writer = async_writer_start(stream->fd);
}

size_t stream_backlog(const struct stream *stream)
{
    return stream->async_writer ? async_writer_backlog(stream->async_writer) : 0;
}

static int stream_status(const struct stream *stream)
{
    const int error = stream->error;

    if (!error)
        return 0;
    return hpci_fail(error, "cannot write to %s: %s%s", stream->name, strerror(error),
                     error == ENOSPC || error == EDQUOT
                         ? "; free some space, or write elsewhere with -o"
                     : error == EFBIG ? "; raise `ulimit -f`"
                                      : "");
}

int stream_flush(struct stream *stream)
{
    or_die(hpci_buffer_status(&stream->text));
    if (stream->text.size == 0)
        return stream_status(stream);
    if (stream->needs_truncation && ftruncate(stream->fd, 0) < 0)
        stream->error = errno;
    stream->needs_truncation = false;
    if (stream->async_writer)
        async_writer_send(stream->async_writer, stream->text.data, stream->text.size);
    else if (!stream->error)
        stream->error =
            -hpci_write_all(stream->fd, stream->name, stream->text.data, stream->text.size);
    hpci_buffer_truncate(&stream->text, 0);
    measure_terminal(stream);
    return stream_status(stream);
}

int stream_close(struct stream *stream)
{
    stream_flush(stream);
    if (stream->async_writer)
        async_writer_stop(stream->async_writer);
    /* A network file system may report a full disk only now. */
    if (stream->owns_fd && close(stream->fd) < 0 && !stream->error)
        stream->error = errno;

    const int status = stream_status(stream);

    hpci_buffer_free(&stream->text);
    free(stream->name);
    return status;
}

void stream_style(struct stream *stream, enum style style)
{
    static const char *const codes[] = {[STYLE_PLAIN] = "\033[0m",
                                        [STYLE_BOLD] = "\033[1m",
                                        [STYLE_FAINT] = "\033[2m",
                                        [STYLE_ACCENT] = "\033[36m",
                                        [STYLE_ESTIMATE] = "\033[33m"};

    if (stream->has_colour)
        hpci_buffer_text(&stream->text, codes[style]);
}

static void add_words(struct stream *stream, char *words)
{
    size_t used = 0;

    for (const char *word; (word = strsep(&words, " "));) {
        const size_t width = hpci_text_width(word);

        if (used > 0) {
            const bool fits = stream->width == 0 || used + 1 + width <= stream->width;

            hpci_buffer_text(&stream->text, fits ? " " : "\n  ");
            used = fits ? used + 1 : 2;
        }
        hpci_buffer_text(&stream->text, word);
        used += width;
    }
    hpci_buffer_char(&stream->text, '\n');
}

void stream_paragraph(struct stream *stream, const char *format, ...)
{
    struct hpci_buffer plain = {0}, safe = {0};
    va_list arguments;

    va_start(arguments, format);
    hpci_buffer_vprintf(&plain, format, arguments);
    va_end(arguments);
    hpci_escape_terminal(&safe, hpci_buffer_string(&plain));
    add_words(stream, safe.data);
    hpci_buffer_free(&plain);
    hpci_buffer_free(&safe);
}
