/* The layouts are those of Intel's Software Developer's Manual, AMD's Processor Programming
 * References and Arm's Architecture Reference Manual. */
#include "monster/registers/definitions.h"

#include <stddef.h>

#define BIT(n) (UINT64_C(1) << (n))
#define BITS(high, low) ((BIT(high) - BIT(low)) | BIT(high))
#define FIELDS(...) ((const struct register_field[]){__VA_ARGS__, {0}})

/* clang-format off */
#define CPUID(leaf, name) .source = REGISTER_CPUID, .number = (leaf), .word = CPUID_##name
#define MSR(address) .source = REGISTER_MSR, .number = (address)

#define AMD "amd hygon"
#define X86 "intel " AMD " x86"

/* Nehalem to Granite Rapids and Meteor Lake. */
#define INTEL_CORES "intel-6-1[aef] intel-6-2[5acdef] intel-6-3[acdef] intel-6-4[567ef] " \
    "intel-6-5[56e] intel-6-6[6ac] intel-6-7[de] intel-6-8[cdef] intel-6-9[7ae] " \
    "intel-6-a[567acde] intel-6-b[7af] intel-6-cf"
/* Gracemont and Crestmont, alone or beside larger cores. */
#define INTEL_EFFICIENT_CORES "intel-6-9[7a]-atom intel-6-b[7af]-atom intel-6-a[ac]-atom " \
    "intel-6-be intel-6-af"
/* Goldmont to Tremont. */
#define INTEL_ATOMS "intel-6-5[cf] intel-6-7a intel-6-86 intel-6-9[6c]"

#define COUNTER_CONTROL_FIELDS \
    {"umask", BITS(15, 8), FIELD_CODE, ""}, \
    {"user", BIT(16), FIELD_NUMBER, ""}, \
    {"kernel", BIT(17), FIELD_NUMBER, ""}, \
    {"edge", BIT(18), FIELD_NUMBER, ""}, \
    {"interrupt", BIT(20), FIELD_NUMBER, ""}, \
    {"enable", BIT(22), FIELD_NUMBER, ""}, \
    {"invert", BIT(23), FIELD_NUMBER, ""}, \
    {"cmask", BITS(31, 24), FIELD_NUMBER, ""}

#define INTEL_L2_PREFETCH \
    {"l2-prefetch-disable", BIT(0), FIELD_SWITCH, "1: no streams into L2"}
#define INTEL_L1_PREFETCH \
    {"l1-prefetch-disable", BIT(2), FIELD_SWITCH, "1: no next line into L1"}
#define INTEL_L1_IP_PREFETCH \
    {"l1-ip-prefetch-disable", BIT(3), FIELD_SWITCH, "1: no strides into L1"}

