/* From a spelling to its encoding. */
#include "event/event.h"
#include "event/vendor.h"
#include "formula/plan.h"
#include "tests/support/fake_kernel.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <stdio.h>

/* "TYPE:CONFIG[/CONFIG1][ -u -k -h -G -H pN pinned]" for each part, joined by '+'. */
static const char *encoding_of(const struct hpci_event *event)
{
    static char text[1024];
    FILE *const out = fmemopen(text, sizeof text, "w");

    for (size_t i = 0; i < event->encoding_count; i++) {
        const struct perf_event_attr *const attr = &event->encodings[i].attr;
        fprintf(out, "%s%u:%llx", i ? "+" : "", attr->type, attr->config);
        if (attr->config1)
            fprintf(out, "/%llx", attr->config1);
        fprintf(out, "%s%s%s%s%s%s", attr->exclude_user ? " -u" : "",
                attr->exclude_kernel ? " -k" : "", attr->exclude_hv ? " -h" : "",
                attr->exclude_guest ? " -G" : "", attr->exclude_host ? " -H" : "",
                attr->pinned ? " pinned" : "");
        if (attr->precise_ip)
            fprintf(out, " p%u", (unsigned)attr->precise_ip);
        if (attr->sample_period)
            fprintf(out, " %s=%llu", attr->freq ? "freq" : "period", attr->sample_period);
    }
    fclose(out);
    return text;
}

/* An expectation that starts with '!' is part of the error. */
struct spelling {
    const char *text;
    const char *expected;
};

static void check_spellings(const struct spelling *spellings)
{
    for (; spellings->text; spellings++) {
        struct hpci_event event;
        const int status = hpci_plan_resolve_event(&event, spellings->text);
        const char *const got = status < 0 ? hpc_last_error() : encoding_of(&event);
        const bool right = *spellings->expected == '!'
                               ? status < 0 && strstr(got, spellings->expected + 1)
                               : strcmp(got, spellings->expected) == 0;
        ck_assert_msg(right, "%s gave \"%s\", not \"%s\"", spellings->text, got,
                      spellings->expected);
        hpci_event_free(&event);
    }
}

#define CHECK_SPELLINGS(...) check_spellings((const struct spelling[]){__VA_ARGS__, {0}})

#define NEED_TABLE(name)                                                                           \
    setenv("LIBPFM_FORCE_PMU", name, 1);                                                           \
    if (!hpci_vendor_knows_cpu())                                                                  \
    SKIP("this libpfm is too old to know the CPU")

/* clang-format off */
TEST(spellings_follow_perf)
{
    fake_machine("skylake-sp");
    CHECK_SPELLINGS(
        {"cycles", "0:0"}, {"CPU-Cycles", "0:0"}, {" instructions ", "0:1"}, {"cs", "1:3"},
        {"cycles:u", "0:0 -k -h"}, {"cycles:k", "0:0 -u -h"}, {"cycles:u:k", "0:0 -h"},
        {"cycles:ppp", "0:0 p3"}, {"cycles:H", "0:0 -G"}, {"cycles:G", "0:0 -H"},
        {"cycles:D", "0:0 pinned"},
        {"L1-dcache-load-misses", "3:10000"}, {"l1-dcache-loads", "3:0"}, {"LLC-stores", "3:102"},
        {"dTLB-prefetch-misses", "3:10203"}, {"branch-load-misses", "3:10005"},
        {"branch-misses", "0:5"}, {"L1-icache-misses", "3:10001"}, {"node-loads", "3:6"},
        {"r01c2", "4:1c2"}, {"R1C2:u", "4:1c2 -k -h"}, {"cpu/r01c2/", "4:1c2"},
        {"cpu/event=0xc0,umask=0/", "4:c0"}, {"CPU/Event=192/k", "4:c0 -u -h"},
        {"cpu/event=0xa3,umask=4,cmask=4,inv,edge/:u", "4:48404a3 -k -h"},
        {"cpu/config=0x1234,config1=5/", "4:1234/5"}, {"cpu/cache-misses/", "0:3"},
        {"cpu/mem-loads/", "4:1cd/3"}, {"cpu/ldlat=30,mem-loads/pp", "4:1cd/1e p2"},
        {"mem-loads", "4:1cd/3"}, {"cpu/event=mem-loads/", "4:1cd/3"},
        {"cycles/period=1000/", "0:0 period=1000"}, {"cpu/event=0x3c,freq=99/", "4:3c freq=99"},
        {"uncore_imc_3/cas_count_read/", "23:304"},
        {"imc/cas_count_write/", "20:c04+21:c04+22:c04+23:c04+24:c04+25:c04"},
        {"energy-pkg", "9:2"}, {"l1-misses:u", "4:8d1 -k -h"});
}

