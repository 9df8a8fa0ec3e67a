/* Sets a model up, and plays its log. */
#include "simulator/model/model.h"

#include "simulator/base/system.h"

enum {
    TIMED_AT_FIRST = 1 << 20, /* instructions */
    TIMED_ONE_IN = 16,
};

static const struct hpci_cache_geometry data_tlb = {.sets = 512, .ways = 4};
static const struct hpci_cache_geometry code_tlb = {.sets = 128, .ways = 4};

static struct cache shared_llc;

static bool wants(uint32_t counts, enum hpci_simulated_count first, enum hpci_simulated_count last)
{
    return counts & (HPCI_SIM_BIT(last + 1) - HPCI_SIM_BIT(first));
}

/* A count must not depend on which others are wanted, so the outer caches always see code too. */
uint32_t model_features(uint32_t counts)
{
    uint32_t features = 0;

    if (counts & HPCI_SIM_BIT(HPCI_SIM_CYCLES))
        features |= MODEL_CYCLES | MODEL_BRANCHES | MODEL_OUTER_CACHES | MODEL_TLB;
    if (counts & HPCI_SIM_BIT(HPCI_SIM_BRANCH_MISSES))
        features |= MODEL_BRANCHES;
    if (counts & HPCI_SIM_BIT(HPCI_SIM_LINES_WRITTEN))
        features |= MODEL_WRITE_BACKS | MODEL_OUTER_CACHES;
    if (wants(counts, HPCI_SIM_L2_LOAD_MISSES, HPCI_SIM_LLC_FETCH_MISSES) ||
        counts & HPCI_SIM_BIT(HPCI_SIM_LINES_READ))
        features |= MODEL_OUTER_CACHES;
    if (wants(counts, HPCI_SIM_LOAD_WALKS, HPCI_SIM_FETCH_WALKS))
        features |= MODEL_TLB;
    if (features & MODEL_OUTER_CACHES ||
        wants(counts, HPCI_SIM_EXTRA_LOADS, HPCI_SIM_EXTRA_STORES) ||
        wants(counts, HPCI_SIM_L1_LOAD_MISSES, HPCI_SIM_L1_STORE_MISSES) ||
        wants(counts, HPCI_SIM_LOAD_WALKS, HPCI_SIM_STORE_WALKS))
        features |= MODEL_DATA;
    if (features & MODEL_OUTER_CACHES ||
        counts & (HPCI_SIM_BIT(HPCI_SIM_FETCHES) | HPCI_SIM_BIT(HPCI_SIM_L1_FETCH_MISSES) |
                  HPCI_SIM_BIT(HPCI_SIM_FETCH_WALKS)))
        features |= MODEL_CODE;
    return features;
}

/* Takes its entries from `*memory`. */
static struct cache carve_cache(char **memory, struct hpci_cache_geometry geometry)
{
    const struct cache cache = {(uint64_t *)*memory, geometry.sets, geometry.ways};

    *memory += cache_bytes(geometry);
    return cache;
}

static bool allocate_caches(struct model *model, const struct hpci_simulation *simulation)
{
    char *memory = shared_llc.entries ? NULL : pages_new(cache_bytes(simulation->llc));

    if (memory)
        shared_llc = carve_cache(&memory, simulation->llc);
    model->memory_size = cache_bytes(simulation->l1) + cache_bytes(simulation->l1_code) +
                         cache_bytes(simulation->l2) + cache_bytes(data_tlb) +
                         cache_bytes(code_tlb) + simulation->l1.sets + simulation->l1_code.sets;
    if (!shared_llc.entries || !(model->memory = memory = pages_new(model->memory_size)))
        return false;
    model->llc = shared_llc;
    model->data.cache = carve_cache(&memory, simulation->l1);
    model->code.cache = carve_cache(&memory, simulation->l1_code);
    model->l2 = carve_cache(&memory, simulation->l2);
    model->data_tlb = carve_cache(&memory, data_tlb);
    model->code_tlb = carve_cache(&memory, code_tlb);
    model->data.hands = (uint8_t *)memory;
    model->code.hands = model->data.hands + simulation->l1.sets;
    model->log_room = model->log_start = LOG_SIZE;
    model->timing_credit = TIMED_AT_FIRST;
    return true;
}

