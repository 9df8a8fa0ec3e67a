#include "shikari/read/analyze/mining.h"

#include "base/array.h"
#include "base/error.h"
#include "shikari/read/analyze/forest.h"
#include "shikari/read/analyze/keys.h"
#include "shikari/read/analyze/match.h"
#include "shikari/read/analyze/steps.h"
#include "shikari/store/memory.h"
#include "shikari/store/progress.h"

static const struct {
    const char *name;
    step_fn *run;
    bool takes_argument;
} kinds[STEP_KIND_COUNT] = {
    [STEP_CHARGE] = {"charge", step_charge, true},
    [STEP_CHARGE_LIBRARY] = {"charge-library", step_charge_library, true},
    [STEP_CHARGE_SYSTEM] = {"charge-system", step_charge_system, false},
    [STEP_CHARGE_NO_DEBUG] = {"charge-no-debug", step_charge_no_debug, false},
    [STEP_CHARGE_INLINED] = {"charge-inlined", step_charge_inlined, false},
    [STEP_CHARGE_NATIVE] = {"charge-native", step_charge_native, false},
    [STEP_FLATTEN_LIBRARY] = {"flatten-library", step_flatten_library, true},
    [STEP_FOCUS] = {"focus", step_focus, true},
    [STEP_FOCUS_LIBRARY] = {"focus-library", step_focus_library, true},
    [STEP_KEEP] = {"keep", step_keep, true},
    [STEP_DROP] = {"drop", step_drop, true},
    [STEP_COLLAPSE_RECURSION] = {"collapse-recursion", step_collapse_recursion, false},
    [STEP_TRIM] = {"trim", step_trim, true},
    [STEP_FOLD_CHAINS] = {"fold-chains", step_fold_chains, false},
    [STEP_PROCESS] = {"process", step_process, true},
    [STEP_THREAD] = {"thread", step_thread, true},
    [STEP_CPU] = {"cpu", step_cpu, true},
    [STEP_TIME] = {"time", step_time, true},
    [STEP_LABEL] = {"label", step_label, true},
    [STEP_SINCE] = {"since", step_since, true},
    [STEP_UNTIL] = {"until", step_until, true},
    [STEP_HOST] = {"host", step_host, true},
    [STEP_RANK] = {"rank", step_rank, true},
    [STEP_WHERE] = {"where", step_where, true},
    [STEP_REGION] = {"region", step_region, true},
};

const char *mining_step_name(enum step_kind kind)
{
    return kinds[kind].name;
}

bool mining_step_takes_argument(enum step_kind kind)
{
    return kinds[kind].takes_argument;
}

int mining_add(struct mining *mining, enum step_kind kind, const char *argument)
{
    if (mining->step_count == MINING_MAX_STEPS)
        return hpci_fail(E2BIG, "there are more than %d mining steps; join some with patterns",
                         MINING_MAX_STEPS);
    mining->steps[mining->step_count++] = (struct step){kind, argument};
    return 0;
}

static int choose_weight(struct mined *mined, const char *name)
{
    const struct recording *recording = mined->recording;
    const char *names[RECORDING_MAX_WEIGHTS];
    for (uint32_t i = 0; i < recording->weight_count; i++)
        names[i] = catalog_text(mined->catalog, recording->weights[i].name);
    mined->weight = name ? recording_find_weight(recording, name) : recording->default_weight;
    if (mined->weight >= recording->weight_count)
        return match_refuse(names, recording->weight_count, name, "weight");
    mined->weight_name = names[mined->weight];
    mined->weight_unit = catalog_text(mined->catalog, recording->weights[mined->weight].unit);
    return 0;
}

static bool has_any(const struct recording *recording, uint32_t sample, uint64_t weights)
{
    for (; weights; weights &= weights - 1)
        if (recording_weight(recording, sample, (uint32_t)__builtin_ctzll(weights)))
            return true;
    return false;
}

static void take_all_samples(struct mined *mined, bool keeps_all_weights)
{
    uint64_t others = keeps_all_weights ? UINT64_MAX >> (64 - mined->recording->weight_count)
                                        : formulas_needed_weights(&mined->formulas);
    mined->samples = NEW_ARRAY(uint32_t, mined->recording->samples.count);
    for (uint32_t i = 0; i < mined->recording->samples.count; i++) {
        uint64_t weight = mined_weight_of(mined, i);
        if (weight || has_any(mined->recording, i, others))
            mined->samples[mined->sample_count++] = i;
        mined->total_read += weight;
    }
}

static int compare_times(const void *left, const void *right, void *context)
{
    const struct sample *samples = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = HPCI_COMPARE(samples[a].time, samples[b].time);
    return order ? order : HPCI_COMPARE(a, b);
}

static void sort_by_time(struct mined *mined)
{
    struct sample *all = mined->recording->samples.items;
    for (uint32_t i = 1; i < mined->sample_count; i++)
        if (all[mined->samples[i - 1]].time > all[mined->samples[i]].time) {
            progress_show("sorting", mined->sample_count, "samples");
            qsort_r(mined->samples, mined->sample_count, sizeof(uint32_t), compare_times, all);
            return;
        }
}

/* Whether a step keeps only what it matches. */
static bool is_choice(enum step_kind kind)
{
    return kind == STEP_FOCUS || kind == STEP_FOCUS_LIBRARY || kind == STEP_KEEP ||
           kind >= STEP_PROCESS;
}

static int run_steps(struct mined *mined, const struct mining *mining)
{
    for (size_t i = 0; i < mining->step_count; i++) {
        const struct step *step = &mining->steps[i];
        progress_show("mining", mined->sample_count, "samples");
        int error = kinds[step->kind].run(mined, step->argument);
        mined->unmatched[i] = error == -ENOENT && mining->tolerant;
        if (error && !mined->unmatched[i])
            return hpci_fail_context(error, "--%s", kinds[step->kind].name);
        if (error && is_choice(step->kind))
            mined->sample_count = 0;
    }
    return 0;
}

int mining_run(const struct recording *recording, const struct mining *mining, struct mined *mined)
{
    *mined = (struct mined){.recording = recording, .catalog = &recording->catalog};
    int error = choose_weight(mined, mining->weight);
    if (!error && mining->side_by_side)
        error = formulas_init(&mined->formulas, recording, mining->formulas, mining->formula_count);
    if (error)
        return error;
    mined->function_of_site = first_function_of_each_site(mined->catalog);
    take_all_samples(mined, mining->keeps_all_weights);
    forest_grow(mined);
    error = run_steps(mined, mining);
    if (error) {
        mined_free(mined);
    } else {
        forest_tidy(mined);
        sort_by_time(mined);
    }
    progress_clear();
    return error;
}

void mined_free(struct mined *mined)
{
    formulas_free(&mined->formulas);
    free(mined->sums);
    free(mined->nodes);
    free(mined->self);
    free(mined->function_of_site);
    free(mined->samples);
    free(mined->node_of_stack);
    free(mined->kept_threads);
    free(mined->kept_times);
    *mined = (struct mined){0};
}
