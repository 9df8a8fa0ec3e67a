#include "shikari/record/waits/interrupts.h"

#include "base/text.h"
#include "cli/exit.h"
#include "shikari/symbols/contents.h"

enum clue {
    CLUE_NONE,
    CLUE_TIMER,
    CLUE_DISK,
    CLUE_RECEIVES,
    CLUE_SENDS,
    CLUE_ENTRY, /* of an interrupt: the frames beyond it are of whatever happened to run */
};

static enum clue clue_in_function(const char *name)
{
    static const struct {
        const char *prefix;
        enum clue clue;
    } functions[] = {
        {"hrtimer_wakeup", CLUE_TIMER},
        {"hrtimer_interrupt", CLUE_TIMER},
        {"hrtimer_run_", CLUE_TIMER},
        {"__hrtimer_run_queues", CLUE_TIMER},
        {"call_timer_fn", CLUE_TIMER},
        {"run_timer_softirq", CLUE_TIMER},
        {"blk_", CLUE_DISK},
        {"bio_endio", CLUE_DISK},
        {"net_rx_action", CLUE_RECEIVES},
        {"__dev_queue_xmit", CLUE_SENDS},
        {"ip_finish_output2", CLUE_SENDS},
        {"ip6_finish_output2", CLUE_SENDS},
        {"asm_", CLUE_ENTRY},
        {"irq_exit", CLUE_ENTRY},
        {"__irq_exit", CLUE_ENTRY},
        {"el1_", CLUE_ENTRY},
        {"el1h_", CLUE_ENTRY},
    };

    for (size_t i = 0; i < HPCI_COUNT_OF(functions); i++)
        if (hpci_starts_with(name, functions[i].prefix))
            return functions[i].clue;
    return CLUE_NONE;
}

static enum clue clue_at(struct interrupts *interrupts, uint64_t address)
{
    uint64_t *known = must(hpci_map_slot(&interrupts->clues, address));

    if (!*known) {
        const struct symbol *symbol =
            symbol_table_find(binary_symbols(interrupts->kernel), address);
        *known = 1 + (symbol && symbol->name ? clue_in_function(symbol->name) : CLUE_NONE);
    }
    return (enum clue)(*known - 1);
}

const char *interrupts_name(struct interrupts *interrupts, const struct hpc_sample *sample)
{
    bool receives = false;

    for (size_t i = 1; i < sample->kernel_depth; i++) {
        const enum clue clue = clue_at(interrupts, sample->kernel_chain[i] - 1);
        if (clue == CLUE_ENTRY)
            break;
        if (receives && clue == CLUE_SENDS)
            return NULL;
        if (!receives && (clue == CLUE_TIMER || clue == CLUE_DISK))
            return clue == CLUE_TIMER ? "[timer]" : "[disk]";
        receives |= clue == CLUE_RECEIVES;
    }
    return receives ? "[network]" : "[interrupt]";
}

void interrupts_free(struct interrupts *interrupts)
{
    hpci_map_free(&interrupts->clues);
}