bool model_prepare(struct model *model, const struct hpci_simulation *simulation, uint64_t *counts)
{
    const uint32_t features = model_features(simulation->counts);

    if (features && !model->memory && !allocate_caches(model, simulation))
        return false;
    model->counts = counts;
    if (features != model->features) {
        model->features = features;
        model_begin_bracket(model);
    }
    return true;
}

void model_free(struct model *model)
{
    pages_free(model->memory, model->memory_size);
}

void model_begin_bracket(struct model *model)
{
    model->timed = model->features & MODEL_CYCLES;
    if (model->timed)
        model->core.issue = model->core.retire;
}

/* Returns the lines that the block covers. */
static inline uint64_t fetch(struct model *model, const struct model_block *block, bool timed)
{
    const uint64_t first = block->pc >> LINE_SHIFT;
    const uint64_t last = (block->pc + block->length - 1) >> LINE_SHIFT;

    for (uint64_t line = first; line <= last; line++) {
        if (filter_has(model->code.referenced, line))
            continue;
        const enum level level = model_access(model, line << LINE_SHIFT,
                                              (union access){.size = 1, .kind = ACCESS_FETCH});
        if (timed)
            core_wait_for_code(&model->core, level);
    }
    return last - first + 1;
}

static inline bool is_mispredicted(struct model *model, const struct model_block *block,
                                   uint64_t next)
{
    const uint64_t end = block->pc + block->length;

    if (block->branch == BRANCH_CONDITIONAL)
        return predict_direction(&model->predictor, end, next != end);
    return block->branch == BRANCH_INDIRECT && predict_target(&model->predictor, end, next);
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
play_blocks(struct model *model, const char *base, uint64_t pc, bool timed)
{
    const bool fetches = model->features & MODEL_CODE, predicts = model->features & MODEL_BRANCHES;
    const uint64_t last = model->log_room;
    const struct miss *misses = model->misses;
    uint64_t instructions = 0, lines = 0, mispredictions = 0;

    for (uint64_t position = model->log_start; position-- > last;) {
        const struct model_block *const block = (const void *)(base + model->log[position]);
        const uint64_t next =
            position > last ? ((const struct model_block *)(base + model->log[position - 1]))->pc
                            : pc;

        instructions += block->instructions;
        if (fetches)
            lines += fetch(model, block, timed);
        if (timed)
            misses = run_on_core(model, block, position, misses);
        const bool missed = predicts && is_mispredicted(model, block, next);
        mispredictions += missed;
        if (timed && (missed || next != block->pc + block->length))
            core_redirect(&model->core, missed);
    }
    model->counts[HPCI_SIM_FETCHES] += lines;
    model->counts[HPCI_SIM_BRANCH_MISSES] += mispredictions;
    return instructions;
}

/* A short batch, as between two system calls, says too little about the batches that follow. */
static void time_batch(struct model *model, const char *base, uint64_t pc)
{
    const uint64_t began = model->core.retire;
    const uint64_t instructions = play_blocks(model, base, pc, true);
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

static void estimate_batch(struct model *model, const char *base, uint64_t pc)
{
    const uint64_t instructions = play_blocks(model, base, pc, false);

    if (model->sampled_instructions)
        model->ticks += instructions * model->sampled_ticks / model->sampled_instructions;
    model->timing_credit += (int64_t)(instructions / TIMED_ONE_IN);
}

void model_play_log(struct model *model, const char *base, uint64_t pc)
{
    if (model->log_room == model->log_start)
        return;
    if (model->timed)
        time_batch(model, base, pc);
    else
        estimate_batch(model, base, pc);
    model->counts[HPCI_SIM_CYCLES] += model->ticks / TICKS;
    model->ticks %= TICKS;
    model->timed = model->features & MODEL_CYCLES && model->timing_credit > 0;
    model->miss_count = 0;
    /* Batches vary in length, so that the timed ones cannot keep step with a loop. */
    model->random = model->random * 6364136223846793005U + 1442695040888963407U;
    model->log_room = model->log_start = LOG_SIZE - (uint32_t)(model->random >> 56);
}