const struct register_definition register_definitions[] = {
    {"CPUID.1.EAX", X86, FIELDS(
        {"family", BITS(11, 8) | BITS(27, 20), FIELD_FAMILY, ""},
        {"model", BITS(7, 4) | BITS(19, 16), FIELD_CODE, ""},
        {"stepping", BITS(3, 0), FIELD_NUMBER, ""}),
     CPUID(1, EAX)},
    {"CPUID.1.ECX", "intel", FIELDS(
        {"pdcm", BIT(15), FIELD_NUMBER, "1: has IA32_PERF_CAPABILITIES"},
        {"hypervisor", BIT(31), FIELD_NUMBER, "1: is a virtual machine"}),
     CPUID(1, ECX)},
    {"CPUID.1.ECX", X86, FIELDS(
        {"hypervisor", BIT(31), FIELD_NUMBER, "1: is a virtual machine"}),
     CPUID(1, ECX)},
    {"CPUID.6.EAX", "intel", FIELDS(
        {"turbo", BIT(1), FIELD_NUMBER, "1: has turbo, and it is on"},
        {"hwp", BIT(7), FIELD_NUMBER, "1: can choose its frequency"}),
     CPUID(6, EAX)},
    {"CPUID.6.ECX", X86, FIELDS(
        {"aperf-mperf", BIT(0), FIELD_NUMBER, "1: tells its real frequency"}),
     CPUID(6, ECX)},
    {"CPUID.A.EAX", "intel", FIELDS(
        {"pmu-version", BITS(7, 0), FIELD_NUMBER, "0 if there is no PMU"},
        {"counters", BITS(15, 8), FIELD_NUMBER, "that every core type has"},
        {"counter-bits", BITS(23, 16), FIELD_NUMBER, ""}),
     CPUID(0xa, EAX)},
    {"CPUID.A.EDX", "intel", FIELDS(
        {"fixed-counters", BITS(4, 0), FIELD_NUMBER, ""},
        {"fixed-counter-bits", BITS(12, 5), FIELD_NUMBER, ""}),
     CPUID(0xa, EDX), .needs = "pmu-version"},
    {"CPUID.1A.EAX", "intel-*-atom intel-*-core", FIELDS(
        {"core-type", BITS(31, 24), FIELD_CODE, "0x20 E-core, 0x40 P-core"}),
     CPUID(0x1a, EAX)},
    {"CPUID.80000001.ECX", AMD, FIELDS(
        {"ibs", BIT(10), FIELD_NUMBER, "1: samples instructions"},
        {"core-counters", BIT(23), FIELD_NUMBER, "1: has PERF_CTL0 to 5"},
        {"fabric-counters", BIT(24), FIELD_NUMBER, "1: counts in the data fabric"},
        {"l3-counters", BIT(28), FIELD_NUMBER, "1: counts in the last cache"}),
     CPUID(0x80000001, ECX)},
    {"CPUID.80000007.EDX", AMD, FIELDS(
        {"invariant-tsc", BIT(8), FIELD_NUMBER, "1: the TSC's rate is fixed"},
        {"turbo", BIT(9), FIELD_NUMBER, "1: has turbo"}),
     CPUID(0x80000007, EDX)},
    {"CPUID.80000007.EDX", X86, FIELDS(
        {"invariant-tsc", BIT(8), FIELD_NUMBER, "1: the TSC's rate is fixed"}),
     CPUID(0x80000007, EDX)},
    {"CPUID.80000021.EAX", AMD, FIELDS(
        {"prefetch-control", BIT(13), FIELD_NUMBER, "1: has PREFETCH_CONTROL"}),
     CPUID(0x80000021, EAX)},
    {"CPUID.80000022.EAX", AMD, FIELDS(
        {"pmu-version-2", BIT(0), FIELD_NUMBER, "1: has a global control"}),
     CPUID(0x80000022, EAX)},
    {"CPUID.80000022.EBX", AMD, FIELDS(
        {"counters", BITS(3, 0), FIELD_NUMBER, ""}),
     CPUID(0x80000022, EBX), .needs = "pmu-version-2"},

    {"IA32_PERF_CAPABILITIES", "intel", FIELDS(
        {"pebs-format", BITS(11, 8), FIELD_NUMBER, "of precise samples"},
        {"perf-metrics", BIT(15), FIELD_NUMBER, "1: counts top-down shares"}),
     MSR(0x345), .needs = "pdcm"},
    {"IA32_PERF_GLOBAL_CTRL", "intel", FIELDS(
        {"enabled-counters", BITS(31, 0), FIELD_CODE, "a bit for each"},
        {"enabled-fixed-counters", BITS(47, 32), FIELD_CODE, "a bit for each"}),
     MSR(0x38f), .needs = "fixed-counters"},
    {"IA32_FIXED_CTR_CTRL", "intel", FIELDS(
        {"instructions-mode", BITS(1, 0), FIELD_NUMBER, "1 kernel, 2 user, 3 both"},
        {"cycles-mode", BITS(5, 4), FIELD_NUMBER, ""},
        {"ref-cycles-mode", BITS(9, 8), FIELD_NUMBER, ""},
        {"slots-mode", BITS(13, 12), FIELD_NUMBER, ""}),
     MSR(0x38d), .needs = "fixed-counters"},
    {"IA32_PERFEVTSEL", "intel", FIELDS(
        {"event", BITS(7, 0), FIELD_CODE, ""},
        COUNTER_CONTROL_FIELDS),
     MSR(0x186), .needs = "counters", .counters = 8, .stride = 1, .needs_is_count = true},
    {"IA32_MISC_ENABLE", "intel-6 intel-1[2-9a-f]", FIELDS(
        {"speedstep", BIT(16), FIELD_NUMBER, "1: the frequency may change"},
        {"turbo-disable", BIT(38), FIELD_SWITCH, "1: no turbo"}),
     MSR(0x1a0)},
    {"MSR_MISC_FEATURE_CONTROL", INTEL_EFFICIENT_CORES, FIELDS(
        INTEL_L2_PREFETCH, INTEL_L1_PREFETCH, INTEL_L1_IP_PREFETCH),
     MSR(0x1a4)},
    {"MSR_MISC_FEATURE_CONTROL", INTEL_ATOMS, FIELDS(
        INTEL_L2_PREFETCH, INTEL_L1_PREFETCH),
     MSR(0x1a4)},
    {"MSR_MISC_FEATURE_CONTROL", INTEL_CORES, FIELDS(
        INTEL_L2_PREFETCH,
        {"l2-adjacent-prefetch-disable", BIT(1), FIELD_SWITCH, "1: no paired line into L2"},
        INTEL_L1_PREFETCH, INTEL_L1_IP_PREFETCH),
     MSR(0x1a4)},
    {"MSR_MISC_FEATURE_CONTROL", "intel", FIELDS({0}), .source = REGISTER_UNKNOWN_MSR},

    {"PERF_CNTR_GLOBAL_CTL", AMD, FIELDS(
        {"enabled-counters", BITS(31, 0), FIELD_CODE, "a bit for each"}),
     MSR(0xc0000301), .needs = "pmu-version-2"},
    {"PERF_CTL", AMD, FIELDS(
        {"event", BITS(7, 0) | BITS(35, 32), FIELD_CODE, ""},
        COUNTER_CONTROL_FIELDS,
        {"guest-only", BIT(40), FIELD_NUMBER, ""},
        {"host-only", BIT(41), FIELD_NUMBER, ""}),
     MSR(0xc0010200), .needs = "core-counters", .counters = 6, .stride = 2},
    {"HWCR", "amd-1[5-9a-f] hygon", FIELDS(
        {"turbo-disable", BIT(25), FIELD_SWITCH, "1: no turbo"}),
     MSR(0xc0010015)},
    {"PREFETCH_CONTROL", "amd-19 amd-1a", FIELDS(
        {"l1-stream-prefetch-disable", BIT(0), FIELD_SWITCH, "1: no streams into L1"},
        {"l1-stride-prefetch-disable", BIT(1), FIELD_SWITCH, "1: no strides into L1"},
        {"l1-region-prefetch-disable", BIT(2), FIELD_SWITCH, "1: no nearby lines into L1"},
        {"l2-stream-prefetch-disable", BIT(3), FIELD_SWITCH, "1: no streams into L2"},
        {"l2-up-down-prefetch-disable", BIT(5), FIELD_SWITCH, "1: no neighbour into L2"}),
     MSR(0xc0000108), .needs = "prefetch-control"},
    {"PREFETCH_CONTROL", AMD, FIELDS({0}), .source = REGISTER_UNKNOWN_MSR},

    {"MIDR_EL1", "arm", FIELDS(
        {"implementer", BITS(31, 24), FIELD_CODE, "0x41 is Arm"},
        {"part", BITS(15, 4), FIELD_CODE, "the kind of core"},
        {"variant", BITS(23, 20), FIELD_NUMBER, "the r of r3p1"},
        {"revision", BITS(3, 0), FIELD_NUMBER, "the p of r3p1"}),
     .source = REGISTER_ARM_ID, .file = "midr_el1"},
    {"REVIDR_EL1", "arm", FIELDS(
        {"fixes", BITS(31, 0), FIELD_CODE, "as the maker defines them"}),
     .source = REGISTER_ARM_ID, .file = "revidr_el1"},
    {"ID_AA64DFR0_EL1", "arm", FIELDS(
        {"pmu-version", BITS(11, 8), FIELD_NUMBER, ""}),
     .source = REGISTER_ARM_HIDDEN},
    {"PMCR_EL0.N", "arm", FIELDS(
        {"counters", BITS(7, 0), FIELD_NUMBER, "that the kernel grants"}),
     .source = REGISTER_ARM_COUNTERS},
    {"PMMIR_EL1.SLOTS", "arm", FIELDS(
        {"slots", BITS(7, 0), FIELD_NUMBER, "operations in a cycle"}),
     .source = REGISTER_ARM_PMU, .file = "slots"},
    {"PMMIR_EL1.BUS_SLOTS", "arm", FIELDS(
        {"bus-slots", BITS(7, 0), FIELD_NUMBER, "accesses in a bus cycle"}),
     .source = REGISTER_ARM_PMU, .file = "bus_slots"},
    {0},
};
/* clang-format on */
