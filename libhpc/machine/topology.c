#include "machine/topology.h"

#include "base/error.h"
#include "base/text.h"
#include "kernel/cpulist.h"
#include "kernel/sysfs.h"

#include <stdio.h>
#include <string.h>

#define NODE_DIR "/sys/devices/system/node"

/* Core IDs repeat between sockets and clusters, so a core is known by its first thread. */
static int number_core(struct hpci_topology *topology, int cpu)
{
    const long long first =
        hpci_sysfs_number(cpu, HPCI_CPU_DIR "/cpu%d/topology/thread_siblings_list", cpu);

    HPCI_EACH(earlier, &topology->cpus)
        if (earlier->id == first)
            return earlier->core;
    return topology->core_count++;
}

static int add_cpu(struct hpci_topology *topology, int id)
{
    const long long socket =
        hpci_sysfs_number(0, HPCI_CPU_DIR "/cpu%d/topology/physical_package_id", id);
    const struct hpc_cpu cpu = {
        .id = id,
        .core = number_core(topology, id),
        .socket = socket < 0 ? 0 : (int)socket,
        .node = -1,
        .max_hz = 1000 * hpci_sysfs_number(0, HPCI_CPU_DIR "/cpu%d/cpufreq/cpuinfo_max_freq", id),
    };
    bool new_socket = true;

    HPCI_EACH(earlier, &topology->cpus)
        new_socket &= earlier->socket != cpu.socket;
    topology->socket_count += new_socket;
    return HPCI_PUSH(&topology->cpus, cpu);
}

static void read_nodes(struct hpci_topology *topology)
{
    struct hpci_cpulist nodes;
    struct hpci_cpulist members;

    hpci_cpulist_read(&nodes, NODE_DIR "/online");
    HPCI_EACH(node, &nodes) {
        hpci_cpulist_read(&members, NODE_DIR "/node%d/cpulist", *node);
        HPCI_EACH(cpu, &topology->cpus)
            if (hpci_cpulist_has(&members, cpu->id))
                cpu->node = *node;
        hpci_cpulist_free(&members);
    }
    topology->node_count = (int)nodes.count;
    hpci_cpulist_free(&nodes);
}

int hpci_topology_read(struct hpci_topology *topology)
{
    struct hpci_cpulist online;
    int status = hpci_cpulist_online(&online);

    *topology = (struct hpci_topology){0};
    if (status < 0) {
        errno = -status;
        return hpci_fail_errno("cannot read " HPCI_CPU_DIR "/online");
    }
    for (size_t i = 0; i < online.count && status == 0; i++)
        status = add_cpu(topology, online.items[i]);
    hpci_cpulist_free(&online);
    read_nodes(topology);
    return status;
}

static const char *cache_type(const char *directory)
{
    char type[32];

    hpci_sysfs_read(type, sizeof type, "%s/type", directory);
    if (hpci_same_name(type, "data"))
        return "data";
    return hpci_same_name(type, "instruction") ? "instruction" : "unified";
}

static int add_cache(struct hpci_topology *topology, const char *directory)
{
    const struct hpc_cache cache = {
        .level = (int)hpci_sysfs_number(0, "%s/level", directory),
        .type = cache_type(directory),
        .bytes = 1024 * hpci_sysfs_number(0, "%s/size", directory), /* always in K */
        .line_bytes = (int)hpci_sysfs_number(0, "%s/coherency_line_size", directory),
        .ways = (int)hpci_sysfs_number(0, "%s/ways_of_associativity", directory),
        .instances = 1,
    };

    HPCI_EACH(known, &topology->caches) {
        if (known->level == cache.level && known->bytes == cache.bytes &&
            strcmp(known->type, cache.type) == 0) {
            known->instances++;
            return 0;
        }
    }
    return HPCI_PUSH(&topology->caches, cache);
}

/* A shared cache is counted at the first of its CPUs. */
static int add_caches_of(struct hpci_topology *topology, int cpu)
{
    char directory[96];

    for (int index = 0;; index++) {
        snprintf(directory, sizeof directory, HPCI_CPU_DIR "/cpu%d/cache/index%d", cpu, index);
        const long long first = hpci_sysfs_number(-1, "%s/shared_cpu_list", directory);
        if (first < 0)
            return 0;
        if (first == cpu && add_cache(topology, directory) < 0)
            return hpci_fail_memory();
    }
}

static int compare_caches(const void *left, const void *right)
{
    const struct hpc_cache *const a = left;
    const struct hpc_cache *const b = right;

    if (a->level != b->level)
        return HPCI_COMPARE(a->level, b->level);
    return strcmp(a->type, b->type) ? strcmp(a->type, b->type) : HPCI_COMPARE(b->bytes, a->bytes);
}

int hpci_topology_read_caches(struct hpci_topology *topology)
{
    HPCI_EACH(cpu, &topology->cpus) {
        const int status = add_caches_of(topology, cpu->id);
        if (status < 0)
            return status;
    }
    hpci_sort(topology->caches.items, topology->caches.count, sizeof *topology->caches.items,
              compare_caches);
    return 0;
}

void hpci_topology_free(struct hpci_topology *topology)
{
    HPCI_ARRAY_FREE(&topology->cpus);
    HPCI_ARRAY_FREE(&topology->caches);
}