TEST(mistakes_name_their_cause)
{
    fake_machine("skylake-sp");
    CHECK_SPELLINGS(
        {"cylces", "!did you mean cycles"}, {"bandwith", "!did you mean bandwidth"},
        {"L1-dcache-lods", "!L1-dcache-loads"}, {"cycles:x", "!'x' is not a modifier"},
        {"cpu/event=0x100/", "!has 8 bits"}, {"cpu/evnt=1/", "!did you mean event"},
        {"cpu/event=zz/", "!zz"}, {"cpu/event=1", "!closing '/'"},
        {"uncore_imc/cas_count_raed/", "!did you mean cas_count_read"},
        {"uncore_imc/cas_count_read,cas_count_write/", "!two events"},
        {"uncore_imc/cas_count_read/u", "!cannot tell user mode"},
        {"uncore_cha/event=1/", "!no PMU called 'uncore_cha'"},
        {"context-switches:u", "!would always read 0"}, {"user-time:u", "!no modifier"},
        {"mem:nowhere", "!mem:ADDRESS"}, {"mem:0x1000:q", "!mem:ADDRESS"},
        {"x = 1", "!no space before the '='"}, {"cycles/name=/", "!needs a name"},
        {"cpi", "!cannot be sampled"}, {":u", "!no name"}, {"../../etc/", "!is not a modifier"});
}

TEST(a_hybrid_gets_a_encoding_for_each_core_type)
{
    fake_machine("alder-lake");
    CHECK_SPELLINGS(
        {"cycles", "0:400000000+0:a00000000"}, {"LLC-load-misses", "3:400010002+3:a00010002"},
        {"r00c4", "4:c4+10:c4"}, {"cpu/event=0xc4/", "4:c4+10:c4"}, {"cpu_atom/r00c4/", "10:c4"},
        {"cpu_atom/cycles/", "0:a00000000"}, {"topdown-retiring", "4:8000+10:c2"},
        {"slots", "!write cpu_core/EVENT/"}, {"cpu/slots/", "!cpu_atom has no event"},
        {"uncore_imc_*/event=0x22/", "20:22+21:22"},
        {"uncore_imc_free*/data_read/", "40:20ff+41:20ff"});
    /* With the E-cores offline it is an ordinary machine. */
    fake_file("/sys/bus/event_source/devices/cpu_atom/cpus", "\n");
    CHECK_SPELLINGS({"cycles", "0:0"}, {"tlb-walks", "4:e12"}, {"l1-misses", "4:8d1"});
}

TEST(arm_refuses_what_would_read_zero)
{
    fake_machine("big-little");
    CHECK_SPELLINGS(
        {"cycles", "8:11+9:11"}, {"INST_RETIRED", "8:8+9:8"}, {"ll_cache_rd", "!on armv8_cortex_a76 alone"},
        {"r36", "!does not have that event"}, {"armv8_cortex_a76/event=0x36/", "9:36"},
        {"r75", "8:75+9:75"});
}

TEST(a_term_may_be_left_to_the_user)
{
    fake_machine("zen3");
    fake_file("/sys/bus/event_source/devices/amd_df/events/channel", "event=?,umask=0x38\n");
    CHECK_SPELLINGS(
        {"amd_df/channel/", "!needs a value for 'event'"},
        {"amd_df/channel,event=0x1c7/", "12:1000038c7"},
        {"amd_df/event=0x3fff/", "12:1800000f000000ff"});
}

