#include "event/vendor.h"

#include "base/error.h"
#include "base/large_stack.h"
#include "base/text.h"
#include "event/encodings.h"
#include "event/spelling.h"

/* After <linux/perf_event.h>, of which it would otherwise bring a copy. */
#include <fnmatch.h>
#include <perfmon/pfmlib_perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* Where libpfm 4.13 disagrees with Intel's published event lists. */
static const struct {
    const char *pmus; /* a pattern */
    const char *event;
    uint64_t wrong,
        right; /* the event number, the unit mask and, if it differs, the counter mask */
    uint64_t config1;
} corrections[] = {
    {"*", "TOPDOWN:BACKEND_BOUND_SLOTS", 0x200, 0x2a4, 0},
    {"spr", "TOPDOWN:BAD_SPEC_SLOTS", 0x400, 0x4a4, 0},
    {"spr", "TOPDOWN:BR_MISPREDICT_SLOTS", 0x800, 0x8a4, 0},
    {"spr", "TOPDOWN:MEMORY_BOUND_SLOTS", 0x1000, 0x10a4, 0},
    {"spr", "MEM_TRANS_RETIRED:STORE_SAMPLE", 0x3cd, 0x2cd, 0},
    {"spr", "INT_MISC:UNKNOWN_BRANCH_CYCLES", 0x7ad, 0x40ad, 0x7},
    {"spr", "UOPS_RETIRED:MS", 0x8c2, 0x4c2, 0x8},
    {"spr", "ARITH:IDIV_ACTIVE", 0x8b0, 0x10008b0, 0},
    {"spr", "ARITH:INT_DIVIDER_ACTIVE", 0x8b0, 0x10008b0, 0},
    {"spr", "EXE:AMX_BUSY", 0x2b7, 0x2b7, 0},
    {"ic[lx]", "MEM_LOAD_MISC_RETIRED:UC", 0x4c4, 0x4d4, 0},
    {"[sc][kl][lx]", "UOPS_RETIRED:STALL_CYCLES", 0x1c2, 0x2c2, 0}, /* skl, skx and clx */
    {"[sc][kl][lx]", "UOPS_RETIRED:TOTAL_CYCLES", 0xa0001c2, 0x100002c2, 0},
    {"[hb][sd]w*", "UOPS_RETIRED:TOTAL_CYCLES", 0xa0001c2, 0x100001c2, 0}, /* hsw and bdw */
    {"[hb][sd]w*", "L2_RQSTS:DEMAND_DATA_RD_HIT", 0x4124, 0xc124, 0},
    {"[hb][sd]w*", "L2_RQSTS:RFO_HIT", 0x4224, 0xc224, 0},
    {"[hb][sd]w*", "L2_RQSTS:CODE_RD_HIT", 0x4424, 0xc424, 0},
    {"[hb][sd]w*", "L2_RQSTS:L2_PF_HIT", 0xd824, 0xd024, 0},
    {"[hb][sd]w*", "L2_RQSTS:L2_PF_MISS", 0x3824, 0x3024, 0},
};

/* libpfm fills some of its tables on first use, without a lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static bool started;
static pfm_pmu_t
    table_count; /* a later libpfm has more than the PFM_PMU_MAX that we were built with */

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* It takes 9 KB of stack. */
static void initialize(void *succeeded)
{
    *(bool *)succeeded = pfm_initialize() == PFM_SUCCESS;
}

static void start(void)
{
    pthread_atfork(take_lock, drop_lock, drop_lock);
    hpci_call_on_large_stack(initialize, &started);
    for (pfm_pmu_info_t info = {.size = sizeof info};
         started && pfm_get_pmu_info(table_count, &info) != PFM_ERR_INVAL;)
        table_count++;
}

static bool enter(void)
{
    pthread_once(&once, start);
    if (started)
        take_lock();
    return started;
}

struct encoded {
    struct perf_event_attr attr;
    bool architectural; /* the same on every core type */
};

/* libpfm's full name has the table, but replaces some unit masks by those that they stand for.
 * Not inlined, or its buffer would lie on the stack while libpfm runs. */
__attribute__((noinline)) static void correct(struct perf_event_attr *attr, const char *full_name,
                                              const char *spelling)
{
    char names[2 * HPCI_SPELLING_SIZE];
    char pattern[64];

    snprintf(names, sizeof names, "%s:%s:", full_name, spelling);
    for (char *dot = names; (dot = strchr(dot, '.'));)
        *dot = ':';
    for (size_t i = 0; i < HPCI_COUNT_OF(corrections); i++) {
        const uint64_t change = corrections[i].wrong ^ corrections[i].right;
        const uint64_t fields = change >> 24 ? 0xff00ffff : 0xffff;
        snprintf(pattern, sizeof pattern, "%s:*:%s:*", corrections[i].pmus, corrections[i].event);
        if ((attr->config & fields) != corrections[i].wrong ||
            fnmatch(pattern, names, FNM_CASEFOLD) != 0)
            continue;
        attr->config ^= change;
        attr->config1 = corrections[i].config1;
    }
}

