#include "simulate/model_spec.h"

#include "base/array.h"
#include "base/text.h"
#include "kernel/sysfs.h"

#include <stdio.h>
#include <string.h>

enum level {
    L1_CODE,
    L1,
    L2,
    LLC,
    LEVELS
};

enum {
    KIB = 1 << 10,
    MIB = 1 << 20,
    MAX_BYTES = 1 << 30,
    USUAL_WAYS = 16,
    MAX_HOST_CACHES = 8,
};

static const char *const level_names[LEVELS] = {"l1i", "l1", "l2", "llc"};

/* Fixed for good, because users compare its counts across releases: 32k, 32k, 1M and 8M. */
static const struct hpci_cache_geometry reference[LEVELS] = {
    {64, 8}, {64, 8}, {1024, 16}, {8192, 16}};

/* Takes a size such as 512, 32k, 32KiB or 8M off the text. Returns 0 if there is none. */
static uint64_t take_size(const char **text)
{
    static const char prefixes[] = "kmg";
    uint64_t size = 0;

    for (; **text >= '0' && **text <= '9' && size <= MAX_BYTES; ++*text)
        size = size * 10 + (uint64_t)(**text - '0');
    const char *const prefix = **text ? strchr(prefixes, hpci_lower(**text)) : NULL;
    if (prefix && size <= MAX_BYTES) {
        size <<= 10 * (prefix - prefixes + 1);
        *text += hpci_name_starts_with(*text + 1, "ib") ? 2 : 1;
    }
    *text += hpci_lower(**text) == 'b';
    return size;
}

static struct hpci_cache_geometry geometry_of(uint64_t bytes, uint64_t ways)
{
    return (struct hpci_cache_geometry){(uint32_t)(bytes / HPCI_SIM_LINE_SIZE / ways),
                                        (uint32_t)ways};
}

static void read_host_cache(struct hpci_cache_geometry *caches, const char *folder)
{
    char size[32] = "", type[32] = "";
    const long long level = hpci_sysfs_number(0, "%s/level", folder);
    const long long ways = hpci_sysfs_number(0, "%s/ways_of_associativity", folder);

    hpci_sysfs_read(size, sizeof size, "%s/size", folder);
    hpci_sysfs_read(type, sizeof type, "%s/type", folder);
    const uint64_t bytes = take_size(&(const char *){size});
    const struct hpci_cache_geometry geometry =
        geometry_of(bytes, ways > 0 && ways <= HPCI_SIM_MAX_WAYS ? (uint64_t)ways : USUAL_WAYS);
    if (level < 1 || bytes > MAX_BYTES || !geometry.sets)
        return;
    if (level == 1)
        caches[hpci_same_name(type, "Instruction") ? L1_CODE : L1] = geometry;
    else
        caches[LLC] = geometry;
    if (level == 2)
        caches[L2] = geometry;
}

/* sysfs lists them from the first level to the last. What it leaves out stays as it is. */
static void read_host_caches(struct hpci_cache_geometry *caches)
{
    const long long cpu = hpci_sysfs_number(0, HPCI_CPU_DIR "/online");
    char folder[128];

    for (int index = 0; index < MAX_HOST_CACHES; index++) {
        snprintf(folder, sizeof folder, HPCI_CPU_DIR "/cpu%lld/cache/index%d", cpu, index);
        read_host_cache(caches, folder);
    }
}

static int parse_geometry(struct hpci_cache_geometry *cache, const char *item, const char *text)
{
    const uint64_t bytes = take_size(&text);
    const bool has_ways = *text == '/';

    text += has_ways;
    const uint64_t ways = has_ways ? take_size(&text) : 0;
    if (*text || !has_ways)
        return hpci_fail(EINVAL, "'%.60s' needs a size and its ways, as in l1=32k/8", item);
    if (ways < 1 || ways > HPCI_SIM_MAX_WAYS)
        return hpci_fail(EINVAL, "'%.60s' must have from 1 to %d ways", item, HPCI_SIM_MAX_WAYS);
    if (!bytes || bytes > MAX_BYTES || bytes % (ways * HPCI_SIM_LINE_SIZE))
        return hpci_fail(EINVAL,
                         "the size in '%.60s' must be a multiple of its ways times the line of %d "
                         "bytes, and at most 1G",
                         item, HPCI_SIM_LINE_SIZE);
    *cache = geometry_of(bytes, ways);
    return 0;
}

static int parse_cache(struct hpci_cache_geometry *caches, char *item)
{
    for (size_t level = 0; level < LEVELS; level++) {
        const size_t length = strlen(level_names[level]);
        if (hpci_name_starts_with(item, level_names[level]) && item[length] == '=')
            return parse_geometry(&caches[level], item, item + length + 1);
    }
    return hpci_fail(EINVAL,
                     "'%.60s' is not known; write host or reference, or sizes and ways such as "
                     "l1=32k/8,l1i=32k/8,l2=1M/16,llc=8M/16",
                     item);
}

static int parse_items(struct hpci_simulation *simulation, char *rest)
{
    struct hpci_cache_geometry caches[LEVELS];
    char *const first = hpci_trim(strsep(&rest, ","));
    int status = 0;

    memcpy(caches, reference, sizeof caches);
    simulation->baseline_cpuid = hpci_same_name(first, "reference");
    if (!simulation->baseline_cpuid)
        read_host_caches(caches);
    if (*first && !simulation->baseline_cpuid && !hpci_same_name(first, "host"))
        status = parse_cache(caches, first);
    while (rest && status == 0)
        status = parse_cache(caches, hpci_trim(strsep(&rest, ",")));
    simulation->l1_code = caches[L1_CODE];
    simulation->l1 = caches[L1];
    simulation->l2 = caches[L2];
    simulation->llc = caches[LLC];
    return status;
}

int hpci_model_parse(struct hpci_simulation *simulation, const char *spec)
{
    char *const copy = strdup(spec ? spec : "");
    const int status = copy ? parse_items(simulation, copy) : hpci_fail_memory();

    free(copy);
    return status < 0 ? hpci_fail_context(status, "the simulator's model") : 0;
}

static void name_cache(struct hpci_model_name *name, enum level level,
                       struct hpci_cache_geometry cache)
{
    const size_t used = strlen(name->text);
    const uint32_t bytes = cache.sets * cache.ways * HPCI_SIM_LINE_SIZE;
    const uint32_t unit = bytes % MIB == 0 ? MIB : bytes % KIB == 0 ? KIB : 1;
    const char *const prefix = unit == MIB ? "M" : unit == KIB ? "k" : "";

    snprintf(name->text + used, sizeof name->text - used, "%s%s=%u%s/%u", used ? "," : "",
             level_names[level], bytes / unit, prefix, cache.ways);
}

struct hpci_model_name hpci_model_name(const struct hpci_simulation *simulation)
{
    const struct hpci_cache_geometry caches[LEVELS] = {simulation->l1_code, simulation->l1,
                                                       simulation->l2, simulation->llc};
    struct hpci_model_name name = {""};

    if (simulation->baseline_cpuid)
        name = (struct hpci_model_name){"reference"};
    for (enum level level = 0; level < LEVELS; level++)
        if (!simulation->baseline_cpuid ||
            memcmp(&caches[level], &reference[level], sizeof *caches) != 0)
            name_cache(&name, level, caches[level]);
    return name;
}
