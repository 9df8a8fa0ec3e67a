#include "shikari/read/analyze/profile.h"

#include "base/buffer.h"
#include "shikari/import/import.h"
#include "shikari/import/sizes.h"
#include "shikari/read/analyze/waits.h"
#include "shikari/store/progress.h"
#include "shikari/store/reader.h"
#include "shikari/symbols/naming.h"
#include "shikari/symbols/notes.h"

#include <inttypes.h>

static void add_note(void *recording, const char *sentence)
{
    recording_add_note(recording, sentence);
}

static void show_progress(void *context, size_t done, size_t count)
{
    (void)context, (void)count;
    progress_show("naming", done, "addresses");
}

static void name_from_binaries(struct recording *recording, struct binaries *binaries,
                               const struct profile_options *options)
{
    const struct naming_options naming = {
        .again = options->debug_dir || options->sysroot || options->debuginfod,
        .without_code = options->without_code,
        .warn = add_note,
        .progress = show_progress,
        .context = recording,
    };
    naming_run(&recording->catalog, binaries, &naming);
    progress_clear();
}

void profile_name_the_rest(struct catalog *catalog)
{
    struct hpci_buffer name = {0};
    for (uint32_t i = 0; i < catalog->frames.count; i++) {
        const struct frame frame = catalog->frames.items[i];
        if (frame.site_count)
            continue;
        hpci_buffer_truncate(&name, 0);
        hpci_buffer_printf(&name, "%s+0x%" PRIx64, catalog_library(catalog, frame.binary),
                           frame.address);
        const struct function function = {
            .binary = frame.binary,
            .name = catalog_add_text(catalog, hpci_buffer_string(&name)),
            .flags = FUNCTION_UNNAMED,
        };
        const struct site site = {.function = catalog_add_function(catalog, &function)};
        catalog_name_frame(catalog, i, &site, 1);
    }
    hpci_buffer_free(&name);
}

static int read_path(struct recording *recording, const char *path, struct binaries *binaries)
{
    FILE *file = recording_open_path(path);
    if (!file)
        return -errno;
    const char *name = file == stdin ? "standard input" : path;
    int error = recording_is_foreign(file) ? import_read(recording, file, name, binaries)
                                           : recording_read(recording, file, name);
    if (file != stdin)
        fclose(file);
    return error;
}

int profile_open(struct recording *recording, const char *path,
                 const struct profile_options *options)
{
    static const struct profile_options defaults;
    options = options ? options : &defaults;
    *recording = (struct recording){0};
    struct binaries *binaries = binaries_new(&(struct binary_search){
        .debug_dirs = &options->debug_dir,
        .debug_dir_count = options->debug_dir ? 1 : 0,
        .sysroot = options->sysroot,
        .debuginfod = options->debuginfod,
    });
    if (!binaries)
        return errno ? -errno : -EINVAL;
    int error = (options->of_sizes ? sizes_read : read_path)(recording, path, binaries);
    if (!error && !options->of_sizes) {
        name_from_binaries(recording, binaries, options);
        profile_name_the_rest(&recording->catalog);
        notes_update(recording);
        waits_complete_wakers(recording);
    }
    binaries_free(binaries);
    return error;
}
