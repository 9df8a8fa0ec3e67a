/* The way of an access through the caches and the TLBs. */
#include "simulator/model/model.h"

#include "simulator/base/system.h"

enum {
    LINES_TO_A_PAGE = PAGE_BYTES / HPCI_SIM_LINE_SIZE,
    LONGEST_STRIDE = 128, /* in lines, that a prefetcher follows */
};

static inline bool walks(struct model *model, uint64_t line, enum access_kind kind)
{
    struct cache *const tlb = kind == ACCESS_FETCH ? &model->code_tlb : &model->data_tlb;
    const uint64_t page = line / LINES_TO_A_PAGE;

    if (!(model->features & MODEL_TLB) || cache_touch(tlb, page) == HIT)
        return false;
    model->counts[HPCI_SIM_LOAD_WALKS + kind]++;
    return true;
}

static enum level fill_from_llc(struct model *model, uint64_t line)
{
    const enum lookup lookup = cache_touch(model->llc, line);

    if (lookup == HIT)
        return LEVEL_LLC;
    model->counts[HPCI_SIM_LINES_READ]++;
    model->counts[HPCI_SIM_LINES_WRITTEN] += lookup == MISS_WITH_WRITE_BACK;
    return LEVEL_MEMORY;
}

static inline enum level fill(struct model *model, uint64_t line)
{
    if (!(model->features & MODEL_OUTER_CACHES) || cache_touch(&model->l2, line) == HIT)
        return LEVEL_L2;
    return fill_from_llc(model, line);
}

/* A line that has been written will reach the last level, so it is marked there at once. If that
 * level has dropped it already, it will go straight to memory. */
static void mark_dirty(struct model *model, uint64_t line)
{
    struct entry *const in_l2 = cache_find(&model->l2, cache_set_of(&model->l2, line), line);

    if (in_l2 && in_l2->state & ENTRY_DIRTY)
        return;
    if (in_l2)
        in_l2->state |= ENTRY_DIRTY;
    struct entry *const in_llc = cache_find(model->llc, cache_set_of(model->llc, line), line);
    if (in_llc)
        in_llc->state |= ENTRY_DIRTY;
    else
        model->counts[HPCI_SIM_LINES_WRITTEN]++;
}

/* Returns whether the stream has taken the same step twice. */
static bool continues(struct stream *stream, uint64_t line)
{
    const int32_t stride = (int32_t)((uint32_t)line - stream->line);
    const bool same = stride == stream->stride;

    *stream = (struct stream){(uint32_t)line, stride};
    return same && stride >= -LONGEST_STRIDE && stride <= LONGEST_STRIDE;
}

/* Prefetchers follow the stride of an instruction, and of the misses within a page. */
static void note_miss(struct model *model, uint64_t line, union access access, enum level level,
                      bool walked)
{
    const bool by_instruction = continues(&model->instruction_streams[access.pc % STREAMS], line);
    const bool by_page = continues(&model->page_streams[line / LINES_TO_A_PAGE % STREAMS], line);

    if (model->miss_count < MAX_MISSES)
        model->misses[model->miss_count++] = (struct miss){.position = (uint16_t)model->log_room,
                                                           .instruction = access.instruction,
                                                           .level = level & 3,
                                                           .walked = walked,
                                                           .prefetched = by_instruction || by_page,
                                                           .stores = access.writes};
}

static INLINED enum level access_line(struct model *model, struct l1_cache *l1, uint64_t line,
                                      union access access, bool is_noted)
{
    struct entry *entry = l1_find(l1, line);
    enum level level = LEVEL_L1;

    if (!entry) {
        entry = l1_replace(l1, line);
        level = fill(model, line);
        const bool walked = walks(model, line, access.kind);
        if (is_noted)
            note_miss(model, line, access, level, walked);
    }
    entry->state |= ENTRY_REFERENCED;
    filter_add(l1->referenced, line);
    if (access.writes && model->features & MODEL_WRITE_BACKS) {
        if (!(entry->state & ENTRY_DIRTY))
            mark_dirty(model, line);
        entry->state |= ENTRY_DIRTY;
        filter_add(l1->dirty, line);
    }
    return level;
}

static inline void count_misses(struct model *model, enum level level, enum access_kind kind)
{
    for (enum level missed = LEVEL_L1; missed < level; missed++)
        model->counts[HPCI_SIM_L1_LOAD_MISSES + ACCESS_KINDS * missed + kind]++;
}

void model_access(struct model *model, uint64_t address, union access access)
{
    const uint64_t last = (address + access.size - 1) >> LINE_SHIFT;
    enum level level = LEVEL_L1;
    uint64_t line = address >> LINE_SHIFT;

    do
        level =
            (enum level)larger(level, access_line(model, &model->data, line, access, model->timed));
    while (line++ < last);
    count_misses(model, level, access.kind);
}

enum level model_fetch(struct model *model, uint64_t line)
{
    const enum level level =
        access_line(model, &model->code, line, (union access){.kind = ACCESS_FETCH}, false);

    count_misses(model, level, ACCESS_FETCH);
    return level;
}

/* The core would see too few of these to judge them by a sample, so each is charged here. */
void model_access_range(struct model *model, uint64_t address, uint64_t size, union access access)
{
    const uint64_t first = address >> LINE_SHIFT, last = (address + size - 1) >> LINE_SHIFT;

    if (size == 0 || last < first)
        return;
    for (uint64_t line = first; line <= last; line++) {
        const enum level level = access_line(model, &model->data, line, access, false);

        count_misses(model, level, access.kind);
        model->ticks += core_streaming_ticks(level);
    }
    model->counts[HPCI_SIM_EXTRA_LOADS + access.kind] += last - first;
}

/* More than the cache holds would take long, and most of it would miss anyway. */
void model_move(struct model *model, uint64_t from, uint64_t to, uint64_t size)
{
    struct cache *const llc = model->llc;

    if (!(model->features & MODEL_OUTER_CACHES) || from == to)
        return;
    for (uint64_t i = 0; i < smaller(size >> LINE_SHIFT, (uint64_t)llc->sets * llc->ways); i++) {
        const uint64_t line = (from >> LINE_SHIFT) + i;
        struct entry *const old = cache_find(llc, cache_set_of(llc, line), line);

        if (old) {
            *old = (struct entry){0};
            cache_touch(llc, (to >> LINE_SHIFT) + i);
        }
    }
}
