/* Mining, views and writing, on whatever a reader has accepted. */
#ifndef TESTS_FUZZ_USE_RECORDING_H
#define TESTS_FUZZ_USE_RECORDING_H

#include "shikari/read/analyze/difference.h"
#include "shikari/read/analyze/heap_moment.h"
#include "shikari/read/analyze/mining.h"
#include "shikari/read/analyze/profile.h"
#include "shikari/read/views/summary.h"
#include "shikari/read/views/view.h"
#include "shikari/store/merge.h"

#include <fcntl.h>

static void show(const struct mined *mined, enum format format, FILE *out)
{
    view_fn *const views[] = {view_tree,  view_heavy,  view_hot_path, view_log,
                              view_marks, view_series, view_info};
    size_t count = HPCI_COUNT_OF(views), groups = GROUP_DETAIL + mined->recording->detail_count;
    for (size_t i = 0; i < count + groups; i++) {
        struct view view = {.mined = mined, .out = {.format = format, .file = out}, .max_rows = 20};
        view.group = i < count ? GROUP_FUNCTION : (enum group)(i - count);
        (i < count ? views[i] : view_flat)(&view);
        view_end(&view);
    }
    summary_print_heading(mined, out);
    summary_print_overview(mined, out);
    summary_print_warnings(mined->recording, out);
}

static void mine(const struct recording *recording, size_t choice, FILE *out)
{
    static const char *const arguments[] = {"*", "1", "0-1s", "*=*"};
    const struct mining mining = {
        .steps = {{choice % STEP_KIND_COUNT, arguments[choice / STEP_KIND_COUNT % 4]}},
        .step_count = 1,
        .side_by_side = true,
        .formulas = {"samples,twice=2*samples"},
        .formula_count = choice % 5 == 0,
    };
    struct mined mined;
    if (mining_run(recording, &mining, &mined) < 0)
        return;
    show(&mined, FORMAT_TABLE + choice % 3, out);
    struct difference difference;
    difference_build((const struct mined *[]){&mined, &mined}, choice % 2, &difference);
    for (uint32_t i = 0; i < difference.count; i++)
        if (change_size(&difference.rows[i].self) || change_size(&difference.rows[i].total))
            abort();
    difference_free(&difference);
    mined_free(&mined);
}

/* Whatever can be read can be written again. */
static void rewrite(const struct recording *recording)
{
    struct merge merge = {.writer =
                              writer_open_fd(open("/dev/null", O_WRONLY | O_CLOEXEC), "nowhere")};
    if (merge_recording(&merge, recording, "input") < 0 || writer_finish(merge.writer) < 0)
        abort();
    writer_free(merge.writer);
}

/* Frees the recording. `choice` picks the step of mining and the format. */
static void use_recording(struct recording *recording, size_t choice)
{
    FILE *out = fopen("/dev/null", "we");
    profile_name_the_rest(&recording->catalog);
    mine(recording, choice, out);
    rewrite(recording);
    if (heap_moment_apply(recording, choice % 2 ? "*" : "1ms") == 0)
        mine(recording, choice, out);
    recording_free(recording);
    fclose(out);
}

#endif
