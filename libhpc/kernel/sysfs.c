#include "kernel/sysfs.h"

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Far more than the kernel's paths need, and far less of a small stack than PATH_MAX. */
enum {
    PATH_SIZE = 768
};

static const char *stand_in_root = "";

void hpci_sysfs_set_root(const char *root)
{
    stand_in_root = root ? root : "";
}

HPCI_PRINTF(2, 0) static int build_path(char full[PATH_SIZE], const char *path, va_list arguments)
{
    const int prefix = snprintf(full, PATH_SIZE, "%s", stand_in_root);
    if (prefix >= PATH_SIZE)
        return -ENAMETOOLONG;
    const int length = vsnprintf(full + prefix, PATH_SIZE - prefix, path, arguments);
    return length < PATH_SIZE - prefix ? 0 : -ENAMETOOLONG;
}

static int read_text(int fd, char *text, size_t size)
{
    size_t length = 0;

    while (length + 1 < size) {
        const ssize_t got = read(fd, text + length, size - 1 - length);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR) {
            text[0] = '\0';
            return -errno;
        }
        length += got > 0 ? (size_t)got : 0;
    }
    while (length > 0 && (unsigned char)text[length - 1] <= ' ')
        length--;
    text[length] = '\0';
    return (int)length;
}

int hpci_sysfs_vread(char *text, size_t size, const char *path, va_list arguments)
{
    char full[PATH_SIZE];

    text[0] = '\0';
    int status = build_path(full, path, arguments);
    if (status < 0)
        return status;
    const int fd = open(full, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return -errno;
    status = read_text(fd, text, size);
    close(fd);
    return status;
}

int hpci_sysfs_read(char *text, size_t size, const char *path, ...)
{
    va_list arguments;

    va_start(arguments, path);
    const int length = hpci_sysfs_vread(text, size, path, arguments);
    va_end(arguments);
    return length;
}

long long hpci_sysfs_number(long long fallback, const char *path, ...)
{
    char text[64];
    char *end = NULL;
    va_list arguments;

    va_start(arguments, path);
    hpci_sysfs_vread(text, sizeof text, path, arguments);
    va_end(arguments);
    const long long number = strtoll(text, &end, hpci_starts_with(text, "0x") ? 16 : 10);
    return end == text ? fallback : number;
}

int hpci_sysfs_probe(const char *path, ...)
{
    char full[PATH_SIZE];
    va_list arguments;

    va_start(arguments, path);
    const int status = build_path(full, path, arguments);
    va_end(arguments);
    if (status < 0)
        return status;
    return faccessat(AT_FDCWD, full, F_OK, AT_EACCESS) == 0 ? 0 : -errno;
}

const char *hpci_sysfs_field(const char *text, const char *key, char *value, size_t size)
{
    value[0] = '\0';
    for (const char *line = text; *line; line = strchrnul(line, '\n'), line += *line != '\0') {
        if (!hpci_starts_with(line, key))
            continue;
        const char *rest = line + strlen(key);
        rest += strspn(rest, " \t");
        if (*rest++ != ':')
            continue;
        rest += strspn(rest, " \t");
        snprintf(value, size, "%.*s", (int)strcspn(rest, "\n"), rest);
        break;
    }
    return value;
}

static int compare_naturally(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static int read_entries(struct hpci_names *names, DIR *directory)
{
    for (const struct dirent *entry; (entry = readdir(directory));) {
        if (entry->d_name[0] == '.')
            continue;
        char *const name = strdup(entry->d_name);
        if (!name || HPCI_PUSH(names, name) != 0) {
            free(name);
            hpci_names_free(names);
            return -ENOMEM;
        }
    }
    hpci_sort(names->items, names->count, sizeof *names->items, compare_naturally);
    return 0;
}

int hpci_sysfs_list(struct hpci_names *names, const char *path, ...)
{
    char full[PATH_SIZE];
    va_list arguments;

    *names = (struct hpci_names){0};
    va_start(arguments, path);
    int status = build_path(full, path, arguments);
    va_end(arguments);
    if (status < 0)
        return status;
    DIR *const directory = opendir(full);
    if (!directory)
        return -errno;
    status = read_entries(names, directory);
    closedir(directory);
    return status;
}

const char *hpci_names_find(const struct hpci_names *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (hpci_same_name(names->items[i], name))
            return names->items[i];
    return NULL;
}

void hpci_names_free(struct hpci_names *names)
{
    HPCI_EACH(item, names)
        free(*item);
    HPCI_ARRAY_FREE(names);
}
