#include "shikari/read/annotate/source_file.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/exit.h"
#include "shikari/read/annotate/source_access.h"
#include "shikari/read/annotate/source_roots.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TAB_WIDTH = 8
};

/* Tries ever shorter ends of the path, down to the file's name. */
static int search_directory(const char *directory, const char *path)
{
    const int in_root = source_open_in_roots(directory, path);

    if (in_root >= 0)
        return in_root;
    for (const char *rest = path; rest; rest = strchr(rest + 1, '/')) {
        int fd = strstr(rest, "../") ? -ENOENT : source_open_below(directory, rest);
        if (fd >= 0 || !*rest)
            return fd;
    }
    return -ENOENT;
}

static int open_mapped(const char *map, const char *path)
{
    const char *equals = strchr(map, '=');
    if (!equals)
        return search_directory(map, path);
    size_t length = (size_t)(equals - map);
    while (length && map[length - 1] == '/')
        length--;
    if (strncmp(path, map, length) != 0 || (length && path[length] != '/') ||
        strstr(path + length, "../"))
        return -ENOENT;
    return source_open_below(equals + 1, path + length);
}

/* Compilers end a line at LF, CRLF or a lone CR. */
static void split_lines(struct source_file *file, size_t size)
{
    char *text = file->text;
    size_t start = hpci_starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
    for (size_t at = start; start < size; at++) {
        if (at < size && text[at] != '\n' && text[at] != '\r')
            continue;
        bool is_pair = text[at] == '\r' && text[at + 1] == '\n';
        text[at] = '\0';
        or_die(HPCI_PUSH(&file->line_starts, (uint32_t)start));
        at += is_pair;
        start = at + 1;
    }
}

int source_file_open(struct source_file *file, const char *path, uint32_t owner,
                     const struct annotation_options *options)
{
    *file = (struct source_file){0};
    int fd = -ENOENT;
    for (size_t i = 0; fd < 0 && i < options->source_map_count; i++)
        fd = open_mapped(options->source_maps[i], path);
    if (fd < 0)
        fd = source_open_in_roots(".", path);
    if (fd < 0)
        fd = source_open_named(path, owner);
    if (fd < 0)
        return fd;
    struct stat status;
    if (fstat(fd, &status) == 0)
        file->mtime_ns = status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
    struct hpci_buffer text = {0};
    int error = hpci_read_fd(fd, path, SOURCE_MAX_BYTES, &text);
    close(fd);
    if (error || !text.data) {
        hpci_buffer_free(&text);
        return error;
    }
    file->text = text.data;
    split_lines(file, text.size);
    return 0;
}

void source_file_close(struct source_file *file)
{
    free(file->text);
    free(file->line_starts.items);
    *file = (struct source_file){0};
}

void source_file_line(const struct source_file *file, uint32_t line, struct hpci_buffer *out)
{
    if (line == 0 || line > file->line_starts.count)
        return;
    const char *text = file->text + file->line_starts.items[line - 1];
    for (size_t column = 0; *text && column < SOURCE_MAX_COLUMNS;) {
        const char *start = text;
        if (hpci_utf8_next(&text) == '\t') {
            hpci_buffer_repeat(out, " ", TAB_WIDTH - column % TAB_WIDTH);
            column += TAB_WIDTH - column % TAB_WIDTH;
        } else {
            hpci_buffer_add(out, start, (size_t)(text - start));
            column++;
        }
    }
}
