#include "shikari/symbols/notes.h"

#include "base/text.h"
#include "shikari/store/memory.h"
#include "shikari/symbols/c_library.h"

#include <stdlib.h>
#include <string.h>

#define MOSTLY_UNNAMED "Most samples are in functions that have no names"

enum {
    HAS_NAMES = 1,
    HAS_LINES = 2,
};

/* What follows "PATH has no " in a note on that binary, or NULL for any other note. */
static const char *lack_in(const char *note, const struct catalog *catalog, uint32_t binary)
{
    static const char middle[] = " has no ";
    const char *path = catalog_text(catalog, catalog->binaries.items[binary].path);
    if (!hpci_starts_with(note, path) || !hpci_starts_with(note + strlen(path), middle))
        return NULL;
    return note + strlen(path) + strlen(middle);
}

static const struct function *function_of(const struct catalog *catalog, const struct frame *frame)
{
    return &catalog->functions.items[catalog->sites.items[frame->first_site].function];
}

static uint8_t *list_what_binaries_have(const struct catalog *catalog)
{
    uint8_t *has = NEW_ARRAY(uint8_t, catalog->binaries.count);
    HPCI_EACH(frame, &catalog->frames) {
        if (!(function_of(catalog, frame)->flags & FUNCTION_UNNAMED))
            has[frame->binary] |= HAS_NAMES;
        if (catalog->sites.items[frame->first_site].line)
            has[frame->binary] |= HAS_LINES;
    }
    return has;
}

/* Several builds may have had one path, and the note holds while it is true of any. */
static bool is_outdated(const char *note, const struct catalog *catalog, const uint8_t *has)
{
    bool is_mended = false;
    for (uint32_t i = 0; strstr(note, " has no ") && i < catalog->binaries.count; i++) {
        const char *lack = lack_in(note, catalog, i);
        if (!lack)
            continue;
        is_mended = (hpci_starts_with(lack, "names,") && (has[i] & HAS_NAMES)) ||
                    (!hpci_starts_with(lack, "inlined") && (has[i] & HAS_LINES));
        if (!is_mended)
            return false;
    }
    return is_mended || hpci_starts_with(note, MOSTLY_UNNAMED);
}

static void drop_outdated(struct recording *recording)
{
    uint8_t *has = list_what_binaries_have(&recording->catalog);
    uint32_t kept = 0;
    HPCI_EACH(note, &recording->notes)
        if (!is_outdated(catalog_text(&recording->catalog, *note), &recording->catalog, has))
            recording->notes.items[kept++] = *note;
    recording->notes.count = kept;
    free(has);
}

enum role {
    ROLE_OWN,
    ROLE_SYSTEM, /* where it has a name, it counts for its caller */
    ROLE_LOADER, /* it fills every short recording, and nobody wants its names for that */
};

static enum role role_of(const struct catalog *catalog, const struct image *image)
{
    const char *path = catalog_text(catalog, image->path);
    if (image->kind == IMAGE_KERNEL || image->kind == IMAGE_VDSO || is_c_library(path))
        return ROLE_SYSTEM;
    const char *name = hpci_base_name(path);
    return hpci_starts_with(name, "ld-linux") || hpci_starts_with(name, "ld-2.") ? ROLE_LOADER
                                                                                 : ROLE_OWN;
}

/* For each stack, the stripped binary in which it ends, or BINARY_NONE. */
static uint32_t *list_stripped_ends(const struct catalog *catalog)
{
    enum role *roles = NEW_ARRAY(enum role, catalog->binaries.count);
    for (uint32_t i = 0; i < catalog->binaries.count; i++)
        roles[i] = role_of(catalog, &catalog->binaries.items[i]);
    uint32_t *ends = NEW_ARRAY(uint32_t, catalog->stacks.count);
    for (uint32_t i = 1; i < catalog->stacks.count; i++) {
        const struct frame *frame = &catalog->frames.items[catalog->stacks.items[i].frame];
        if (catalog->binaries.items[frame->binary].kind == IMAGE_FILE &&
            roles[frame->binary] != ROLE_LOADER &&
            (function_of(catalog, frame)->flags & FUNCTION_UNNAMED))
            ends[i] = frame->binary;
        else if (roles[frame->binary] == ROLE_SYSTEM)
            ends[i] = ends[catalog->stacks.items[i].caller];
    }
    free(roles);
    return ends;
}

/* The stripped binary with the most samples, if all of them together have over half. */
static uint32_t find_most_unnamed(const struct recording *recording)
{
    const struct catalog *catalog = &recording->catalog;
    uint32_t *ends = list_stripped_ends(catalog);
    uint64_t *counts = NEW_ARRAY(uint64_t, catalog->binaries.count);
    for (uint32_t i = 0; i < recording->samples.count; i++)
        counts[ends[recording->samples.items[i].stack]] +=
            recording_weight(recording, i, WEIGHT_SAMPLES);
    uint64_t unnamed = 0;
    uint32_t most = BINARY_NONE;
    for (uint32_t i = BINARY_NONE + 1; i < catalog->binaries.count; i++) {
        unnamed += counts[i];
        if (most == BINARY_NONE || counts[i] > counts[most])
            most = i;
    }
    bool is_most = unnamed > counts[BINARY_NONE];
    free(counts);
    free(ends);
    return is_most ? most : BINARY_NONE;
}

static bool has_note_on(const struct recording *recording, uint32_t binary)
{
    HPCI_EACH(note, &recording->notes)
        if (lack_in(catalog_text(&recording->catalog, *note), &recording->catalog, binary))
            return true;
    return false;
}

void notes_update(struct recording *recording)
{
    const struct catalog *catalog = &recording->catalog;
    drop_outdated(recording);
    uint32_t binary = find_most_unnamed(recording);
    if (binary == BINARY_NONE || has_note_on(recording, binary))
        return;
    struct hpci_buffer note = {0};
    hpci_buffer_printf(&note,
                       MOSTLY_UNNAMED
                       ", chiefly in %s, which is stripped; get its debug file or an "
                       "unstripped copy and report with --debug-dir DIR, or use --debuginfod.",
                       hpci_base_name(catalog_text(catalog, catalog->binaries.items[binary].path)));
    recording_add_note(recording, hpci_buffer_string(&note));
    hpci_buffer_free(&note);
}
