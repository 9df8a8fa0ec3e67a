#include "shikari/read/analyze/profile.h"

#include "base/buffer.h"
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

static bool has_unnamed_frames(const struct catalog *catalog)
{
    for (uint32_t i = 0; i < catalog->frames.count; i++)
        if (!catalog->frames.items[i].site_count)
            return true;
    return false;
}

static int name_from_binaries(struct recording *recording, const struct profile_options *options)
{
    const struct naming_options naming = {
        .again = options->debug_dir || options->sysroot || options->debuginfod,
        .warn = add_note,
        .progress = show_progress,
        .context = recording,
    };
    if (!naming.again && !has_unnamed_frames(&recording->catalog))
        return 0;
    struct binaries *binaries = binaries_new(&(struct binary_search){
        .debug_dirs = &options->debug_dir,
        .debug_dir_count = options->debug_dir ? 1 : 0,
        .sysroot = options->sysroot,
        .debuginfod = options->debuginfod,
    });
    if (!binaries)
        return errno ? -errno : -EINVAL;
    naming_run(&recording->catalog, binaries, &naming);
    binaries_free(binaries);
    progress_clear();
    return 0;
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

int profile_open(struct recording *recording, const char *path,
                 const struct profile_options *options)
{
    static const struct profile_options defaults;
    int error = recording_read_path(recording, path);
    if (error)
        return error;
    error = name_from_binaries(recording, options ? options : &defaults);
    if (error) {
        recording_free(recording);
        return error;
    }
    profile_name_the_rest(&recording->catalog);
    notes_update(recording);
    return 0;
}
