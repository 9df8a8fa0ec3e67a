#include "shikari/store/merge.h"
#include "base/file.h"
#include "cli/exit.h"
#include "shikari/commands/commands.h"
#include "shikari/read/views/amount.h"
#include "shikari/read/views/prose.h"
#include "shikari/read/views/reading.h"
#include "shikari/store/progress.h"

#include <limits.h>
#include <stdlib.h>

static const char help[] =
    "  mpirun -np 4 shikari record -o rank%r.data -- ./solver\n"
    "  shikari merge rank*.data -o all.data\n"
    "  shikari report -i all.data --by rank\n"
    "\n"
    "Usage: shikari merge FILE... -o FILE\n"
    "Adds recordings of the same event. Each keeps its host and rank, so the result\n"
    "can be split again with --by host, --by rank, --host NAME and --rank LIST.\n"
    "  --debug-dir DIR, --sysroot DIR, --debuginfod  look there for missing names\n";

static int check_request(const struct reading *reading)
{
    if (!reading->operand_count || !reading->output)
        return hpci_fail(EINVAL, "merge needs recordings and an output: "
                                 "`shikari merge FILE... -o FILE`");
    if (reading->mining.step_count || reading->mining.weight || reading->mining.moment_count)
        return hpci_fail(EINVAL, "merge keeps everything; give mining options and --weight to the "
                                 "command that reads the result");
    return 0;
}

static int add_file(struct merge *merge, const struct reading *reading, const char *path,
                    bool *is_partial)
{
    struct recording recording;
    int error = profile_open(&recording, path, &reading->names);
    if (error)
        return error;
    if (reading_tell_damage(&recording, path)) {
        char note[PATH_MAX];
        snprintf(note, sizeof note, "%s was merged in part only: it %s.", path, recording.damage);
        recording_add_note(&recording, note);
        *is_partial = true;
    }
    error = merge_recording(merge, &recording, path);
    recording_free(&recording);
    return error;
}

static int merge_files(const struct reading *reading, const char *output, bool *is_partial)
{
    int error = reading_check_output(reading, output);
    if (error)
        return error;
    struct merge merge = {.writer = writer_open(output)};
    if (!merge.writer)
        return -EIO;
    for (int i = 0; i < reading->operand_count && !error; i++)
        error = add_file(&merge, reading, reading->operands[i], is_partial);
    if (!error)
        error = writer_finish(merge.writer);
    if (error)
        writer_discard(merge.writer);
    else
        say("merged %u %s into %s (%s)", merge.origin_count,
            plural(merge.origin_count, "recording", "recordings"), output,
            amount_of(writer_size(merge.writer), "bytes").text);
    writer_free(merge.writer);
    return error;
}

int shikari_merge(int argc, char **argv)
{
    const struct reading_command command = {
        .name = "merge", .help = help, .max_operands = INT_MAX, .does_not_mine = true};
    struct reading reading;
    int status = reading_parse(&reading, &command, argc, argv);
    if (status != READING_GO_ON)
        return status;
    bool is_partial = false;
    int error = reading_take_only_operands(&reading);
    if (!error)
        error = check_request(&reading);
    if (!error) {
        char *output = must(hpci_expand_name(reading.output));
        progress_enable(true);
        error = merge_files(&reading, output, &is_partial);
        free(output);
    }
    status = reading_close(&reading, error);
    return !status && is_partial ? EXIT_PARTIAL : status;
}
