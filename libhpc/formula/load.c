#include "formula/load.h"

#include "base/config_path.h"
#include "base/file.h"
#include "base/scratch.h"
#include "formula/builtin.h"
#include "formula/shortcut_file.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

int hpci_definitions_add_file(struct hpci_definitions *definitions, const char *path)
{
    struct hpci_buffer text = {0};

    if (!path || !*path)
        return 0;
    int status = hpci_read_file(path, HPCI_MAX_SHORTCUT_BYTES, &text);
    if (status < 0) {
        /* ENOENT would read as "this machine lacks the event". */
        status = hpci_fail_context(status == -ENOENT ? -EINVAL : status, "shortcut file");
    } else {
        definitions->last_layer++;
        status = hpci_shortcut_file_parse(definitions, path, hpci_buffer_string(&text), text.size);
    }
    hpci_buffer_free(&text);
    return status;
}

static int load_usual_file(struct hpci_definitions *definitions)
{
    HPCI_SCRATCH(char, path, PATH_MAX);

    if (!path)
        return -ENOMEM;
    if (!hpci_config_path(path, PATH_MAX, "", "shortcuts"))
        return 0;
    return access(path, F_OK) == 0 ? hpci_definitions_add_file(definitions, path) : 0;
}

static int parse_built_in(struct hpci_definitions *definitions)
{
    int status = 0;

    for (const struct hpci_builtin_file *file = hpci_builtin_files; file->name && !status; file++)
        status = hpci_shortcut_file_parse(definitions, file->name, file->text, strlen(file->text));
    return status;
}

/* Parsed once and then only read, because parsing takes longer than opening a counter. */
static struct hpci_definitions built_in;

static void parse_built_in_once(void)
{
    if (parse_built_in(&built_in) < 0)
        hpci_definitions_free(&built_in);
}

static int add_built_in(struct hpci_definitions *definitions)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, parse_built_in_once);
    if (!built_in.all.count)
        return parse_built_in(definitions);
    if (HPCI_RESIZE(&definitions->all, built_in.all.count) < 0)
        return hpci_fail_memory();
    memcpy(definitions->all.items, built_in.all.items,
           built_in.all.count * sizeof *built_in.all.items);
    return 0;
}

int hpci_definitions_load(struct hpci_definitions *definitions, const char *extra_file)
{
    int status = add_built_in(definitions);

    if (status == 0)
        status = load_usual_file(definitions);
    if (status == 0)
        status = hpci_definitions_add_file(definitions, secure_getenv("HPC_SHORTCUTS"));
    return status < 0 ? status : hpci_definitions_add_file(definitions, extra_file);
}