TEST(tracepoints_come_from_tracefs)
{
    fake_machine("no-pmu");
    CHECK_SPELLINGS({"sched:sched_switch", "!mount -t tracefs"});
    fake_file("/sys/kernel/tracing/events/sched/sched_switch/id", "316\n");
    CHECK_SPELLINGS(
        {"sched:sched_switch", "2:13c"}, {"SCHED:Sched_Switch:k", "2:13c -u -h"},
        {"sched:sched_switch/name=s/", "2:13c"}, {"sched:*", "!name each tracepoint"},
        {"sched:sched_swich", "!did you mean sched:sched_switch"});
}

#ifdef __x86_64__
TEST(vendor_names_go_through_libpfm)
{
    NEED_TABLE("spr");
    fake_machine("sapphire-rapids");
    CHECK_SPELLINGS(
        {"MEM_LOAD_RETIRED:L3_MISS:mg=1", "!modifier mg"}, {"INST_RETIRED.ANY_P:pinned", "!:D"},
        {"MEM_LOAD_RETIRED:L3_MISS", "4:20d1"}, {"MEM_LOAD_RETIRED.L3_MISS", "4:20d1"},
        {"mem_load_retired.l3_miss:upp", "4:20d1 -k -h p2"},
        {"spr::MEM_LOAD_RETIRED:L3_MISS:k=1:u=0", "4:20d1 -u -h"},
        {"MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=30:precise=2", "4:1cd/1e p2"},
        {"TOPDOWN:BACKEND_BOUND_SLOTS", "4:2a4"}, {"TOPDOWN.BAD_SPEC_SLOTS", "4:4a4"},
        {"MEM_TRANS_RETIRED:STORE_SAMPLE", "4:2cd"}, {"TOPDOWN.BR_MISPREDICT_SLOTS", "4:8a4"},
        {"TOPDOWN.MEMORY_BOUND_SLOTS", "4:10a4"}, {"INT_MISC.UNKNOWN_BRANCH_CYCLES", "4:40ad/7"},
        {"UOPS_RETIRED.MS", "4:4c2/8"}, {"ARITH.IDIV_ACTIVE", "4:10008b0"},
        {"ARITH:IDIV_ACTIVE:c=2", "4:20008b0"},
        {"cpu/mem_load_retired.l3_miss,cmask=1/u", "4:10020d1 -k -h"},
        {"MEM_LOAD_RETIRED:L3_MIS", "!MEM_LOAD_RETIRED:L3_MISS"});
    /* These are the P-cores' codes, and must not pass for the whole machine's. */
    fake_machine("alder-lake");
    CHECK_SPELLINGS(
        {"MEM_LOAD_RETIRED.L3_MISS", "!write cpu_core/EVENT/"},
        {"cpu_core/MEM_LOAD_RETIRED.L3_MISS/", "4:20d1"},
        {"cpu_atom/MEM_LOAD_RETIRED.L3_MISS/", "!cpu_atom has no event"});
}

TEST_EACH(libpfm_s_slips_on_older_cores_are_corrected, 2)
{
    NEED_TABLE(_i ? "icx" : "skx");
    fake_machine(_i ? "icelake-sp" : "skylake-sp");
    CHECK_SPELLINGS(
        {"MEM_LOAD_MISC_RETIRED.UC", "4:4d4"}, {"UOPS_RETIRED.STALL_CYCLES", "4:18002c2"},
        {"UOPS_RETIRED.TOTAL_CYCLES", _i ? "4:a8002c2" : "4:108002c2"});
}

/* The built-in codes, against libpfm's own tables. */
#define INTEL_PAIRS                                                                         \
    "l1-misses", "MEM_LOAD_RETIRED:L1_MISS", "l1-accesses", "MEM_INST_RETIRED:ALL_LOADS",   \
    "l2-misses", "L2_RQSTS:ALL_DEMAND_MISS", "l2-accesses", "L2_RQSTS:ALL_DEMAND_REFERENCES", \
    "tlb-walks", "DTLB_LOAD_MISSES:WALK_COMPLETED", "itlb-walks", "ITLB_MISSES:WALK_COMPLETED", \
    "dram-loads", "MEM_LOAD_RETIRED:L3_MISS", "stalled-cycles", "CYCLE_ACTIVITY:STALLS_TOTAL"
