#include "shikari/symbols/perf_map.h"

#include "base/file.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool take_hex(char **text, uint64_t *value)
{
    if (!isxdigit((unsigned char)**text))
        return false;
    errno = 0;
    *value = strtoull(*text, text, 16);
    size_t blanks = strspn(*text, " \t");
    *text += blanks;
    return errno == 0 && blanks > 0;
}

static void cut_between_characters(char *text, size_t length)
{
    for (int back = 0; back < 3 && (text[length] & 0xc0) == 0x80; back++)
        length--;
    text[length] = '\0';
}

static void parse_line(char *line, struct symbol_table *table)
{
    uint64_t start;
    uint64_t size;
    line = hpci_trim(line);
    if (!take_hex(&line, &start) || !take_hex(&line, &size) || start + size <= start)
        return;
    if (strlen(line) > PERF_MAP_MAX_NAME)
        cut_between_characters(line, PERF_MAP_MAX_NAME);
    struct symbol symbol = {
        .start = start, .end = start + size, .name = line, .rank = table->symbols.count};
    symbol_table_add(table, symbol);
}

int perf_map_parse(char *text, size_t size, struct symbol_table *table)
{
    table->text = text;
    const char *end = text + size;
    char *line = hpci_starts_with(text, "\xef\xbb\xbf") ? text + 3 : text;
    while (line < end) {
        size_t length = strcspn(line, "\r\n");
        line[length] = '\0';
        if (length)
            parse_line(line, table);
        line += length + 1;
        if (table->symbols.count > PERF_MAP_MAX_ENTRIES) {
            symbol_table_free(table);
            return hpci_fail(EFBIG, "it has more than %d entries", PERF_MAP_MAX_ENTRIES);
        }
    }
    symbol_table_sort(table);
    return 0;
}

int jit_file_check(int fd, uint32_t owner, int64_t since_ns)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return hpci_fail_errno("it cannot be examined");
    if (status.st_uid != owner || status.st_nlink > 1)
        return hpci_fail(EPERM, "it is a hard link, or not owned by the process's user");
    if (status.st_mtim.tv_sec < since_ns / 1000000000 - 1)
        return hpci_fail(ESTALE, "it was left by an earlier process with that number");
    return 0;
}

int perf_map_read(int fd, uint32_t owner, int64_t since_ns, struct symbol_table *table)
{
    struct stat status;
    int error = jit_file_check(fd, owner, since_ns);
    if (error)
        return error;
    if (fstat(fd, &status) == 0 && status.st_size > PERF_MAP_MAX_BYTES)
        return hpci_fail(EFBIG, "it is larger than %d MiB", PERF_MAP_MAX_BYTES >> 20);
    struct hpci_buffer text = {0};
    error = hpci_read_fd(fd, "it", PERF_MAP_MAX_BYTES, &text);
    if (error || !text.data) {
        hpci_buffer_free(&text);
        return error;
    }
    return perf_map_parse(text.data, text.size, table);
}
