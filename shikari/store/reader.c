#include "shikari/store/reader.h"

#include "base/error.h"
#include "shikari/store/chunk.h"
#include "shikari/store/memory.h"
#include "shikari/store/progress.h"
#include "shikari/store/tables.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void note_damage(struct recording *recording, const char *what, uint64_t offset)
{
    if (!*recording->damage)
        snprintf(recording->damage, sizeof recording->damage, "%s at byte %" PRIu64, what, offset);
}

static void note_excess(struct recording *recording, const char *excess, uint64_t offset)
{
    char what[96];
    snprintf(what, sizeof what, "goes past a limit, with %s,", excess);
    note_damage(recording, what, offset);
}

/* A chunk of an unknown kind is skipped. */
static void apply(struct recording *recording, const struct chunk *chunk, uint64_t offset)
{
    struct codec codec = {.data = chunk->payload, .size = chunk->size};
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        if (strcmp(chunk->tag, table_tag(table)) == 0)
            table_read(table, &codec, recording);
    if (codec.excess)
        note_excess(recording, codec.excess, offset);
    else if (codec.bad)
        note_damage(recording, "is damaged", offset);
}

/* Returns whether the closing chunk came. */
static bool read_chunks(struct recording *recording, struct chunk_reader *reader)
{
    struct chunk chunk;
    for (enum chunk_result result; (result = chunk_next(reader, &chunk)) != CHUNK_NO_MORE;) {
        if (result == CHUNK_TOO_LARGE)
            note_excess(recording, "a chunk of more than 16 MiB or 100 times its stored size",
                        reader->chunk_offset);
        else if (result == CHUNK_DAMAGED)
            note_damage(recording, "is damaged", reader->chunk_offset);
        else if (strcmp(chunk.tag, CHUNK_END) == 0)
            return true;
        else
            apply(recording, &chunk, reader->chunk_offset);
        progress_show("reading", recording->samples.count, "samples");
    }
    return false;
}

static int check_depth(const struct catalog *catalog, const char *name)
{
    uint32_t *depths = NEW_ARRAY(uint32_t, catalog->stacks.count);
    bool too_deep = false;
    for (uint32_t i = 1; i < catalog->stacks.count; i++) {
        depths[i] = depths[catalog->stacks.items[i].caller] + 1;
        too_deep |= depths[i] > CATALOG_MAX_DEPTH;
    }
    free(depths);
    if (too_deep)
        return hpci_fail(E2BIG,
                         "%s has a stack of over %d frames, which shikari never writes; "
                         "record again",
                         name, CATALOG_MAX_DEPTH);
    return 0;
}

int recording_check_totals(const struct recording *recording, const char *name)
{
    for (uint32_t weight = 0; weight < recording->weight_count; weight++) {
        int64_t total = 0;
        for (uint32_t i = 0; i < recording->samples.count; i++)
            if (__builtin_add_overflow(total, recording_weight(recording, i, weight), &total))
                return hpci_fail(EOVERFLOW,
                                 "a weight in %s adds up to 2^63 or more; "
                                 "record or merge less",
                                 name);
    }
    return 0;
}

static int read_and_check(struct recording *recording, struct chunk_reader *reader,
                          const char *name)
{
    if (!read_chunks(recording, reader))
        note_damage(recording, ferror(reader->file) ? "cannot be read" : "is cut short",
                    reader->offset);
    else if (fgetc(reader->file) != EOF)
        note_damage(recording, "goes on past its end (`shikari merge` joins recordings)",
                    reader->offset);
    progress_clear();
    int error = check_depth(&recording->catalog, name);
    return error ? error : recording_check_totals(recording, name);
}

int recording_read(struct recording *recording, FILE *file, const char *name)
{
    struct chunk_reader reader = {.file = file};
    recording_init(recording);
    int error = chunk_reader_start(&reader, name);
    if (!error)
        error = read_and_check(recording, &reader, name);
    chunk_reader_free(&reader);
    if (error)
        recording_free(recording);
    return error;
}

static int refuse_path(const char *path, int error)
{
    const char *cure = "";
    if (error == ENOENT && strcmp(path, "shikari.data") == 0 && access("perf.data", F_OK) == 0)
        cure = "; to read the perf.data that is here, give -i perf.data";
    else if (error == ENOENT)
        cure = "; make a recording with `shikari record -- COMMAND`, or name another file";
    else if (error == EACCES)
        cure = "; only the user who made a recording may read it, so use sudo, or chown the file";
    return hpci_fail(error, "cannot open %s: %s%s", path, strerror(error), cure);
}

FILE *recording_open_path(const char *path)
{
    if (strcmp(path, "-") != 0) {
        FILE *file = fopen(path, "re");
        if (!file)
            refuse_path(path, errno);
        return file;
    }
    if (!isatty(STDIN_FILENO))
        return stdin;
    hpci_fail(EINVAL, "standard input is a terminal; pipe a recording into it");
    return NULL;
}

bool recording_is_foreign(FILE *file)
{
    int first = ungetc(getc(file), file);
    return first != EOF && first != FILE_FIRST_BYTE;
}
