/* Plays the log of blocks through the code caches, the predictor and, now and then, the core. */
#include "simulator/model/model.h"

enum {
    TIMED_ONE_IN = 32
};

static void fetch_lines(struct model *model, uint64_t first, uint64_t last)
{
    for (uint64_t line = first; line <= last; line++) {
        if (filter_has(model->code.referenced, line))
            continue;
        const enum level level = model_fetch(model, line);
        if (model->timed)
            core_wait_for_code(&model->core, level);
    }
}

/* Returns the lines that the block covers. */
static inline uint64_t fetch(struct model *model, const struct model_block *block)
{
    const uint32_t *const filter = model->code.referenced;
    const uint64_t first = block->pc >> LINE_SHIFT;
    const uint64_t last = (block->pc + block->length - 1) >> LINE_SHIFT;

    if (!(filter_has(filter, first) & filter_has(filter, last) & (last - first < 2)))
        fetch_lines(model, first, last);
    return last - first + 1;
}

/* Returns the first miss of a later block. */
static const struct miss *run_on_core(struct model *model, const struct model_block *block,
                                      uint64_t position, const struct miss *misses)
{
    const struct miss *end = misses;

    while (end < model->misses + model->miss_count && end->position == position)
        end++;
    core_run(&model->core, block, misses, (size_t)(end - misses));
    return end;
}

/* Returns the instructions played. It is inlined so that `timed` is a constant in the loop. */
static inline __attribute__((always_inline)) uint64_t
play_blocks(struct model *model, const struct model_block *blocks, uint64_t pc, bool timed)
{
    const bool fetches = model->features & MODEL_CODE, predicts = model->features & MODEL_BRANCHES;
    const uint64_t last = model->log_room;
    const struct model_block beyond = {.pc = pc};
    const struct miss *misses = model->misses;
    const struct model_block *block = &blocks[model->log[model->log_start - 1]];
    uint64_t instructions = 0, lines = 0, path = model->predictor.path;
    uint32_t signature = block_signature(block->pc);

    for (uint64_t position = model->log_start; position-- > last;) {
        const struct model_block *const next =
            position > last ? &blocks[model->log[position - 1]] : &beyond;
        const uint32_t next_signature = block_signature(next->pc);
        const uint32_t outcome = sure_prediction(signature, next_signature);
        bool missed = false;

        instructions += block->instructions;
        if (fetches)
            lines += fetch(model, block);
        if (timed)
            misses = run_on_core(model, block, position, misses);
        path = extend_path(path, signature);
        if (predicts && !is_surely_predicted(&model->predictor, path, outcome)) {
            missed = predictor_learn(&model->predictor, block, path, outcome);
            model->counts[HPCI_SIM_BRANCH_MISSES] += missed;
        }
        if (timed && (missed || next->pc != block->pc + block->length))
            core_redirect(&model->core, missed);
        block = next;
        signature = next_signature;
    }
    model->predictor.path = path;
    model->counts[HPCI_SIM_FETCHES] += lines;
    return instructions;
}

/* A short batch, as between two system calls, says too little about the batches that follow. */
static void time_batch(struct model *model, const struct model_block *blocks, uint64_t pc)
{
    const uint64_t began = model->core.retire;
    const uint64_t instructions = play_blocks(model, blocks, pc, true);
    const uint64_t ticks = model->core.retire - began;

    model->ticks += ticks;
    model->timing_credit -= (int64_t)instructions;
    if (model->sampled_instructions >= LOG_SIZE) {
        model->sampled_ticks /= 4;
        model->sampled_instructions /= 4;
    }
    model->sampled_ticks += ticks;
    model->sampled_instructions += instructions;
}

static void estimate_batch(struct model *model, const struct model_block *blocks, uint64_t pc)
{
    const uint64_t instructions = play_blocks(model, blocks, pc, false);

    if (model->sampled_instructions)
        model->ticks += instructions * model->sampled_ticks / model->sampled_instructions;
    model->timing_credit += (int64_t)(instructions / TIMED_ONE_IN);
}

void model_play_log(struct model *model, const struct model_block *blocks, uint64_t pc)
{
    if (model->log_room == model->log_start)
        return;
    if (model->timed)
        time_batch(model, blocks, pc);
    else
        estimate_batch(model, blocks, pc);
    model->counts[HPCI_SIM_CYCLES] += model->ticks / TICKS;
    model->ticks %= TICKS;
    model->timed = model->features & MODEL_CYCLES && model->timing_credit > 0;
    model->miss_count = 0;
    /* Batches vary in length, so that the timed ones cannot keep step with a loop. */
    model->random = model->random * 6364136223846793005U + 1442695040888963407U;
    model->log_room = model->log_start = LOG_SIZE - (uint32_t)(model->random >> 56);
}
