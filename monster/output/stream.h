/* Where output goes. Writers append to `text`; a failed write is kept, and ends the writing. */
#ifndef MONSTER_OUTPUT_STREAM_H
#define MONSTER_OUTPUT_STREAM_H

#include "base/buffer.h"
#include "cli/format.h"

int format_parse(const char *name, enum format *format);

/* The same for a command that draws no picture. */
int format_parse_for_rows(const char *name, enum format *format);

/* `format` if it is set, or else the one that the ending of `path` (or NULL) calls for. */
enum format format_choose(enum format format, const char *path);

struct stream {
    struct hpci_buffer text;
    int fd;
    char *name;
    bool owns_fd;
    bool needs_truncation; /* a file that has not been emptied yet */
    bool is_terminal;
    bool has_colour;
    bool has_unicode;
    size_t width, height; /* of the terminal at the last flush; 0 if it is none */
    int error;            /* the errno of the first failed write */
    struct async_writer *async_writer;
};

/* Opens `path` ("-" is stdout; %h, %p and %r are expanded) or, if it is NULL, uses `fd`.
 * A file is emptied only by the first write, so that a run that fails to start costs no earlier
 * one. */
int stream_open(struct stream *stream, const char *path, int fd);

/* From now on a terminal is written in the background. Other streams stay as they are. */
void stream_detach(struct stream *stream);

/* The bytes that a detached terminal has yet to take. */
size_t stream_backlog(const struct stream *stream);

/* Both return 0, or the first failure, with its cause and cure in hpc_last_error(). */
int stream_flush(struct stream *stream);
int stream_close(struct stream *stream);

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_FAINT,
    STYLE_ACCENT,
    STYLE_ESTIMATE,
};

/* Does nothing without colour. */
void stream_style(struct stream *stream, enum style style);

/* Appends a line of words, made safe for a terminal and broken to fit it. */
void stream_paragraph(struct stream *stream, const char *format, ...) HPCI_PRINTF(2, 3);

#endif
