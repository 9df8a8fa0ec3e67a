#include "shikari/read/views/reading.h"

#include "base/file.h"
#include "cli/exit.h"
#include "cli/output.h"
#include "shikari/read/analyze/accesses.h"
#include "shikari/read/analyze/jit_names.h"
#include "shikari/read/analyze/match.h"
#include "shikari/read/decode/mix.h"
#include "shikari/store/caveats.h"
#include "shikari/store/progress.h"

#include <hpc/common.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

int reading_check_output(const struct reading *reading, const char *path)
{
    bool is_input = is_same_file(path, reading->input);
    for (int i = 0; i < reading->operand_count; i++)
        is_input |= is_same_file(path, reading->operands[i]);
    if (is_input)
        return hpci_fail(EINVAL, "writing to %s would destroy an input; give -o another name",
                         path);
    return 0;
}

int reading_open_output(struct reading *reading)
{
    if (!reading->output || strcmp(reading->output, "-") == 0) {
        reading->out = stdout;
        return 0;
    }
    char *path = must(hpci_expand_name(reading->output));
    int error = reading_check_output(reading, path);
    if (!error)
        error = cli_output_open_empty(path, &reading->out);
    free(path);
    return error;
}

int reading_add_details(const struct reading *reading, struct recording *recording)
{
    int error = reading->group ? mix_add_detail(recording, reading->group) : 0;
    for (size_t i = 0; !error && i < reading->mining.step_count; i++)
        if (reading->mining.steps[i].kind == STEP_WHERE)
            error = mix_add_detail(recording, reading->mining.steps[i].argument);
    return error;
}

static bool needs_instructions(const struct reading *reading)
{
    for (size_t i = 0; i < reading->mining.step_count; i++)
        if (reading->mining.steps[i].kind == STEP_WHERE &&
            mix_is_named(reading->mining.steps[i].argument))
            return true;
    return reading->group && mix_is_named(reading->group);
}

static bool names_absent_library(const struct step *step, const struct recording *recordings,
                                 size_t count)
{
    bool is_absent = step->kind == STEP_CHARGE_LIBRARY || step->kind == STEP_FLATTEN_LIBRARY ||
                     step->kind == STEP_FOCUS_LIBRARY;
    for (size_t i = 0; is_absent && i < count; i++) {
        bool *const matches = match_libraries(&recordings[i].catalog, step->argument);
        is_absent = !matches;
        free(matches);
    }
    return is_absent;
}

/* A library that was not recorded may be a package, which only those names have. */
void reading_choose_jit_names(const struct reading *reading, struct recording *recordings,
                              size_t count)
{
    bool is_wanted = reading->uses_jit_names;
    for (size_t i = 0; !is_wanted && i < reading->mining.step_count; i++)
        is_wanted = names_absent_library(&reading->mining.steps[i], recordings, count);
    for (size_t i = 0; is_wanted && i < count; i++)
        jit_names_apply(&recordings[i].catalog);
}

int reading_open(struct reading *reading)
{
    progress_enable(true);
    if (needs_instructions(reading))
        reading->names.without_code = false;
    int error = profile_open(&reading->recording, reading->input, &reading->names);
    if (error)
        return error;
    reading_choose_jit_names(reading, &reading->recording, 1);
    error = reading_add_details(reading, &reading->recording);
    if (!error)
        error = reading_prepare_heap(reading, &reading->recording, 0);
    if (!error && reading->ending)
        error = accesses_end_stacks(&reading->recording, reading->ending, false);
    if (!error)
        error = mining_run(&reading->recording, &reading->mining, &reading->mined);
    return error ? error : reading_open_output(reading);
}

static void warn(void *context, const char *text)
{
    (void)context;
    say("%s", text);
}

void reading_warn(const struct reading *reading)
{
    caveats_each(&reading->recording, warn, NULL);
}

bool reading_tell_damage(const struct recording *recording, const char *path)
{
    if (*recording->damage)
        say("%s %s; only the part that could be read was used",
            strcmp(path, "-") == 0 ? "standard input" : path, recording->damage);
    return *recording->damage;
}

static int close_output(struct reading *reading)
{
    if (!reading->out)
        return 0;
    bool is_file = reading->out != stdout;
    bool failed = fflush(reading->out) == EOF || ferror(reading->out);
    failed |= is_file && fclose(reading->out) == EOF;
    reading->out = NULL;
    return failed ? hpci_fail_errno("cannot write %s", is_file ? reading->output : "the output")
                  : 0;
}

int reading_close(struct reading *reading, int error)
{
    progress_enable(false);
    if (error < 0)
        say("%s", hpc_last_error());
    int closed = close_output(reading);
    if (closed < 0 && error >= 0)
        say("%s", hpc_last_error());
    bool is_damaged = reading_tell_damage(&reading->recording, reading->input);
    mined_free(&reading->mined);
    recording_free(&reading->recording);
    if (error < 0 || closed < 0)
        return EXIT_TOOL_FAILED;
    return is_damaged ? EXIT_PARTIAL : EXIT_SUCCESS;
}
