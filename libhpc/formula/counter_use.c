#include "formula/counter_use.h"

#include "machine/privilege.h"

enum {
    /* Later Intel cores have eight, but many of their events fit only the first four. */
    INTEL_COUNTERS = 4,
    AMD_FLOPS_EVENT = 0x03,
    ARM_CYCLES_EVENT = 0x11,
};

/* The watchdog sits on the cycle counter where there is one. */
struct hpci_counter_use hpci_counter_use_new(struct hpci_host *host)
{
    const char *const id = hpci_host_identity(host)->id;
    const bool watchdog = hpci_watchdog_is_on();
    struct hpci_counter_use use = {
        .intel = hpci_identity_matches(id, "intel"),
        .amd = hpci_identity_matches(id, "amd") || hpci_identity_matches(id, "hygon"),
        .arm = hpci_identity_matches(id, "arm"),
    };

    use.capacity = use.amd || use.arm ? HPCI_MOST_GENERAL_COUNTERS : INTEL_COUNTERS;
    use.general = use.amd && watchdog;
    use.cycles_taken = watchdog || !(use.intel || use.arm);
    use.instructions_taken = !use.intel;
    return use;
}

void hpci_counter_use_add(struct hpci_counter_use *use, const struct hpci_encoding *encoding)
{
    const bool generic = encoding->attr.type == PERF_TYPE_HARDWARE;
    const bool raw = !generic && encoding->attr.type != PERF_TYPE_HW_CACHE;
    const uint32_t code = (uint32_t)encoding->attr.config;
    const bool cycles = (generic && code == PERF_COUNT_HW_CPU_CYCLES) ||
                        (raw && use->arm && code == ARM_CYCLES_EVENT);

    if (cycles && !use->cycles_taken)
        use->cycles_taken = true;
    else if (generic && code == PERF_COUNT_HW_INSTRUCTIONS && !use->instructions_taken)
        use->instructions_taken = true;
    else if (!(encoding->counters >> HPCI_FIRST_FIXED_COUNTER))
        use->general += use->amd && raw && (code & 0xff) == AMD_FLOPS_EVENT ? 2 : 1;
    if (encoding->counters && use->mask_count < HPCI_COUNT_OF(use->masks))
        use->masks[use->mask_count++] = encoding->counters;
}

/* The vendors' masks are nested or disjoint, so it is enough that no mask is overfilled. */
bool hpci_counter_use_fits(const struct hpci_counter_use *use)
{
    for (size_t i = 0; i < use->mask_count; i++) {
        int within = 0;
        for (size_t other = 0; other < use->mask_count; other++)
            within += (use->masks[other] & ~use->masks[i]) == 0;
        if (within > __builtin_popcountll(use->masks[i]))
            return false;
    }
    return use->general <= use->capacity;
}
