/* Arm's telemetry specifications. Each file says which core and revision it is for. */
#include <string.h>

#include "base/number.h"
#include "cli/exit.h"
#include "monster/import/expression.h"
#include "monster/import/files.h"
#include "monster/import/formats.h"

static unsigned number_field(const json_t *record, const char *key)
{
    const json_t *const field = json_object_get(record, key);

    return json_is_integer(field) ? (unsigned)json_integer_value(field)
                                  : (unsigned)strtoul(files_field(record, key), NULL, 0);
}

/* The file's revision, or -1 if it is for another core. */
static int revision_of(const json_t *file, const struct arm_id *core)
{
    const json_t *const product = json_object_get(file, "product_configuration");

    if (!product || number_field(product, "implementer") != core->implementer ||
        number_field(product, "part_num") != core->part)
        return -1;
    return (int)((16 * number_field(product, "major_revision") +
                  number_field(product, "minor_revision")) &
                 0xff);
}

/* The latest that is not after the core's revision is best; failing that, the earliest. */
static int distance(int revision, int wanted)
{
    return revision <= wanted ? wanted - revision : 0x100 + revision;
}

static json_t *choose_file(const struct import *import, const char *folder,
                           const struct arm_id *core)
{
    struct file_list files = files_list_json(folder);
    json_t *best = NULL;

    HPCI_EACH(path, &files.paths) {
        json_t *const file = files_read_json(*path);
        const int revision = revision_of(file, core);
        if (revision >= 0 && best && core->revision < 0)
            die("the metrics of %s depend on its revision; give the whole id, as `monster info` "
                "shows it",
                import->cpu);
        const bool better =
            revision >= 0 && (!best || distance(revision, core->revision) <
                                           distance(revision_of(best, core), core->revision));
        json_decref(better ? best : file);
        best = better ? file : best;
    }
    files_free_list(&files);
    return best;
}

static void import_event(struct import *import, const char *name, const json_t *record)
{
    uint64_t code = 0;
    const bool has_code = hpci_parse_u64(files_field(record, "code"), &code) == 0;

    import_add_event(import,
                     (struct import_event){
                         .name = name,
                         .pmu = "cpu",
                         .terms = import_text(import, "event=0x%llx", (unsigned long long)code),
                         .description = files_field(record, "title"),
                         .problem = has_code ? NULL : "its code is not a number",
                     });
}

static int write_event(void *import, const char *name, struct hpci_buffer *out)
{
    return import_write_use(import, &(struct import_use){name, NULL, "", "", false}, out);
}

static void join_sets(struct import *import, const char *name, json_t *groups)
{
    const char *key = NULL;
    json_t *group = NULL;

    json_object_foreach(groups, key, group) {
        const json_t *const members = json_object_get(group, "metrics");
        for (size_t i = 0; i < json_array_size(members); i++) {
            const char *const member = json_string_value(json_array_get(members, i));
            if (member && strcmp(member, name) == 0)
                import_join_sets(import, key, "");
        }
    }
}

static void import_metric(struct import *import, const char *name, const json_t *record)
{
    struct import_metric metric = {
        .name = name,
        .unit = files_field(record, "units"),
        .description = files_field(record, "description"),
    };

    import_convert(import, &metric, files_field(record, "formula"),
                   &(struct expression_names){write_event, import});
    import_add_metric(import, metric);
}

void telemetry_import(struct import *import, const char *folder)
{
    struct arm_id core;
    json_t *const file =
        mapfile_arm_id(import->cpu, &core) ? choose_file(import, folder, &core) : NULL;
    const char *name = NULL;
    json_t *record = NULL;

    if (!file)
        die("%s has no mapfile.csv, and no telemetry file for the CPU %s; name the top folder of "
            "Intel's perfmon, Linux's tools/perf/pmu-events/arch, or the folder with Arm's files",
            folder, import->cpu);
    json_object_foreach(json_object_get(file, "events"), name, record)
        import_event(import, name, record);
    json_object_foreach(json_object_get(file, "metrics"), name, record) {
        import_metric(import, name, record);
        join_sets(import, name, json_object_get(json_object_get(file, "groups"), "metrics"));
    }
    json_decref(file);
}