/* libpfm's own table of generic events and tracepoints would look in debugfs, and so mount
 * tracefs. Naming the PMU keeps it from being searched. */
static bool is_hardware_table(pfm_pmu_t id, pfm_pmu_info_t *info)
{
    *info = (pfm_pmu_info_t){.size = sizeof *info};
    return id != PFM_PMU_PERF_EVENT && id != PFM_PMU_PERF_EVENT_RAW &&
           pfm_get_pmu_info(id, info) == PFM_SUCCESS && info->is_present;
}

static int encode_in(const char *table, const char *head, struct encoded *encoded)
{
    char name[HPCI_SPELLING_SIZE + 128];
    char *full_name = NULL;
    pfm_perf_encode_arg_t argument = {
        .attr = &encoded->attr, .fstr = &full_name, .size = sizeof argument};

    *encoded = (struct encoded){.attr.size = sizeof encoded->attr};
    snprintf(name, sizeof name, "%s%s%s", table, *table ? "::" : "", head);
    const int result =
        pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &argument);
    if (result == PFM_SUCCESS && full_name) {
        correct(&encoded->attr, full_name, head);
        encoded->architectural = hpci_starts_with(full_name, "ix86arch:");
    }
    free(full_name);
    return result;
}

/* libpfm gives an Intel core type's events that PMU's type. On Arm all are of the raw type. */
static bool suits(const struct encoded *encoded, const struct hpci_pmu *core)
{
    return !core || encoded->architectural || encoded->attr.type == core->type ||
           (encoded->attr.type == PERF_TYPE_RAW && !hpci_starts_with(core->name, "cpu_"));
}

static int search(const char *head, const struct hpci_pmu *core, struct encoded *encoded)
{
    pfm_pmu_info_t info;
    int failure = PFM_ERR_NOTFOUND;

    if (strstr(head, "::")) {
        const int result = encode_in("", head, encoded);
        return result != PFM_SUCCESS || suits(encoded, core) ? result : failure;
    }
    for (pfm_pmu_t id = PFM_PMU_NONE; id < table_count; id++) {
        if (!is_hardware_table(id, &info))
            continue;
        const int result = encode_in(info.name, head, encoded);
        if (result == PFM_SUCCESS && suits(encoded, core))
            return result;
        if (result != PFM_SUCCESS && failure == PFM_ERR_NOTFOUND)
            failure = result;
    }
    return failure;
}

/* libpfm's modifiers that add_part() would drop, so that something else would be counted. */
static int check_modifiers(const char *head)
{
    static const char *const dropped[] = {"h", "mg", "mh", "excl", "pinned", "cpu", "hw_smpl"};

    for (const char *at = head; (at = strpbrk(at, ":.")) != NULL;) {
        const size_t length = strcspn(++at, ":.=");
        for (size_t i = 0; i < HPCI_COUNT_OF(dropped); i++)
            if (strlen(dropped[i]) == length && strncasecmp(at, dropped[i], length) == 0)
                return hpci_fail(EINVAL,
                                 "libpfm's modifier %s is not supported; end the name in :h, :G, "
                                 ":H or :D for the hypervisor, guests, the host or a pinned event",
                                 dropped[i]);
    }
    return 0;
}

/* For one core PMU, or with NULL for any PMU. Returns as a resolver does. */
static int encode(const char *head, const struct hpci_pmu *core, struct encoded *encoded)
{
    /* libpfm would stop at a comma, and call a stray '=' or space an invalid parameter. */
    if (hpci_name_starts_with(head, "perf::") || strpbrk(head, ", ") ||
        head[strcspn(head, ":.=")] == '=' || !enter())
        return HPCI_NOT_MINE;
    const int result = search(head, core, encoded);
    drop_lock();
    if (result == PFM_SUCCESS)
        return check_modifiers(head);
    /* A mistyped unit mask is PFM_ERR_ATTR, and deserves the nearest names too. */
    if (result == PFM_ERR_NOTFOUND || result == PFM_ERR_ATTR)
        return HPCI_NOT_MINE;
    hpci_fail(EINVAL, "libpfm says: %s; `monster list %.*s` shows its forms", pfm_strerror(result),
              (int)strcspn(head, ":."), head);
    return -EINVAL;
}

static const struct hpci_pmu *find_pmu(struct hpci_host *host, uint32_t type)
{
    struct hpci_pmus *const pmus = hpci_host_pmus(host);

    HPCI_EACH(pmu, pmus)
        if (hpci_host_load(host, pmu)->type == type)
            return pmu;
    return NULL;
}