#define ZEN_PAIRS                                                                           \
    "fp-operations", "RETIRED_SSE_AVX_FLOPS:ANY",                                           \
    "l1-accesses", "LS_DISPATCH:LD_DISPATCH:STORE_DISPATCH:LD_ST_DISPATCH",                 \
    "l2-misses", "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C:IC_FILL_MISS"

static const struct {
    const char *machine;
    const char *table;
    const char *pairs[18];
} oracles[] = {
    {"skylake-sp", "skx", {INTEL_PAIRS}},
    {"icelake-sp", "icx", {INTEL_PAIRS}},
    {"sapphire-rapids", "spr", {INTEL_PAIRS}},
    {"zen2", "amd64_fam17h_zen2", {ZEN_PAIRS, "llc-accesses",
     "DATA_CACHE_REFILLS_FROM_SYSTEM:LS_MABRESP_LCL_CACHE:LS_MABRESP_LCL_DRAM:LS_MABRESP_RMT_CACHE:LS_MABRESP_RMT_DRAM"}},
    {"zen3", "amd64_fam19h_zen3", {ZEN_PAIRS, "llc-accesses",
     "DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:INT_CACHE:EXT_CACHE_LCL:MEM_IO_LCL:EXT_CACHE_RMT:MEM_IO_RMT"}},
    {"zen4", "amd64_fam19h_zen4", {ZEN_PAIRS, "llc-misses",
     "DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:DRAM_IO_NEAR:DRAM_IO_FAR"}},
};
/* clang-format on */

TEST_EACH(built_in_codes_agree_with_libpfm, sizeof oracles / sizeof *oracles)
{
    struct hpci_event theirs;
    char expected[64];

    NEED_TABLE(oracles[_i].table);
    fake_machine(oracles[_i].machine);
    for (const char *const *pair = oracles[_i].pairs; *pair; pair += 2) {
        ASSERT_OK(hpci_event_resolve(&theirs, pair[1]));
        snprintf(expected, sizeof expected, "%.60s", encoding_of(&theirs));
        CHECK_SPELLINGS({pair[0], expected});
        hpci_event_free(&theirs);
    }
}
#endif

TEST(breakpoints_take_a_length_and_an_access)
{
    static const struct {
        const char *text;
        uint32_t type;
        uint64_t length;
    } cases[] = {
        {"mem:0x401000:x", HW_BREAKPOINT_X, 0},
        {"mem:0x401000", HW_BREAKPOINT_RW, 4},
        {"mem:4198400/8:w", HW_BREAKPOINT_W, 8},
        {"MEM:0x401000/2:rw:u", HW_BREAKPOINT_RW, 2},
        {"mem:0x401000/1:w/name=a,period=2/", HW_BREAKPOINT_W, 1},
    };
    struct hpci_event event;

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ASSERT_OK(hpci_plan_resolve_event(&event, cases[i].text));
        const struct perf_event_attr *const attr = &event.encodings[0].attr;
        ck_assert(attr->type == PERF_TYPE_BREAKPOINT && attr->bp_addr == 0x401000);
        ck_assert_uint_eq(attr->bp_type, cases[i].type);
        ck_assert(!cases[i].length || attr->bp_len == cases[i].length);
        hpci_event_free(&event);
    }
}

TEST(values_arrive_in_base_units)
{
    struct hpci_event event;

    fake_machine("icelake-sp");
    ASSERT_OK(hpci_event_resolve(&event, "uncore_imc/cas_count_read/"));
    ck_assert(event.machine_wide && event.encoding_count == 12 && event.encodings[11].scale == 64);
    ck_assert_str_eq(event.unit, "B");
    hpci_event_free(&event);
    ASSERT_OK(hpci_event_resolve(&event, "power/energy-pkg/"));
    ck_assert(event.encodings[0].scale * 0x1p32 == 1);
    ck_assert_str_eq(event.unit, "J");
    hpci_event_free(&event);
    ck_assert_int_eq(hpci_event_resolve(&event, "power/energy-gpu/"), -ENOENT);
    ck_assert_int_eq(hpci_event_resolve(&event, "nonsense"), -EINVAL);
}
