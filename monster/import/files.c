#include "monster/import/files.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/exit.h"

enum {
    MAX_FILE_BYTES = 64 << 20
};

static struct hpci_buffer read_whole(const char *path)
{
    struct hpci_buffer text = {0};
    const int fd = (int)or_die(hpci_open_regular(path));

    or_die(hpci_read_fd(fd, path, MAX_FILE_BYTES, &text));
    close(fd);
    return text;
}

char *files_read_text(const char *path)
{
    struct hpci_buffer text = read_whole(path);

    return must(hpci_buffer_take(&text));
}

json_t *files_read_json(const char *path)
{
    struct hpci_buffer text = read_whole(path);
    const char *const all = hpci_buffer_string(&text);
    const size_t mark = hpci_starts_with(all, "\xef\xbb\xbf") ? 3 : 0;
    json_error_t error;
    json_t *const json = json_loadb(all + mark, text.size - mark, 0, &error);

    hpci_buffer_free(&text);
    if (!json)
        die("%s:%d: the file is damaged or cut short (%s); fetch it again", path, error.line,
            error.text);
    return json;
}

json_t *files_read_records(const char *path, const char *key)
{
    json_t *const whole = files_read_json(path);
    json_t *const records = json_incref(json_is_array(whole) ? whole : json_object_get(whole, key));

    json_decref(whole);
    if (!json_is_array(records))
        die("%s has no list of %s; fetch it again", path, key);
    return records;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

struct file_list files_list_json(const char *folder)
{
    struct file_list list = {0};
    DIR *const directory = opendir(folder);

    if (!directory)
        die("cannot read the folder %s: %s", folder, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(directory));) {
        char *path = NULL;
        if (*entry->d_name == '.' || !hpci_name_ends_with(entry->d_name, ".json"))
            continue;
        if (asprintf(&path, "%s/%s", folder, entry->d_name) < 0)
            die_out_of_memory();
        or_die(HPCI_PUSH(&list.paths, path));
    }
    closedir(directory);
    hpci_sort(list.paths.items, list.paths.count, sizeof *list.paths.items, compare_paths);
    return list;
}

void files_free_list(struct file_list *list)
{
    HPCI_EACH(path, &list->paths)
        free(*path);
    HPCI_ARRAY_FREE(&list->paths);
}

const char *files_field(const json_t *record, const char *key)
{
    const char *const text = json_string_value(json_object_get(record, key));

    return text ? text : "";
}