/* Takes what the name said, and not libpfm's defaults, such as exclude_guest. */
static int add_encoding(struct hpci_event *event, const struct hpci_pmu *pmu,
                        const struct perf_event_attr *from)
{
    struct hpci_encoding *const encoding =
        hpci_event_add_encoding(event, pmu, pmu ? pmu->type : from->type, from->config);

    if (!encoding)
        return -ENOMEM;
    encoding->attr.config1 = from->config1;
    encoding->attr.config2 = from->config2;
    encoding->attr.precise_ip = from->precise_ip;
    encoding->attr.freq = from->freq;
    encoding->attr.sample_period = from->sample_period;
    event->mode_given = from->exclude_user != from->exclude_kernel;
    if (event->mode_given) {
        encoding->attr.exclude_user = from->exclude_user;
        encoding->attr.exclude_kernel = from->exclude_kernel;
        encoding->attr.exclude_hv = 1;
    }
    return 0;
}

int hpci_vendor_resolve(struct hpci_event *event, struct hpci_host *host, const char *head)
{
    const struct hpci_cores *const cores = hpci_host_cores(host);
    struct encoded encoded;
    int status = encode(head, NULL, &encoded);

    if (status != 0)
        return status;
    const struct hpci_pmu *const pmu = find_pmu(host, encoded.attr.type);
    if (!cores->count || (pmu ? pmu->kind != HPCI_PMU_CORE : encoded.attr.type != PERF_TYPE_RAW))
        return add_encoding(event, pmu, &encoded.attr);
    for (size_t i = 0; i < cores->count && status == 0; i++)
        if (encode(head, cores->items[i], &encoded) == 0)
            status = add_encoding(event, cores->items[i], &encoded.attr);
    return status == 0 && !event->encoding_count ? HPCI_NOT_MINE : status;
}

int hpci_vendor_encode(const struct hpci_pmu *core, const char *name, uint64_t config[2])
{
    struct encoded encoded;
    const int status = encode(name, core, &encoded);

    if (status == 0) {
        config[0] = encoded.attr.config;
        config[1] = encoded.attr.config1;
    }
    return status;
}

bool hpci_vendor_knows_cpu(void)
{
    pfm_pmu_info_t info;
    bool known = false;

    if (!enter())
        return false;
    for (pfm_pmu_t id = PFM_PMU_NONE; id < table_count; id++)
        known |= id != PFM_PMU_INTEL_X86_ARCH && is_hardware_table(id, &info) &&
                 info.type == PFM_PMU_TYPE_CORE;
    drop_lock();
    return known;
}

static void visit_event(const pfm_pmu_info_t *table, int index, const struct hpci_visitor *visitor)
{
    pfm_event_info_t event = {.size = sizeof event};
    const bool core = table->type == PFM_PMU_TYPE_CORE;
    char name[256];
    int masks = 0;

    if (pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
        return;
    const int length = snprintf(name, sizeof name / 2, "%s%s%s", core ? "" : table->name,
                                core ? "" : "::", event.name);
    for (int i = 0; i < event.nattrs && length < (int)sizeof name / 2; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        if (pfm_get_event_attr_info(index, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
            mask.type != PFM_ATTR_UMASK)
            continue;
        snprintf(name + length, sizeof name - length, ":%s", mask.name);
        hpci_visit(visitor, HPC_ENTRY_VENDOR, name, "", mask.desc ? mask.desc : "");
        masks++;
    }
    if (!masks)
        hpci_visit(visitor, HPC_ENTRY_VENDOR, name, "", event.desc ? event.desc : "");
}

/* libpfm has a table for each uncore box of the CPU model, whether or not the kernel has the box.
 * One of each kind that is there is enough to list. */
static bool is_worth_listing(const pfm_pmu_info_t *table, struct hpci_host *host)
{
    const size_t length = strlen(table->name);
    const struct hpci_pmus *const pmus = hpci_host_pmus(host);
    size_t stem = length;
    bool has_uncore = false;

    if (table->type == PFM_PMU_TYPE_CORE)
        return true;
    while (stem && strchr("0123456789", table->name[stem - 1]))
        stem--;
    for (size_t i = 0; i < pmus->count && !has_uncore; i++)
        has_uncore = hpci_host_load(host, &pmus->items[i])->kind == HPCI_PMU_UNCORE &&
                     strcmp(pmus->items[i].name, "power") != 0;
    return has_uncore && (stem == length || strcmp(table->name + stem, "0") == 0);
}

void hpci_vendor_visit(struct hpci_host *host, const struct hpci_visitor *visitor)
{
    pfm_pmu_info_t table;

    if (!enter())
        return;
    for (pfm_pmu_t id = PFM_PMU_NONE; id < table_count; id++)
        if (is_hardware_table(id, &table) && is_worth_listing(&table, host))
            for (int index = table.first_event; index != -1; index = pfm_get_event_next(index))
                visit_event(&table, index, visitor);
    drop_lock();
}
